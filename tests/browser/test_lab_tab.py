"""A study on the same server: the operator's tab, joining with no link, and the assistant in a cell."""

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.notebook import Notebook, eventually, own_workspace, write_notebook
from tests.browser.panels import Operator

START = """import oz_jupyter as oz
study = oz.Study("pilot")
study.session("P02")
session = study.session("P01", context="notebook")
session.assistant()"""


@pytest.mark.full
def test_the_operator_has_a_tab_and_a_manual_that_a_participants_window_is_not_offered(jupyterlab, new_page):
    lab = jupyterlab(base_url="/user/a/")
    write_notebook(lab.root / "research.ipynb", START)
    write_notebook(lab.root / "task.ipynb", "mine = 1")
    size = {"viewport": {"width": 1400, "height": 900}}
    researcher = Notebook(new_page(**size), lab, "research.ipynb")
    page, desk = researcher.page, researcher.tab
    researcher.command("notebook:run-all-cells")

    researcher.assistant.shows("Can see this notebook")
    researcher.assistant.say("From a cell")
    expect(researcher.assistant.prompts).to_have_count(1)
    eventually(lambda: oz.read(lab.root / "pilot").cells().source.tolist(), [START])
    page.get_by_role("button", name="Move to the side panel").click()
    expect(researcher.side.prompts).to_have_text(["From a cell"])
    expect(researcher.assistant.root).to_be_hidden()
    researcher.side.button("Leave").click()
    researcher.side.button("Leave now").click()
    expect(researcher.assistant.prompts).to_have_text(["From a cell"])
    researcher.command("notebook:clear-all-cell-outputs")
    researcher.save()

    page.get_by_role("menuitem", name="Help").click()
    with page.context.expect_page() as opened:
        page.get_by_role("menuitem", name="Oz Manual").click()
    opened.value.locator(".sidebar-tree").get_by_role("link", name="The Python API").click()
    expect(opened.value.locator("article")).to_contain_text("study.session")
    opened.value.close()

    researcher.command("launcher:create")
    page.locator(".jp-LauncherCard", has_text="Operator").click()
    desk.button("pilot").click()
    title = page.locator(".lm-DockPanel-tabBar .lm-TabBar-tab", has_text="Operator")
    expect(title).to_have_text("(1) Operator")
    for theme in ("Dark", "Light"):
        researcher.set_theme(theme)
        assert desk.violations() == []
    page.reload()
    expect(title).to_have_text("(1) Operator")
    title.click()

    # The same workspace, as when two people sit at one server.
    participant = Notebook(new_page(**size), lab, "task.ipynb")
    side = participant.side
    participant.command("oz-jupyter:assistant")
    side.button("Join without a link").wait_for()
    expect(side.root).not_to_contain_text("P02")
    side.button("Join without a link").click()
    side.button("P01").click()
    side.shows("Working in task.ipynb")
    desk.sessions.filter(has_text="P01").click()
    desk.say("From a tab")
    expect(side.replies).to_have_text(["From a tab"])
    expect(title).to_have_text("Operator")
    participant.command("launcher:create")
    expect(participant.page.locator(".jp-LauncherCard", has_text="Assistant").last).to_be_visible()
    expect(participant.page.locator("body")).not_to_contain_text("Operator")
    participant.page.get_by_role("menuitem", name="Help").click()
    expect(participant.page.get_by_role("menuitem", name="About JupyterLab")).to_be_visible()
    expect(participant.page.get_by_role("menuitem", name="Oz Manual")).to_be_hidden()
    assert lab.token not in participant.page.url


@pytest.mark.full
def test_panels_in_two_notebooks_work_on_one_kernel(jupyterlab, new_page):
    lab = jupyterlab()
    write_notebook(lab.root / "research.ipynb", START.replace("session.assistant()", "study.operator()"))
    write_notebook(lab.root / "task.ipynb", "session.assistant()")
    researcher, participant = (
        Notebook(new_page(viewport={"width": 1400, "height": 1200}), lab, name, own_workspace())
        for name in ("research.ipynb", "task.ipynb")
    )
    researcher.command("notebook:run-all-cells")
    kernel = researcher.evaluate("notebook.parent.sessionContext.session.kernel.id")
    participant.evaluate(f"notebook.parent.sessionContext.changeKernel({{id: '{kernel}'}}).then(() => {{}})")
    participant.wait_until_idle()
    participant.command("notebook:run-all-cells")
    participant.assistant.say("Hello")
    researcher.operator.sessions.filter(has_text="P01").click()
    expect(researcher.operator.prompts).to_have_text(["Hello"])
    researcher.operator.say("Hi")
    expect(participant.assistant.replies).to_have_text(["Hi"])
    assert oz.read(lab.root / "pilot").cells().notebook.tolist() == ["task.ipynb"]


@pytest.mark.full
def test_an_operators_link_opens_in_a_tab_on_a_server_with_no_study(study, shared_lab, new_page):
    session = study.session("P01")
    turn = session.send("Hello")
    page = new_page(viewport={"width": 1400, "height": 900})
    page.goto(f"{shared_lab.url}lab/workspaces/operating?operator&token={shared_lab.token}")
    desk = Operator(page.locator(".oz-tab"))
    desk.root.get_by_role("textbox").fill(str(session.link("operator")), timeout=90_000)
    desk.button("Open").click()
    desk.say("Hi")
    assert turn.wait_reply(30) == "Hi"
    assert session.link("operator")[-32:] not in page.url + shared_lab.output()
