"""Ghost text in a real notebook."""

import pytest
from playwright.sync_api import expect

from tests.browser.notebook import eventually


@pytest.mark.full
def test_an_operators_completion_is_shown_typed_through_taken_dismissed_or_too_late(joined, visit, logged):
    prepared = ["total = sum(rows)"]
    session, notebook = joined("", "other", context="cell", completions="human", prepared_completions=prepared)
    keyboard, ghost, desk = notebook.page.keyboard, notebook.ghost, visit(session.link("operator"))
    card = desk.root.get_by_role("region", name="Completion for P01")

    def offer(after, text):
        expect(card.locator("pre")).to_contain_text(f"{after}▏")
        card.get_by_role("textbox").fill(text)
        card.get_by_role("textbox").press("Enter")
        expect(ghost).to_have_text(text)

    def ends(*statuses):
        eventually(lambda: logged("suggestion.settled", "status")[-len(statuses) :], list(statuses))

    notebook.enter(0)
    keyboard.insert_text("tot")
    card.get_by_role("button", name="al = sum(rows)").click()
    expect(ghost).to_have_text("al = sum(rows)")
    keyboard.type("al")
    expect(ghost).to_have_text("= sum(rows)")
    keyboard.press("Tab")
    notebook.reads("total = sum(rows)", "other")
    ends("shown", "accepted")
    edits = [(each["by"], each["text"]) for each in logged("cell.edited")]
    assert edits == [("typing", "tot"), ("typing", "a"), ("typing", "l"), ("completion", " = sum(rows)")]

    # On a new line Tab would indent, and does again once the ghost is gone.
    keyboard.press("Enter")
    offer("rows)\n", "print(total)")
    keyboard.press("Tab")
    keyboard.press("Enter")
    offer("total)\n", "unwanted")
    keyboard.type(" ")
    ends("shown", "dismissed")
    expect(ghost).to_have_count(0)
    keyboard.press("Tab")
    notebook.reads("total = sum(rows)\nprint(total)\n     ", "other")

    keyboard.type("x")
    offer("x", "yz")
    keyboard.press("Escape")
    expect(ghost).to_have_count(0)
    ends("shown", "dismissed")

    # Still in the editor, where "x" is a letter and not the key that cuts the cell.
    keyboard.type("xq")
    expect(card.locator("pre")).to_contain_text("xxq▏")
    notebook.enter(1)
    ends("dropped")
    expect(card).to_have_count(0)

    session.set(completions=False, name="Plain")
    notebook.side.shows("Plain")
    notebook.page.evaluate(
        "window.commands = []; jupyterapp.commands.commandExecuted.connect((_, c) => commands.push(c.id))"
    )
    keyboard.type(".")
    keyboard.press("Tab")
    notebook.page.wait_for_function("commands.includes('completer:invoke-notebook')")
    assert {each["cell"] for each in logged("suggestion.asked")} == {"c0"}


@pytest.mark.full
def test_a_completion_follows_the_typing_in_a_notebook(joined, study, visit):
    session, notebook = joined("", context="cell", completions="human")
    notebook.enter(0)
    follows_the_typing(study, visit(session.link("operator")), notebook.page.keyboard, notebook.ghost)


def test_a_completion_follows_the_typing_on_the_page(study, both):
    _, chat, desk = both(context="cell", completions="human", editor=True)
    chat.root.get_by_role("textbox", name="Code").click()
    follows_the_typing(study, desk, chat.page.keyboard, chat.root.locator(".cx-ghost"))


def follows_the_typing(study, desk, keyboard, ghost):
    card = desk.root.get_by_role("region", name="Completion for P01")
    box = card.get_by_role("textbox")

    def types(text, line):
        keyboard.type(text)
        expect(card.locator("pre")).to_contain_text(f"{line}▏")

    types("to", "to")
    box.fill("tal")
    types("t", "tot")
    box.press("Enter")
    expect(ghost).to_have_text("al")
    types("al", "total")
    assert study.suggestions().query("typed")[["text", "status"]].to_numpy().tolist() == [["al", "accepted"]]

    box.fill(" = 0")
    types("s", "totals")
    expect(card).to_contain_text("Their code has changed")
    box.press("Enter")
    expect(card).not_to_contain_text("Their code has changed")
    assert study.suggestions().text.dropna().tolist() == ["al"]
    box.press("Enter")
    expect(ghost).to_have_text("= 0")


@pytest.mark.full
def test_a_real_harness_completes_in_the_sessions_notebook_and_in_no_other(harnesses, joined, logged):
    _, notebook = joined("", context="cell", backend={"kind": "pi", "model": "rehearsal"}, completions=True)
    keyboard = notebook.page.keyboard
    other = notebook.open_another("")
    notebook.enter(0)
    keyboard.insert_text("print(private")
    keyboard.press("Alt+\\")
    notebook.side.shows(f"{other} is not shared")
    notebook.side.button("task.ipynb").click()
    expect(notebook.side.root).not_to_contain_text("is not shared")

    notebook.enter(0)
    keyboard.insert_text("print(len(rows")
    expect(notebook.ghost).to_have_text(")", timeout=90_000)
    keyboard.press("Tab")
    notebook.reads("print(len(rows)")
    eventually(lambda: logged("suggestion.settled", "status"), ["shown", "accepted"])
    assert logged("suggestion.asked", "prefix") == ["print(len(rows"]
