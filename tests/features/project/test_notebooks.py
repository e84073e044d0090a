"""A notebook in a project is merged and attributed by its cells."""

import json

from oz_jupyter.features.project.contents import version_of
from tests.wire import Wire


def notebook(*sources):
    code = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    cells = [code | {"id": source[0], "source": source.splitlines(keepends=True)} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def sources(session):
    return ["".join(cell["source"]) for cell in json.loads(session.files()["n.ipynb"])["cells"]]


def proposed(session, *cells):
    session.edit({"n.ipynb": notebook("a = 1")})
    turn = session.send("Please")
    session.reply("Done", files={"n.ipynb": notebook(*cells)})
    return turn


def test_a_cell_from_each_side_is_no_conflict(session):
    turn = proposed(session, "a = 1", "theirs = 1")
    session.edit({"n.ipynb": notebook("a = 1", "mine = 1")})
    assert (turn.accept(), sorted(sources(session))) == ([], ["a = 1", "mine = 1", "theirs = 1"])


def test_two_changes_to_one_line_are_a_conflict(session):
    turn = proposed(session, "a = 2")
    session.edit({"n.ipynb": notebook("a = 3")})
    assert (turn.accept(), sources(session)) == (["n.ipynb"], ["a = 3"])


def test_an_edit_that_crosses_a_change_leaves_a_notebook_that_opens(session):
    base = version_of(notebook("a = 1").encode())
    proposed(session, "a = 2").accept()
    with Wire.of(session.link()) as page:
        page.ask("edit files", files={"n.ipynb": {"text": notebook("a = 3")}}, bases={"n.ipynb": base})
    assert sources(session) == ["<<<<<<< yours\na = 3\n=======\na = 2\n>>>>>>> other version\n"]


def test_a_line_from_a_replys_cell_edit_is_the_assistants(session, study):
    session.set(context="notebook")
    session.edit({"n.ipynb": notebook("a = 1")})
    session.send("Please")
    edit = {"type": "edit", "id": "e", "cell": "a", "old": "a = 1", "new": 'a = 1\nprint("é")'}
    with Wire.of(session.link("operator")) as console:
        assert console.ask("reply", text="Done", turn=1, extras=[edit])["type"] == "ack"
    session.edit({"n.ipynb": notebook('a = 1\nprint("é")\nb = 2')})
    lines = study.file_lines()
    assert [lines[lines.text.str.contains(word)].by.item() for word in ("print", "b = 2")] == [
        "assistant",
        "participant",
    ]
