import pytest
from playwright.sync_api import expect

from tests.browser.notebook import Notebook, eventually, write_notebook


@pytest.mark.full
def test_notebook_7_has_the_side_panel_with_edits_and_completions(study, jupyterlab, new_page):
    def backend(text, tools):
        return tools["edit_cell"](source="b = 2") and "Try this"

    session = study.session("P01", backend=backend, context="cell", completions=lambda text: "00")
    lab = jupyterlab(app="notebook")
    write_notebook(lab.root / "task.ipynb", "a = 1")
    notebook = Notebook(new_page(viewport={"width": 1400, "height": 900}), lab, "task.ipynb", "notebooks")
    page = notebook.page
    notebook.join(session.link())
    notebook.side.say("Rename it")
    notebook.proposals.wait_for()
    notebook.proposals.get_by_role("button", name="Accept").click()
    notebook.enter(0)
    page.keyboard.type("1")
    expect(notebook.ghost).to_have_text("00")
    page.keyboard.press("Tab")
    eventually(lambda: study.cells().source.tolist(), ["b = 2100"])
    notebook.save()
    page.reload()
    expect(notebook.side.replies).to_have_text(["Try this"])
    expect(notebook.side.box).to_be_visible()
    notebook.side.shows("Working in task.ipynb")
