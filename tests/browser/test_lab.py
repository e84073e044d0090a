import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from oz_jupyter.files.home import StudyHome
from oz_jupyter.files.registry import read_record
from oz_jupyter.server.addresses import STATIC
from tests.browser.markup import HTML
from tests.browser.notebook import Notebook, write_notebook
from tests.processes import until

EMERALD = "rgb(5, 150, 105)"
QUICKSTART = Path(__file__).parents[2] / "notebooks" / "quickstart.ipynb"
START = 'import oz_jupyter as oz\nstudy = oz.Study("pilot")\nsession = study.session("P01")'


@pytest.fixture
def page(new_page):
    # Tall enough that JupyterLab, which draws only the cells in view, keeps both panels.
    return new_page(viewport={"width": 1200, "height": 3000}, permissions=["clipboard-read", "clipboard-write"])


def test_the_quickstart_goes_from_a_message_through_real_pi_to_a_row_and_a_changed_app(harnesses, jupyterlab, page):
    lab = jupyterlab()
    shutil.copy(QUICKSTART, lab.root)
    notebook = Notebook(page, lab, "quickstart.ipynb")
    chat, desk = notebook.assistant, notebook.operator
    notebook.command("notebook:run-all-cells")

    chat.say("Hello, who are you?")
    desk.button("Edit").click(timeout=90_000)
    desk.shows("Rehearsal model")
    draft = desk.box.input_value()
    expect(chat.replies).to_have_count(0)
    desk.say(f"{draft} Mind the curtain.")
    expect(chat.replies).to_contain_text("Mind the curtain.")
    notebook.start('print("ROW", study.turns()[["source", "decision", "prompt"]].values.tolist())')
    expect(page.get_by_text("ROW [[")).to_have_text("ROW [['pi', 'edited', 'Hello, who are you?']]")
    expect(page.locator(".jp-OutputArea [data-mime-type$='.error'], [data-mime-type$='.stderr']")).to_have_count(0)
    [turn] = oz.read(lab.root / "quickstart").turns().itertuples()
    assert (turn.draft, turn.reply) == (draft, f"{draft} Mind the curtain.")

    for cell in json.loads(QUICKSTART.read_text())["cells"][-2:]:
        notebook.start("".join(cell["source"]))
    expect(page.locator("table.dataframe").last).to_contain_text("Hello, who are you?")
    expect(page.locator(".vega-embed canvas, .vega-embed svg.marks")).to_have_count(2)

    # The cell runs for ten seconds, and then for as long as the exchange takes.
    notebook.start(
        'import os, time\nprint("BUSY", 1)\ntime.sleep(10)\nwhile not os.path.exists("done"): time.sleep(0.05)'
    )
    expect(page.get_by_text("BUSY 1")).to_be_attached()
    chat.say("Make my list emerald green.")
    expect(desk.draft.get_by_role("region", name="Change to the project")).to_contain_text("style.css")
    expect(desk.draft.get_by_role("list", name="Tool calls")).to_contain_text("edit")
    desk.shows("tokens")
    heading = page.frame_locator(".oz-app-in-cell iframe").frame_locator("iframe").locator("h1")
    expect(heading).not_to_have_css("color", EMERALD)
    desk.button("Approve").click()
    expect(chat.replies).to_have_count(2)
    expect(heading).to_have_css("color", EMERALD)
    assert notebook.busy()
    (lab.root / "done").touch()

    notebook.start("session.link()")
    notebook.link.get_by_role("button", name="Copy").click()
    notebook.link.get_by_role("button", name="Show QR code").click()
    expect(notebook.link.get_by_role("img")).to_be_visible()
    expect(notebook.link).to_contain_text("this computer only")
    token = page.evaluate("navigator.clipboard.readText()").split("#")[1]
    assert token not in notebook.link.inner_text()
    with page.expect_popup() as opened:
        notebook.link.get_by_role("link", name="Open").click()
    expect(opened.value.get_by_role("log")).to_contain_text("Mind the curtain.")

    saved = notebook.save()
    models = json.loads(saved)["metadata"]["widgets"]["application/vnd.jupyter.widget-state+json"]["state"].values()
    panels = {model["state"]["panel"]: model["state"] for model in models if "panel" in model["state"]}
    assert sorted(panels) == ["assistant", "link", "operator"]
    assert all(len(json.dumps(state)) < 2000 for state in panels.values())
    control = read_record(StudyHome.of(lab.root / "quickstart")).control
    assert [secret for secret in (token, lab.token, control.key) if secret in saved] == []


@pytest.mark.full
def test_panels_in_cells_keep_keys_and_markup_to_themselves_in_both_themes(jupyterlab, page, images):
    lab = jupyterlab(base_url="/user/a/")
    write_notebook(lab.root / "panels.ipynb", START, "session.assistant()", "study.operator()", "session.link()")
    notebook = Notebook(page, lab, "panels.ipynb")
    sockets = []
    page.on("websocket", lambda socket: "/oz/" in socket.url and sockets.append(socket))
    chat, desk = notebook.assistant, notebook.operator
    notebook.command("notebook:run-all-cells")
    cells = notebook.cells()

    for panel in (chat, desk):
        panel.box.click()
        page.keyboard.type("dd a b")
        page.keyboard.press("Shift+Enter")
        expect(panel.box).to_have_value("dd a b\n")
        page.keyboard.press("Enter")
        expect(desk.prompts).to_have_count(1)
        for spot in (panel.log, panel.root.get_by_role("heading")):
            spot.click()
            for key in ("Escape", "d", "d", "a", "x", "m", "Shift+Enter", "Control+Enter"):
                page.keyboard.press(key)
    desk.set_level("review")
    page.keyboard.type("dd")
    expect(desk.box).to_have_value("dd")
    desk.box.fill("")
    # A click that removes its own button must not hand the keyboard back to the notebook.
    chat.say(f"{HTML} {images.markup}")
    chat.button("Stop").click()
    page.keyboard.type("dd")
    expect(chat.box).to_have_value("dd")
    desk.shows("To P01 · unprompted")
    desk.say(f"{HTML} {images.markup}\n\n```python\nprint('hi', 1)  # Greets\n```")
    for panel in (chat, desk):
        expect(panel.replies.last).to_contain_text(HTML)
    assert notebook.cells() == cells
    assert page.evaluate("window.ran") is None
    assert images.fetched_by(page) == []

    for theme, paper in (("Light", "rgb(255, 255, 255)"), ("Dark", "rgb(17, 17, 17)")):
        notebook.set_theme(theme)
        for panel in (chat, desk):
            expect(panel.root.locator(".cx")).to_have_css("background-color", paper)
            assert panel.violations() == []

    notebook.command("notebook:clear-all-cell-outputs")
    assert len(sockets) == 3
    until(lambda: page.evaluate("1") and all(socket.is_closed() for socket in sockets))


@pytest.mark.full
def test_a_jupyter_started_before_the_install_says_to_restart_it(jupyterlab, page):
    lab = jupyterlab("--ServerApp.jpserver_extensions=oz_jupyter=False")
    write_notebook(lab.root / "early.ipynb", f"{START}\nsession.assistant()")
    notebook = Notebook(page, lab, "early.ipynb")
    expect(page.get_by_role("alert").filter(has_text="Restart Jupyter to use oz-jupyter")).to_be_visible()
    notebook.command("notebook:run-all-cells")
    output = page.locator(".jp-OutputArea")
    expect(output).to_contain_text("Jupyter was started before oz-jupyter was installed. Restart Jupyter")
    lab.stop()
    expect(output).to_contain_text("Cannot reach the Jupyter server")


def test_outside_jupyterlab_the_widget_says_to_open_the_link(page):
    render = """async source => {
        const loader = await import(URL.createObjectURL(new Blob([source], {type: 'text/javascript'})));
        const model = {on(_, listener) { this.listener = listener }, send() { this.listener({}) }};
        loader.default.render({model, el: document.body});
    }"""
    page.evaluate(render, (STATIC / "widget" / "loader.js").read_text())
    expect(page.locator("body")).to_contain_text("print(session.link())")
