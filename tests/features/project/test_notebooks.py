"""A notebook in a project is merged and attributed by its cells."""

import json

import pytest

from oz_jupyter.features.project.contents import version_of
from tests.wire import Wire


def notebook(*sources):
    code = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    cells = [code | {"id": source[0], "source": source.splitlines(keepends=True)} for source in sources]
    return json.dumps(
        {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1, ensure_ascii=False
    )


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


def offer_cell_edit(session, status, **edit):
    session.set(context="notebook")
    session.edit({"n.ipynb": notebook("a = 1")})
    session.send("Please")
    with Wire.of(session.link("operator")) as console, Wire.of(session.link()) as page:
        assert console.ask("reply", text="Done", turn=1, extras=[{"type": "edit", "id": "e"} | edit])["type"] == "ack"
        frame = page.until(lambda frame: any(len(message["parts"]) > 1 for message in frame.get("messages", ())))
        verdict = {"type": "settle", "edit": frame["messages"][-1]["parts"][-1]["id"], "status": status}
        seen = {"view": "a", "client_time": "2026-01-01T00:00:00Z"}
        assert page.ask("track", items=[verdict | seen])["type"] == "ack"


def writers(study, *words):
    lines = study.file_lines()
    return [lines[lines.text.str.contains(word)].by.item() for word in words]


@pytest.mark.parametrize(("status", "writer"), [("accepted", "assistant"), ("rejected", "participant")])
def test_a_line_from_a_cell_edit_is_the_assistants_if_it_was_taken(session, study, status, writer):
    offer_cell_edit(session, status, cell="a", old="a = 1", new='a = 1\nprint("é")')
    session.edit({"n.ipynb": notebook('a = 1\nprint("é")\nb = 2')})
    assert writers(study, "a = 1", "print", "b = 2") == ["participant", writer, "participant"]
    changes = study.file_changes()[1:]
    assert changes.by.tolist() == [*{writer: 0, "participant": 0}]
    assert "print" in changes["diff"].iloc[0] and '+    "b = 2' in changes["diff"].iloc[-1]


def test_a_save_that_has_only_a_replys_new_cell_is_not_the_participants(session, study):
    offer_cell_edit(session, "accepted", cell="b", old=None, new="b = 2")
    session.edit({"other.ipynb": notebook("c = 3")})
    session.edit({"n.ipynb": notebook("a = 1", "b = 2")})
    assert study.file_changes()[2:][["by", "turn", "status"]].values.tolist() == [["assistant", 1, "accepted"]]
    assert writers(study, "b = 2", "c = 3") == ["assistant", "participant"]
