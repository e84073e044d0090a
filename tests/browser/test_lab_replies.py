"""What a reply can be in the side panel besides text, and a study's own interface there."""

import pytest
from playwright.sync_api import expect

from tests.browser.notebook import eventually
from tests.browser.test_page import PIXEL

MODULE = """export default { render({ el, oz }) {
  el.innerHTML = "<button>VERSION</button><button>Break</button>";
  el.firstChild.onclick = () => oz.send("Next", { cells: oz.notebook.cells().length });
  el.lastChild.onclick = () => missing;
  oz.on("reply", ({ text }) => {
    const card = el.appendChild(document.createElement("button"));
    card.textContent = text;
    card.onclick = () => oz.notebook.insert(text);
  });
} };"""


@pytest.mark.full
def test_an_error_is_asked_about_and_answered_with_steps_choices_an_image_and_code(joined, visit, logged):
    features = ["steps", "choices", "images", "ratings"]
    session, notebook = joined("rows = [3, 1, 2]", "rows.plot()", context="notebook", features=features)
    page, side, desk = notebook.page, notebook.side, visit(session.link("operator"))
    notebook.command("notebook:run-all-cells")
    notebook.enter(1)
    side.shows("See 2 cells and an error")
    for count, choice in enumerate(["the notebook", "this cell", "nothing"], 1):
        side.root.get_by_label("Attach").select_option(label=choice)
        side.say("Why?")
        expect(desk.prompts).to_have_count(count)
        if choice != "nothing":
            desk.say("Let me see")
            expect(side.replies).to_have_count(count)
    shared = side.log.locator(".cx-shared")
    expect(shared).to_have_text(["Shared 2 cells and an error", "Shared 1 cell and its error"])
    shared.last.click()
    expect(shared.last).to_contain_text("has no attribute 'plot'")

    desk.show_step("Loading your data 40%")
    expect(side.log.get_by_role("progressbar", name="Loading your data")).to_have_attribute("value", "40")
    desk.add_choices("Bars | Lines")
    desk.add_image(PIXEL)
    desk.say("A list cannot plot itself:\n\n```python\nplt.plot(rows)\n```")
    expect(side.log.get_by_role("img")).to_have_js_property("naturalWidth", 1)
    side.button("Copy").last.click()
    eventually(lambda: page.evaluate("navigator.clipboard.readText()"), "plt.plot(rows)")
    side.button("Good answer").last.click()
    for theme in ("Dark", "Light"):
        notebook.set_theme(theme)
        assert side.violations() == []
    side.button("Lines").click()
    eventually(lambda: session.turns().prompt_data.tolist()[3:], [{"choice": "Lines"}])
    assert session.turns().rating[2] == "up"
    assert logged("clipboard.copied", "text") == ["plt.plot(rows)"]

    session.reply("Lines it is")
    session.set(speak_first={"on": "idle", "after_s": 1, "say": "Stuck?"})
    desk.button("Approve").click()
    expect(side.replies.last).to_have_text("Stuck?")


@pytest.mark.full
def test_a_studys_own_interface_fills_the_side_panel_and_reaches_the_notebook(folder, joined, visit, logged):
    file = folder / "own.js"
    file.write_text(MODULE.replace("VERSION", "Suggest"))
    session, notebook = joined("a = 1", context="notebook")
    side, desk = notebook.side, visit(session.link("operator"))
    session.set(ui="own.js")
    side.button("Suggest").click()
    eventually(lambda: session.turns().prompt_data.tolist(), [{"cells": 1}])
    session.reply("print(a)")
    side.button("print(a)").click()
    notebook.page.keyboard.type("dd")
    notebook.reads("a = 1", "print(a)")
    eventually(lambda: logged("cells.changed", "by"), ["interface"])

    side.button("Break").click()
    desk.shows("missing is not defined")
    expect(side.root).not_to_contain_text("missing")
    file.write_text(MODULE.replace("VERSION", "Inspire"))
    expect(side.root.locator(".cx-custom button")).to_have_text(["Inspire", "Break", "print(a)"])
    side.shows("Recording")
