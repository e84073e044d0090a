"""What the log holds of a real notebook."""

import random
from datetime import datetime

import pytest
from playwright.sync_api import expect

from tests.browser.notebook import eventually
from tests.wire import Wire

TEXTS = ["x", "df = 1", "😀", "😁", "👩‍👩‍👧", "שלום", "مرحبا", "e\u0301", "\n", "a\n  b\n", "日本", "𝒳"]
KEYS = ["Backspace", "Delete", "Enter", "Tab", "ArrowLeft", "Shift+ArrowLeft", "Shift+Home", "Control+z"]
KEYS += ["Control+Shift+z", "Control+a", "Control+/", "("]
COMMANDS = """insert-cell-above insert-cell-below delete-cell move-cell-up move-cell-down split-cell-at-cursor
merge-cell-above merge-cell-below change-cell-to-markdown change-cell-to-code change-cell-to-raw duplicate-below
undo-cell-action redo-cell-action cut-cell paste-cell-below"""
ENTER = """async share => {
    const notebook = jupyterapp.shell.currentWidget.content;
    while (!notebook.widgets.length) await new Promise(requestAnimationFrame);
    notebook.activeCellIndex = Math.floor(share * notebook.widgets.length);
    notebook.deselectAll();
    await notebook.activeCell.ready;
    notebook.mode = "edit";
    notebook.activeCell.editor.focus();
}"""


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.full) for seed in (2, 3))])
@pytest.mark.full
def test_replaying_the_log_rebuilds_the_cells_exactly(joined, study, logged, seed):
    session, notebook = joined("a = '😀'", "## שלום", "", context="notebook", edits="apply")
    dice, page = random.Random(seed), notebook.page

    def text():
        return "".join(dice.choices(TEXTS, k=dice.randint(1, 3)))

    def cells():
        return notebook.evaluate("notebook.model.sharedModel.cells.map(c => [c.cell_type, c.getSource()])")

    def agree():
        eventually(lambda: study.cells()[["type", "source"]].values.tolist(), cells())

    with Wire.of(session.link("operator")) as operator:
        commands = dice.sample(COMMANDS.split() * 2, 32)
        for step, command in enumerate(commands):
            page.evaluate(ENTER, dice.random())
            for _ in range(2):
                page.keyboard.insert_text(text())
                page.keyboard.press(dice.choice(KEYS))
            notebook.command(f"notebook:{command}")
            if step % 4 == 0:
                page.evaluate(ENTER, dice.random())
                agree()
                cell = dice.choice(list(study.cells().itertuples()))
                change = {"id": f"e{step}", "cell": cell.cell, "old": cell.source, "new": cell.source[1:] + text()}
                added = {"id": f"n{step}", "cell": f"n{step}", "old": None, "new": text(), "after": cell.cell}
                extras = [{"type": "edit", **each} for each in (change, added)]
                assert operator.ask("reply", text="", extras=extras)["type"] == "ack"
                eventually(lambda: len(logged("edit.settled")), step // 2 + 2)
    page.evaluate(ENTER, 0)
    agree()
    assert {"typing", "assistant"} <= set(logged("cell.edited", "by"))

    # Cut, undo and paste can leave two cells with one id.
    for command in ("cut-cell", "undo-cell-action", "paste-cell-below"):
        notebook.command(f"notebook:{command}")
    agree()
    notebook.evaluate("notebook.parent.context.revert()")
    notebook.reads("a = '😀'", "## שלום", "")
    agree()
    assert len(logged("notebook.snapshot")) == 1, "A later snapshot would hide a lost edit."


def test_each_kind_is_logged_with_the_browsers_time_and_every_run_has_an_end(joined, study, logged):
    rich = "from IPython.display import *\nprint('hi')\ndisplay(Markdown('**bold**'), {'image/png': ''})\n7"
    session, notebook = joined(rich, "", "1 / 0", "'skipped'", permissions={"allow": ["run_cell"]}, context="notebook")
    page = notebook.page
    eventually(lambda: bool(logged("notebook.snapshot")), True)
    notebook.command("notebook:run-all-cells")
    eventually(lambda: logged("cell.failed", "error")[1:], ["Cancelled: an earlier cell failed"])
    assert logged("cell.failed", "error")[0] == "ZeroDivisionError: division by zero"
    outputs = {"c0": "hi\n**bold**\n{'image/png': ''}\n7", "c1": ""}
    eventually(lambda: {each["cell"]: each["output"] for each in logged("cell.finished")}, outputs)

    notebook.enter(2)
    page.keyboard.type(" ")
    page.keyboard.press("Shift+Home")
    page.keyboard.press("Control+c")
    notebook.side.box.click()
    page.keyboard.press("Control+v")
    page.keyboard.press("Enter")
    eventually(lambda: len(session.turns()), 1)
    session.reply("Look")
    expect(notebook.side.replies).to_have_text(["Look"])
    eventually(lambda: bool(logged("reply.displayed")), True)
    assert [(each["place"], each["text"]) for each in logged("clipboard.copied") + logged("clipboard.pasted")] == [
        ("notebook", "1 / 0 "),
        ("chat", "1 / 0 "),
    ]
    assert logged("focus.moved", "place")[-2:] == ["notebook", "chat"]

    events = study.events()
    kinds = "notebook.snapshot cell.edited cell.selected cell.run cell.finished cell.failed clipboard.copied"
    for kind in [*kinds.split(), "clipboard.pasted", "focus.moved", "reply.displayed"]:
        last = events[events.kind == kind].iloc[-1]
        assert datetime.fromisoformat(last.data["client_time"]) <= last.time

    notebook.evaluate("notebook.parent.sessionContext.shutdown()")
    with Wire.of(session.link("operator")) as operator:
        operator.ask("run cell", cell="c3", source="'skipped'")
    eventually(lambda: logged("cell.failed", "error")[2:], ["Cancelled: the notebook has no kernel"])
