"""The side panel: joining, which notebook is the session's, and what it lives through."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.notebook import eventually
from tests.browser.relay import Relay
from tests.processes import until

TELLTALES = ("wizard", "operator", "backend", "draft", "study", "session", "participant")


@pytest.mark.full
def test_a_link_joins_a_study_on_another_server_and_only_one_notebook_is_recorded(
    folder, serve, shared_lab, open_notebook, request
):
    serve(folder)
    study, logged = request.getfixturevalue("study"), request.getfixturevalue("logged")
    session = study.session("P01", context="notebook")
    link, notebook = str(session.link()), open_notebook("before = 'private'")
    page, side = notebook.page, notebook.side
    assert page.evaluate("performance.getEntriesByType('resource').filter(r => r.name.endsWith('/app.css'))") == []
    notebook.command("launcher:create")
    cards = page.locator(".jp-LauncherCard")
    cards.filter(has_text="Assistant").click()
    side.shows("the assistant can read, change and run your notebook")
    expect(side.root.get_by_role("textbox")).to_be_focused()
    assert [word for word in TELLTALES if word in page.locator("body").inner_text().lower()] == []
    for theme in ("Dark", "Light"):
        notebook.set_theme(theme)
        assert side.violations() == []
    for wrong in (link[:-5], session.link("operator")):
        side.join(wrong)
        side.shows("That link does not open this")
    side.join(f"{link[:-32]}{'0' * 32}")
    side.shows("This chat cannot be opened")
    side.button("Leave").click()
    side.join(f"<{link}>.")
    side.shows("Open a notebook")
    side.say("Hello")
    until(lambda: len(session.turns()))

    first = notebook.open_another("mine = 1")
    side.shows(f"Working in {first}")
    second = notebook.open_another("after = 'private'")
    notebook.enter(0)
    page.keyboard.type("# private")
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+c")
    page.keyboard.press("Control+Enter")
    side.shows(f"{second} is not shared")
    notebook.save()
    side.button(first).click()
    here = notebook.path.parent.name
    rename = "([from, to]) => jupyterapp.serviceManager.contents.rename(from, to)"
    page.evaluate(rename, [f"{here}/{first}", f"{here}/renamed.ipynb"])
    side.shows("Working in renamed.ipynb")
    eventually(lambda: study.cells().notebook.tolist(), [f"{here}/renamed.ipynb"])
    # Until its kernel's session has the new name too, JupyterLab may go back to the old one.
    page.evaluate("jupyterapp.serviceManager.sessions.refreshRunning()")
    eventually(lambda: notebook.evaluate("notebook.parent.sessionContext.session.path"), f"{here}/renamed.ipynb")
    page.reload()
    side.shows("Working in renamed.ipynb")
    expect(side.prompts).to_have_text(["Hello"])
    side.button("renamed.ipynb").click()
    notebook.enter(0)
    page.keyboard.type("0")
    eventually(lambda: study.cells().source.tolist(), ["mine = 10"])
    assert "private" not in json.dumps(study.events().data.tolist())

    notebook.save()
    notebook.command("application:close")
    side.shows("Closed: renamed.ipynb")
    notebook.command("docmanager:open", path=f"{here}/task.ipynb")
    side.button("Use this notebook").click()
    eventually(lambda: study.cells().source.tolist(), ["before = 'private'"])

    side.button("Leave").click()
    side.button("Leave now").click()
    expect(side.root.get_by_role("textbox", name="Your link")).to_be_focused()
    notebook.enter(0)
    page.keyboard.type("# left")
    notebook.save()
    files = [path for root in (shared_lab.root.parent, folder) for path in root.rglob("*") if path.is_file()]
    assert [path for path in files if link[-32:].encode() in path.read_bytes()] == []
    assert link[-32:] not in page.evaluate("location.href + JSON.stringify([sessionStorage, localStorage])")
    assert logged("cell.edited", "text") == ["0"]


@pytest.mark.full
def test_the_chat_outlasts_a_busy_kernel_a_restart_a_reload_and_the_operators_new_laptop(joined, visit, logged):
    cue = {"on": "error", "say": "Shall I look?"}
    session, notebook = joined("import time; time.sleep(600)", "", context="cell", speak_first=cue)
    page, side, desk = notebook.page, notebook.side, visit(session.link("operator"))
    notebook.enter(0)
    page.keyboard.press("Control+Enter")
    until(notebook.busy)
    for turn in range(5):
        side.say(f"Why so slow? {turn}")
        expect(desk.prompts).to_have_count(turn + 1)
        desk.say(f"It sleeps {turn}")
        expect(side.replies).to_have_count(turn + 1)
    assert notebook.busy()
    notebook.evaluate("notebook.parent.sessionContext.restartKernel()")
    eventually(lambda: logged("cell.failed", "error"), ["Cancelled: the run was cut short"])
    notebook.wait_until_idle()

    desk.shows("To P01 · unprompted")
    desk.box.fill("Half a rep")
    side.box.fill("Half a quest")
    notebook.save()
    page.reload()
    expect(side.replies).to_have_count(5)
    expect(side.box).to_have_value("Half a quest")
    expect(desk.box).to_have_value("Half a rep")
    assert len(session.turns()) == 5, "A restart is no error to speak first about."

    session.set(backend="rehearsal", level="review")
    side.say("[[say Still here]]")
    desk.button("Approve").wait_for()
    desk.page.close()
    desk = visit(session.link("operator"))
    expect(desk.prompts).to_have_count(6)
    desk.button("Approve").click()
    expect(side.replies.last).to_have_text("Still here")

    session.end()
    side.shows("This conversation has ended")
    expect(side.root).not_to_contain_text("Can see")


@pytest.mark.full
def test_what_is_said_and_typed_while_the_study_is_out_of_reach_arrives_once(study, open_notebook):
    session, notebook = study.session("P01", context="cell"), open_notebook("a = 1")
    side = notebook.side
    with closing(Relay(session.link())) as relay:
        notebook.join(relay.through(session.link()))
        side.say("one")
        eventually(lambda: len(session.turns()), 1)
        relay.cut()
        side.shows("Reconnecting")
        side.say("two")
        session.reply("answer")
        notebook.enter(0)
        notebook.page.keyboard.type("23")
        relay.mend()
        expect(side.replies).to_have_text(["answer"], timeout=30_000)
        eventually(lambda: session.turns().prompt.tolist(), ["one", "two"])
        expect(side.prompts).to_have_text(["one", "two"])
        eventually(lambda: study.cells().source.tolist(), ["a = 123"])


@pytest.mark.full
def test_typing_in_the_panel_takes_an_input_method_and_right_to_left_text_and_fires_no_shortcut(joined, study):
    session, notebook = joined("a = 1", "b = 2", context="cell")
    page, side, cells = notebook.page, notebook.side, notebook.cells()
    devtools = page.context.new_cdp_session(page)

    def compose():
        devtools.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
        devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
        devtools.send("Input.insertText", {"text": "日本"})

    side.box.click()
    page.keyboard.type("שלום dd ")
    compose()
    for key in ("Shift+Enter", "Control+b", "Control+Shift+c", "Control+Shift+l"):
        page.keyboard.press(key)
    expect(side.box).to_have_value("שלום dd 日本\n")
    expect(side.box).to_have_css("direction", "rtl")
    page.keyboard.press("Enter")
    eventually(lambda: [each.strip() for each in session.turns().prompt], ["שלום dd 日本"])
    for spot in (side.button("Leave"), side.log):
        spot.focus()
        for key in ("Escape", "d", "d", "a", "x", "m", "Control+Shift+c"):
            page.keyboard.press(key)
    assert notebook.cells() == cells
    expect(page.locator(".jp-ModalCommandPalette:visible, .jp-Launcher:visible")).to_have_count(0)
    expect(page.locator("#filebrowser")).to_be_visible()

    notebook.enter(0)
    page.keyboard.type(" # مرحبا ")
    compose()
    eventually(lambda: study.cells().source.tolist()[0], "a = 1 # مرحبا 日本")
