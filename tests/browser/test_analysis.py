"""The analysis widgets, in JupyterLab."""

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.notebook import Notebook, eventually, write_notebook
from tests.browser.panels import Panel

TRANSCRIPT = "session,speaker,text,condition\n" + "".join(
    f"person{n},user,riddle {n},arm{n}\nperson{n},wizard,<i>answer</i> {n},arm{n}\n" for n in range(3)
)


@pytest.mark.full
def test_turns_are_coded_by_keyboard_and_replayed(jupyterlab, new_page):
    lab = jupyterlab()
    (lab.root / "t.csv").write_text(TRANSCRIPT)
    write_notebook(lab.root / "n.ipynb", "")
    notebook = Notebook(new_page(viewport={"width": 1200, "height": 1400}), lab, "n.ipynb")
    page, coding = notebook.page, Panel(notebook.page.get_by_role("region", name="Coding"))
    opening = "import oz_jupyter as oz\nstudy = oz.Study('s')\nstudy.import_log('t.csv', 'transcript')\n"
    notebook.start(opening + "study.coding('X', ['good', 'bad', 'odd'])")
    expect(coding.root).to_contain_text("Turn 1 of 3. 3 left.", timeout=60_000)
    assert coding.violations() == []
    coding.root.locator("header").click()
    given = {}
    for key, label, after in (("1", "good", "2 left"), ("2", "bad", "1 left"), ("1", "good", "All are labelled")):
        shown = coding.root.inner_html()
        assert "person" not in shown and "arm" not in shown and "wizard" not in shown and "<i>" not in shown
        given[f"person{coding.root.locator('.oz-asked').inner_text()[-1]}"] = label
        page.keyboard.press(key)
        coding.shows(after)
    labels = oz.read(lab.root / "s").labels
    assert dict(labels()[["session", "label"]].values.tolist()) == given
    page.keyboard.press("ArrowLeft")
    expect(coding.button("bad")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Backspace")
    eventually(lambda: labels().label.tolist(), ["good", "good"])
    assert "riddle" not in notebook.save() and len(notebook.cells()) == 2

    notebook.start("study.replay(study.turns().iloc[1])")
    front = page.get_by_role("region", name="Front stage")
    expect(front).to_contain_text("<i>answer</i> 1")
    page.get_by_role("button", name="Previous turn").click()
    expect(front).to_contain_text("Working…")
