"""Makes docs/screenshot.png, from real JupyterLab with real pi on the rehearsal model.

Run it as `python -m tests.browser.screenshot`, after `make test` has installed pi.
"""

import os
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.chromium import chromium
from tests.browser.notebook import Notebook, write_notebook
from tests.harness_fixtures import INSTALLED
from tests.processes import Lab

TARGET = Path(__file__).parents[2] / "docs" / "screenshot.png"
APP = Path(__file__).parents[2] / "oz_jupyter" / "templates" / "app" / "app"
PANELS = """\
import ipywidgets, oz_jupyter as oz

study = oz.Study("pilot")
session = study.session("P01", backend={"kind": "pi", "model": "rehearsal"}, level="review",
                        project="app", preview=True, edits="apply")
ipywidgets.HBox([session.assistant(), session.operator()])"""
TURNS = 'study.turns()[["turn", "status", "source", "decision", "prompt", "reply", "latency_s"]]'
# Without this the picture would depend on what the machine calls its system font.
FONTS = ':root { --jp-ui-font-family: Arial, "Liberation Sans", sans-serif !important }'


def stage(notebook):
    chat, desk = notebook.assistant, notebook.operator
    notebook.page.add_style_tag(content=FONTS)
    if notebook.page.locator("#jp-left-stack").is_visible():
        notebook.command("application:toggle-left-area")
    notebook.command("statusbar:toggle")
    notebook.command("notebook:run-all-cells")
    chat.say("Make my list emerald green.")
    desk.button("Approve").click(timeout=90_000)
    expect(chat.replies).to_have_count(1)
    chat.say("Now call it Wishes.")
    expect(desk.button("See the app")).to_be_visible()
    notebook.start(TURNS)
    expect(notebook.page.locator("table.dataframe")).to_be_visible()
    notebook.save()
    notebook.evaluate("notebook.scrollToItem(0, 'start')")
    desk.box.focus()
    notebook.page.mouse.move(0, 0)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        scratch = Path(scratch)
        os.environ["OZ_HOME"] = str(scratch)
        (scratch / "harnesses").symlink_to(INSTALLED)
        lab = Lab(scratch / "notebooks", scratch / "jupyter")
        write_notebook(lab.root / "pilot.ipynb", PANELS)
        shutil.copytree(APP, lab.root / "pilot" / "app")
        try:
            lab.start()
            with chromium() as browser:
                page = browser.new_page(viewport={"width": 1320, "height": 1300}, device_scale_factor=1.5)
                stage(Notebook(page, lab, "pilot.ipynb"))
                page.screenshot(path=TARGET, animations="disabled")
        finally:
            lab.stop()
    print(f"Wrote {TARGET}")


if __name__ == "__main__":
    main()
