"""The assistant's edits and runs in a real notebook, with a human and with a real harness behind them."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.notebook import eventually
from tests.browser.panels import Panel
from tests.wire import Wire

PI = {"kind": "pi", "model": "rehearsal"}
BROKEN = "rows = [3, 1, 2]\nrows.sorted()\nprint(rows)"
FIXED = "rows = [3, 1, 2]\nrows.sort()\nprint(rows)"


def tool(name, **arguments):
    return f"[[tool {name} {json.dumps(arguments)}]]"


def mirror_of(desk):
    desk.root.get_by_role("group", name="Also show").get_by_role("button", name="Notebook").click()
    return desk.root.get_by_role("region", name="Notebook")


def write(desk, at, source, *, below=False, send=True):
    row = desk.root.get_by_role("region", name="Notebook").get_by_role("listitem").nth(at)
    row.hover()
    row.get_by_role("button", name="New cell below" if below else "Change this cell").click()
    row.get_by_role("textbox", name="New cell" if below else "Changed cell").fill(source)
    if send:
        desk.say("Try this")


def press(where, name):
    where.get_by_role("button", name=name, exact=True).last.click()


def test_an_operators_edit_is_a_diff_to_accept_reject_or_undo_and_never_overwrites(joined, visit, logged):
    session, notebook = joined("## Sort the rows", BROKEN, context="notebook")
    page, side, proposals = notebook.page, notebook.side, notebook.proposals
    desk = visit(session.link("operator"), viewport={"width": 1300, "height": 900})
    mirror = mirror_of(desk)
    notebook.enter(1)
    page.keyboard.press("Control+Enter")
    expect(mirror).to_contain_text("has no attribute 'sorted'")
    side.say("Why?")
    desk.shows("Why?")

    write(desk, 1, FIXED)
    expect(notebook.cell(1).locator(".cx-inplace-removed")).to_have_text(["rows.sorted()"])
    expect(notebook.cell(1).locator("ins")).to_have_text(["rows.sort()"])
    notebook.reads("## Sort the rows", BROKEN)
    for theme in ("Dark", "Light"):
        notebook.set_theme(theme)
        assert side.violations() + Panel(proposals).violations() == []
        assert Panel(notebook.cell(1).locator("ins")).violations() == []
    press(proposals, "Accept")
    notebook.reads("## Sort the rows", FIXED)
    expect(proposals).to_have_count(0)
    for keys, source in (("Control+z", BROKEN), ("Control+Shift+z", FIXED)):
        page.keyboard.press(keys)
        notebook.reads("## Sort the rows", source)
    press(side.log, "Undo")
    notebook.reads("## Sort the rows", BROKEN)
    eventually(lambda: logged("edit.settled", "status"), ["accepted", "undone", "accepted", "undone"])
    assert logged("cell.edited", "by") == ["assistant", "undo", "undo", "undo"]

    write(desk, 1, FIXED)
    expect(proposals).to_contain_text("Suggested change")
    notebook.enter(1)
    page.keyboard.type(" # mine")
    expect(proposals).to_contain_text("This cell has changed")
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)
    expect(mirror).to_contain_text("# mine")
    page.keyboard.press("Control+Alt+y")
    notebook.reads("## Sort the rows", f"{BROKEN} # mine", FIXED)
    for keys, source in (("Control+z", BROKEN), ("Control+Shift+z", f"{BROKEN} # mine")):
        page.keyboard.press(keys)
        notebook.reads("## Sort the rows", source, FIXED)
    notebook.command("notebook:clear-all-cell-outputs")
    expect(mirror).not_to_contain_text("has no attribute")
    assert set(logged("cell.edited", "by")[4:]) == {"typing"}

    # Rendered Markdown has no editor on show, and a moved cell gets a new one.
    write(desk, 0, "## Sort them", send=False)
    write(desk, 2, "len(rows)", below=True)
    expect(notebook.cell(0).locator("ins")).to_be_visible()
    reject = notebook.cell(0).get_by_role("button", name="Reject")
    reject.focus()
    page.keyboard.press("Enter")
    notebook.evaluate("notebook.moveCell(2, 1)")
    expect(notebook.cell(1).locator("ins")).to_have_text(["len(rows)"])
    press(notebook.cell(1), "Accept")
    notebook.reads("## Sort the rows", FIXED, "len(rows)", f"{BROKEN} # mine")
    eventually(lambda: logged("edit.settled", "status")[4:], ["accepted", "rejected", "accepted"])

    desk.say("```python\nrows.reverse()\n```")
    notebook.enter(2)
    press(side.log, "Replace")
    press(side.log, "Insert")
    notebook.reads("## Sort the rows", FIXED, "rows.reverse()", "rows.reverse()", f"{BROKEN} # mine")
    eventually(lambda: logged("cells.changed", "by")[-1:] + logged("cell.edited", "by")[-1:], ["code block"] * 2)


@pytest.mark.full
def test_what_an_operator_applies_and_runs_leaves_someone_typing_undisturbed(joined, visit, logged):
    settings = {"context": "notebook", "edits": "apply", "permissions": {"allow": ["run_cell"]}}
    cue = {"on": "error", "say": "Shall I look?"}
    session, notebook = joined(BROKEN, "", *["pass"] * 60, **settings, speak_first=cue)
    page, desk = notebook.page, visit(session.link("operator"), viewport={"width": 1300, "height": 900})
    mirror = mirror_of(desk)
    notebook.enter(0)
    page.keyboard.press("Control+Enter")
    desk.button("Approve").click()
    expect(notebook.side.replies).to_have_text(["Shall I look?"])

    notebook.enter(1)
    page.keyboard.type("dd")
    write(desk, 0, "print('new')", below=True, send=False)
    write(desk, 0, FIXED, send=False)
    mirror.get_by_role("checkbox", name="Then run it").first.check()
    desk.say("Done")
    expect(notebook.cell(0).locator(".jp-OutputArea")).to_have_text("[1, 2, 3]")
    page.keyboard.type("dd")
    notebook.reads(FIXED, "print('new')", "dddd", *["pass"] * 60)
    notebook.side.box.click()
    page.keyboard.type("a")
    mirror.get_by_role("listitem").nth(1).get_by_role("button", name="Run now").click()
    expect(notebook.cell(1).locator(".jp-OutputArea")).to_have_text("new")
    page.keyboard.type("b")
    expect(notebook.side.box).to_have_value("ab")
    eventually(lambda: logged("cell.run", "by"), ["typing", "assistant", "assistant"])

    session.set(edits="propose")
    write(desk, 62, "print('far below')")
    expect(notebook.side.button("Accept")).to_be_visible()
    press(notebook.side.log, "Go to cell")
    expect(notebook.cell(62).locator("ins")).to_be_in_viewport()


@pytest.mark.full
def test_a_new_cell_written_for_one_notebook_is_only_proposed_in_another(joined, logged):
    session, notebook = joined("a = 1", "b = 2", context="notebook", edits="apply")
    other = notebook.open_another("notes = 1")
    notebook.side.button("Use this notebook").click()
    notebook.side.shows(f"Working in {other}")
    edit = {"type": "edit", "id": "n", "cell": "n", "old": None, "new": "print(b)", "after": "c1"}
    with Wire.of(session.link("operator")) as operator:
        assert operator.ask("reply", text="", extras=[edit])["type"] == "ack"
    eventually(lambda: logged("edit.settled", "status"), ["conflict"])
    notebook.reads("notes = 1")
    press(notebook.proposals, "Accept")
    notebook.reads("notes = 1", "print(b)")


@pytest.mark.full
def test_a_real_harness_reads_edits_and_runs_as_far_as_the_level_and_permissions_let_it(
    harnesses, joined, visit, logged
):
    session, notebook = joined("secret = 1", BROKEN, backend=PI, context="cell", edits="apply", level="review")
    page, side, desk = notebook.page, notebook.side, visit(session.link("operator"))
    notebook.enter(1)
    page.keyboard.press("Shift+Home")
    side.say(tool("edit_cell", source=FIXED))
    desk.button("Approve").wait_for(timeout=90_000)
    expect(mirror_of(desk)).to_contain_text("rows.sorted()")
    expect(desk.root).not_to_contain_text("secret")
    side.shows("Shared 1 cell and your selection")
    notebook.reads("secret = 1", BROKEN)
    expect(notebook.proposals).to_have_count(0)
    desk.button("Approve").click()
    notebook.reads("secret = 1", FIXED)

    session.set(level="auto", edits="propose")
    side.say(tool("read_notebook"))
    expect(side.replies.nth(1)).to_contain_text("rows.sort()")
    expect(side.log).not_to_contain_text("secret")
    side.say(tool("run_cell"))
    desk.shows("not isolated")
    assert notebook.cells()[1][1] is None
    session.set(permissions={"allow": ["run_cell"]})
    expect(side.replies.nth(2)).to_contain_text("[1, 2, 3]")

    side.say(tool("edit_cell", source="rows = []\r\nrows"))
    press(notebook.proposals, "Accept")
    notebook.reads("secret = 1", "rows = []\nrows")
    press(side.log, "Undo")
    side.say(tool("insert_cell", source="len(rows)"))
    press(notebook.proposals, "Reject")
    expect(notebook.proposals).to_have_count(0)
    side.say(tool("edit_cell", source="1 / 0"))
    expect(notebook.proposals).to_contain_text("Suggested change")
    notebook.enter(1)
    page.keyboard.type(".x")
    press(notebook.proposals, "Keep both")
    notebook.reads("secret = 1", f"{FIXED}.x", "1 / 0")
    eventually(lambda: logged("edit.settled", "status"), ["applied", "accepted", "undone", "rejected", "accepted"])

    session.set(speak_first={"on": "error"})
    notebook.enter(2)
    page.keyboard.press("Control+Enter")
    expect(side.replies.last).to_contain_text("Tell me more")
    expect(side.prompts).to_have_count(6)
    eventually(lambda: session.turns().source.tolist(), ["pi"] * 7)


@pytest.mark.isolation
@pytest.mark.full
def test_the_wizard_tries_an_edit_on_a_copy_and_the_participants_kernel_runs_nothing(joined, visit, logged):
    session, notebook = joined("n = 2", "## Sort the rows", BROKEN, "print('below')", context="notebook")
    desk = visit(session.link("operator"), viewport={"width": 1300, "height": 900})
    row = mirror_of(desk).get_by_role("listitem").nth(2)
    output = row.get_by_role("status", name="Output")
    press(row, "Try it")
    expect(output).to_contain_text("has no attribute 'sorted'", timeout=60_000)
    write(desk, 0, "n = 3", send=False)
    write(desk, 2, FIXED, send=False)
    write(desk, 2, "sum(rows) * n", below=True, send=False)
    press(row, "Try it")
    expect(output).to_have_text("18", timeout=60_000)
    assert desk.violations() == []
    notebook.reads("n = 2", "## Sort the rows", BROKEN, "print('below')")
    assert logged("cell.finished") + logged("cell.failed") == []
