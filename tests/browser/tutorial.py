"""Follows docs/tutorial.md in real JupyterLab, with the page's own file and cells."""

from playwright.sync_api import expect

from tests.browser.notebook import Notebook, write_notebook
from tests.browser.panels import Assistant
from tests.docs.manual import BLOCKS, example

QUESTION, ANSWER = "How do I add up a list?", "Use `sum(numbers)`."
CELLS = [block.text.strip() for block in BLOCKS if block[:2] == ("tutorial", "python")]
PROBLEMS = ".jp-OutputArea [data-mime-type$='.error'], .jp-OutputArea [data-mime-type$='.stderr']"


def follow_tutorial(lab, page, picture=lambda name, page, *parts: None):
    """Returns the notebook. `picture` is given each picture's name, its page and the parts that it shows."""
    new_study, *before_the_pilot, blocks, turns, report = CELLS
    write_notebook(lab.root / "Untitled.ipynb", new_study)
    notebook = Notebook(page, lab, "Untitled.ipynb")
    notebook.command("notebook:run-all-cells")
    (lab.root / "first-study" / "study.toml").write_text(example("tutorial", "toml"))
    for source in before_the_pilot:
        notebook.start(source)
    expect(notebook.link).to_be_visible(timeout=90_000)
    with page.context.expect_page() as opened:
        notebook.link.get_by_text("Open", exact=True).click()
    opened.value.set_viewport_size({"width": 1100, "height": 520})
    chat, desk = Assistant(opened.value.locator("body")), notebook.operator

    def press(*names):
        for name in names:
            chat.root.get_by_role("button", name=name, exact=True).click()

    def hand_in(helpful, confusing):
        press("Submit", "Submit now")
        for question, point in (("helpful", helpful), ("confusing", confusing)):
            chat.root.get_by_role("group", name=question).get_by_role("radio").nth(point - 1).check()
        press("Continue")

    press("I agree to take part", "Start")
    chat.say(QUESTION)
    expect(desk.button("Approve")).to_be_visible()
    picture("tutorial-operator", page, desk.root)
    desk.button("Edit").click()
    desk.say(ANSWER)
    expect(chat.replies).to_have_text(["Use sum(numbers)."])
    chat.root.locator(".cm-content").fill("def total(numbers):\n    return sum(numbers)")
    picture("tutorial-participant", chat.page)
    hand_in(helpful=6, confusing=2)
    press("Start")
    chat.say("How do I find the longest word?")
    expect(chat.replies).to_have_count(1)
    expect(chat.button("Stop")).to_have_count(0)
    hand_in(helpful=3, confusing=4)
    chat.shows("a researcher checked")
    press("Continue")
    chat.shows("Thank you")

    for source in (blocks, turns, report):
        notebook.start(source)
    expect(notebook.cell(len(CELLS) - 1).locator(".jp-OutputArea")).to_contain_text("first-report", timeout=60_000)
    picture("tutorial-results", page, notebook.cell(len(CELLS) - 3), notebook.cell(len(CELLS) - 2))
    expect(page.locator(PROBLEMS)).to_have_count(0)
    return notebook
