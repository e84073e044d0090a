"""Makes the pictures in docs/pictures, from real JupyterLab with real pi on the rehearsal model."""

import os
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect

import oz_jupyter as oz
from oz_jupyter.files.templates import create_study
from tests.browser.chromium import chromium
from tests.browser.notebook import Notebook, own_workspace, write_notebook
from tests.browser.panels import Assistant, Operator
from tests.browser.projects import Files
from tests.browser.tutorial import follow_tutorial
from tests.docs.manual import ROOT
from tests.harness_fixtures import INSTALLED
from tests.processes import Lab

PANELS = """\
import ipywidgets, oz_jupyter as oz

study = oz.Study("pilot")
session = study.session("P01", backend={"kind": "pi", "model": "rehearsal"}, level="review",
                        project="app", preview=True, edits="apply")
ipywidgets.HBox([session.assistant(), session.operator()])"""
SALES = 'import pandas as pd\n\nsales = pd.DataFrame({"region": ["North", "South", "North"], "euros": [120, 80, 45]})'
# Without this the pictures would depend on what the machine calls its system font.
FONTS = """addEventListener("DOMContentLoaded", () =>
    document.documentElement.style.setProperty("--jp-ui-font-family", 'Arial, "Liberation Sans", sans-serif'))"""


def picture(name, page, *parts):
    page.mouse.move(0, 0)
    clip = None
    if parts:
        parts[-1].scroll_into_view_if_needed()
        first, last = parts[0].bounding_box(), parts[-1].bounding_box()
        clip = first | {"height": last["y"] + last["height"] - first["y"]}
    page.screenshot(path=ROOT / "docs" / "pictures" / f"{name}.png", clip=clip, animations="disabled")


def open_tidily(page, lab, name, *cells):
    write_notebook(lab.root / name, *cells)
    notebook = Notebook(page, lab, name, own_workspace())
    if page.locator("#jp-left-stack").is_visible():
        notebook.command("application:toggle-left-area")
    notebook.command("notebook:run-all-cells")
    return notebook


def app(lab, page):
    shutil.copytree(ROOT / "oz_jupyter" / "templates" / "app" / "app", lab.root / "pilot" / "app")
    notebook = open_tidily(page, lab, "pilot.ipynb", PANELS)
    chat, desk = notebook.assistant, notebook.operator
    chat.say("Make my list emerald green.")
    desk.button("Approve").click(timeout=90_000)
    expect(chat.replies).to_have_count(1)
    chat.say("Now call it Wishes.")
    expect(desk.button("See the app")).to_be_visible()
    desk.box.focus()
    picture("app", page, notebook.cell(0))


def agent(scratch, page):
    create_study(scratch / "agent", "agent")
    with oz.Study(scratch / "agent") as study:
        page.goto(str(study.session("P01").link()))
        chat = Assistant(page.locator("body"))
        for name in ("I agree to take part", "Start"):
            chat.button(name).click()
        Files(chat).open("shop/cart.py")
        chat.say("Please fix the tests.")
        chat.button("Allow").click(timeout=90_000)
        chat.shows("Edited")
        expect(chat.button("Allow")).to_be_visible()
        picture("agent", page)


def notebook_help(scratch, lab, page, operators_page):
    with oz.Study(scratch / "help") as study:
        session = study.session("P01", context="notebook")
        notebook = open_tidily(page, lab, "sales.ipynb", SALES, 'totals = sales.groupby("region").sum().euro\ntotals')
        notebook.command("notebook:clear-all-cell-outputs")
        notebook.join(session.link())
        operators_page.goto(str(session.link("operator")))
        desk = Operator(operators_page.locator("body"))
        notebook.side.say("Why does the second cell fail?")
        desk.shows("answers #1")
        desk.root.get_by_role("group", name="Also show").get_by_role("button", name="Notebook").click()
        row = desk.root.get_by_role("region", name="Notebook").get_by_role("listitem").nth(1)
        row.hover()
        row.get_by_role("button", name="Change this cell").click()
        row.get_by_role("textbox").fill('totals = sales.groupby("region").sum().euros\ntotals')
        desk.say("The column is called `euros`, and not `euro`. Here is the fix.")
        expect(notebook.proposals).to_be_visible()
        picture("notebook", page)


def main():
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        scratch = Path(scratch)
        os.environ["OZ_HOME"] = str(scratch)
        (scratch / "harnesses").symlink_to(INSTALLED)

        def new_page(width, height):
            context = browser.new_context(viewport={"width": width, "height": height}, device_scale_factor=1.25)
            context.add_init_script(FONTS)
            return context.new_page()

        lab = Lab(scratch / "notebooks", scratch / "jupyter")
        try:
            lab.start()
            follow_tutorial(lab, new_page(1400, 1100), picture)
            app(lab, new_page(1320, 1300))
            agent(scratch, new_page(1280, 760))
            notebook_help(scratch, lab, new_page(1280, 560), new_page(1300, 900))
        finally:
            lab.stop()


if __name__ == "__main__":
    main()
