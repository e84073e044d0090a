"""The assistant acts on the cell that the participant means, in any notebook, and what it does can be taken back."""

import json
from threading import Event

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.notebook import Notebook, eventually, write_notebook
from tests.wire import Wire

CODE = "```python\nrows.sort()\n```"


def propose(session, *edits):
    with Wire.of(session.link("operator")) as operator:
        parts = [{"type": "edit", "id": f"e{each['new']}", "old": None} | each for each in edits]
        assert operator.ask("reply", text="Try this", extras=parts)["type"] == "ack"


def reload(notebook):
    notebook.page.reload()
    notebook.wait_until_idle()
    notebook.side.shows("Working in")


@pytest.mark.full
def test_panels_in_cells_use_the_cell_that_the_participant_was_working_in(jupyterlab, new_page):
    lab, page = jupyterlab(), new_page(viewport={"width": 1200, "height": 2600})
    start = 'import oz_jupyter as oz\nsession = oz.Study("s").session("P01", context="cell", completions="human")'
    sources = [start, "session.assistant()", "session.operator()"]
    write_notebook(lab.root / "n.ipynb", *sources, "rows = [2, 1]")
    notebook = Notebook(page, lab, "n.ipynb")
    chat, desk = notebook.assistant, notebook.operator
    notebook.command("notebook:run-all-cells")
    expect(chat.root).to_contain_text("Can see the cell you are in", timeout=60_000)
    desk.shows("P01")

    notebook.enter(3)
    chat.box.click()
    chat.say("Sort it")
    desk.shows("Sort it")
    desk.box.click()
    desk.say(CODE)
    chat.button("Replace").click()
    notebook.reads(*sources, "rows.sort()")
    [asked] = oz.read(lab.root / "s").events().query("kind == 'turn.asked'").data
    assert [cell["source"] for cell in asked["parts"][-1]["cells"]] == ["rows = [2, 1]"]
    chat.button("Insert").click()
    notebook.reads(*sources, "rows.sort()", "rows.sort()")

    notebook.enter(3)
    page.keyboard.type("; ro")
    card = desk.root.get_by_role("region", name="Completion for P01")
    expect(card.locator("pre")).to_contain_text("; ro▏")
    card.get_by_role("textbox").click()
    page.keyboard.type("ws\n", delay=100)
    expect(notebook.ghost).to_have_text("ws")
    page.keyboard.press("Tab")
    notebook.reads(*sources, "rows.sort(); rows", "rows.sort()")


@pytest.mark.full
def test_replace_takes_only_a_code_cell_in_view_and_has_an_undo(joined):
    session, notebook = joined("## Task", "rows = []")
    side = notebook.side
    session.reply(CODE)
    side.button("Replace").click()
    side.shows("not a code cell")
    notebook.enter(1)
    notebook.open_another("notes")
    side.button("Replace").click()
    side.shows("task.ipynb is now in front")
    notebook.reads("## Task", "rows = []")

    side.button("Replace").click()
    side.button("Insert").click()
    notebook.reads("## Task", "rows.sort()", "rows.sort()")
    side.button("Undo").click()
    side.shows("Replaced the cell.")
    side.button("Undo").click()
    notebook.reads("## Task", "rows = []")
    expect(side.button("Undo")).to_have_count(0)


def test_a_block_that_is_still_coming_cannot_be_inserted(study, visit):
    go_on = Event()

    def writer(message):
        yield f"{CODE}\n\n```python\nfirst = 1\n"
        go_on.wait(60)
        yield "second = 2\n```"

    chat = visit(study.session("P01", backend=writer, editor=True).link())
    chat.say("Go")
    chat.shows("first = 1")
    expect(chat.button("Insert")).to_have_count(1)
    go_on.set()
    expect(chat.button("Insert")).to_have_count(2)


@pytest.mark.parametrize("edits", ["apply", "propose"])
@pytest.mark.full
def test_new_cells_under_one_cell_keep_their_order(joined, study, edits):
    session, notebook = joined("first", "last", context="notebook", edits=edits)
    propose(session, *({"cell": f"e{name}", "new": name, "after": "c0"} for name in "abc"))
    for at in (1, 2, 0) if edits == "propose" else ():
        notebook.side.log.get_by_role("region", name="New cell").nth(at).get_by_role("button", name="Accept").click()
    notebook.reads("first", "a", "b", "c", "last")

    def verdicts():
        rows = study.code_events().query("kind == 'edit.settled'")
        return sorted(rows[["edit", "cell", "text"]].to_numpy().tolist())

    eventually(verdicts, [[f"e{name}", f"e{name}", name] for name in "abc"])


@pytest.mark.full
def test_proposals_outlast_reloads_in_a_notebook_with_no_cell_ids(study, open_notebook):
    session, notebook = study.session("P01", context="notebook"), open_notebook("a = 1", "b = 1")
    file = json.loads(notebook.path.read_text()) | {"nbformat_minor": 4}
    for cell in file["cells"]:
        del cell["id"]
    notebook.path.write_text(json.dumps(file))
    notebook.page.reload()
    notebook.wait_until_idle()
    notebook.join(session.link())
    eventually(lambda: study.cells().source.tolist(), ["a = 1", "b = 1"])
    first, second = study.cells().cell
    assert first != "c0"
    propose(session, {"cell": first, "old": "a = 1", "new": "a = 2"}, {"cell": second, "old": "b = 1", "new": "b = 2"})
    expect(notebook.proposals).to_have_count(2)

    reload(notebook)
    notebook.side.button("Accept").first.click()
    notebook.command("notebook:insert-cell-above")
    notebook.reads("", "a = 2", "b = 1")
    notebook.save()
    reload(notebook)
    notebook.side.button("Accept").click()
    notebook.reads("", "a = 2", "b = 2")


@pytest.mark.full
def test_an_accepted_edit_that_a_reload_loses_can_be_applied_again(joined, logged):
    session, notebook = joined("a = 1", context="notebook")
    propose(session, {"cell": "c0", "old": "a = 1", "new": "a = 2"}, {"cell": "eb", "new": "b", "after": "c0"})
    for _ in range(2):
        notebook.side.button("Accept").first.click()
    eventually(lambda: logged("edit.settled", "status"), ["accepted"] * 2)
    notebook.page.on("dialog", lambda dialog: dialog.accept())
    reload(notebook)
    notebook.reads("a = 1")
    expect(notebook.side.log.get_by_role("status")).to_have_text(["Not in the notebook now"] * 2)
    for card in notebook.side.log.get_by_role("region").all():
        card.get_by_role("button", name="Apply again").click()
    notebook.reads("a = 2", "b")
    expect(notebook.side.log.get_by_role("status")).to_have_text(["Accepted"] * 2)

    notebook.enter(0)
    notebook.page.keyboard.type("0")
    notebook.side.button("Add it again").click()
    notebook.reads("a = 20", "a = 2", "b")


@pytest.mark.full
def test_a_notebook_larger_than_a_message_is_recorded_whole_and_can_ask_for_help(joined, study, logged):
    data = "rows = '''\n" + "é😀 0123456789 abcdefghijklmnopqrstuvwxyz 0123456789\n" * 90_000 + "'''"
    assert len(data.encode()) > 4 * 2**20
    session, notebook = joined("rows.sorted()", data, context="notebook")
    notebook.side.say("help")
    eventually(lambda: session.turns().prompt.tolist(), ["help"])
    [parts] = logged("turn.asked", "parts")
    mine, large = (cell["source"] for cell in parts[-1]["cells"])
    assert mine == "rows.sorted()" and large.startswith("rows = ") and "\n…\n" in large
    assert study.cells().source.tolist() == ["rows.sorted()", data]
