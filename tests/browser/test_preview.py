"""The app beside the chat, as a participant uses it."""

import pytest
from playwright.sync_api import expect

from tests.browser.panels import Assistant
from tests.browser.projects import Files
from tests.features.preview.apps import COUNTER, NODE, SERVER
from tests.features.project.projects import coder, write, writing

WIDE = {"width": 1400, "height": 800}


@pytest.fixture
def show(study, folder, new_page):
    """Starts a session on those files, and returns it with its chat and its app."""

    def show(files, preview=True, **settings):
        write(folder / "app", files)
        session = study.session("P01", project="app", preview=preview, **settings)
        page = new_page(viewport=WIDE)
        page.goto(str(session.link()))
        return session, Assistant(page.locator("body")), page.frame_locator("iframe[title=Preview]")

    return show


def test_an_app_with_modules_pages_and_storage_works_and_follows_each_change(show):
    session, chat, app = show(COUNTER)
    expect(app.locator("h1")).to_have_text("Zähler")
    expect(app.locator("h1")).to_have_css("color", "rgb(0, 128, 0)")
    expect(app.locator("img")).to_have_js_property("naturalWidth", 1)
    app.get_by_role("button").click()
    app.get_by_label("Word").fill("two")
    app.get_by_label("Word").press("Enter")
    expect(app.locator("p")).to_have_text("?q=two 1")
    session.edit({"about/index.html": COUNTER["about/index.html"].replace("About", "Changed")})
    expect(app.locator("h1")).to_have_text("Changed")
    expect(app.locator("p")).to_have_text("?q=two 1")
    app.get_by_role("link").click()
    app.get_by_role("button").click()
    expect(app.locator("output")).to_have_text("2")
    chat.page.reload()
    expect(app.locator("output")).to_have_text("2")
    expect(chat.root.get_by_role("list", name="Errors")).to_have_count(0)
    app.get_by_role("link").click()
    expect(app.locator("h1")).to_have_text("Changed")
    session.edit({"about/index.html": None})
    app.get_by_role("link", name="Go to the first page").click()
    expect(app.locator("output")).to_have_text("2")
    session.edit({"index.html": None})
    chat.shows("the project has no such file")


def test_the_operator_sees_a_drafts_app_before_the_participant_does(show, visit):
    session, _, app = show(COUNTER, backend=coder, level="review", edits="apply")
    desk = visit(session.link("operator"), viewport=WIDE)
    drafted = desk.page.frame_locator("iframe[title=Preview]")
    session.send(writing(data__json='{"title": "Draft"}'))
    desk.button("See the app").click()
    expect(drafted.locator("h1")).to_have_text("Draft")
    session.turn(1).stop()
    expect(drafted.locator("h1")).to_have_text("Zähler")
    expect(app.locator("h1")).to_have_text("Zähler")
    desk.button("Files").click()
    files = Files(desk)
    files.replace(files.open("data.json"), '{"title": "By hand"}')
    desk.button("App").click()
    expect(drafted.locator("h1")).to_have_text("By hand")
    assert desk.violations() == []
    desk.say("Done.")
    expect(app.locator("h1")).to_have_text("By hand")


def test_what_an_apps_code_does_with_paths_from_the_root_works_too(show):
    script = """var name = "Ann"; var parent = 1;
    document.body.insertAdjacentHTML("beforeend", '<img id="late" src="/logo.png">');
    new Worker("/work.js").onmessage = ({ data }) => (document.querySelector("h1").textContent = data + name);
    document.cookie = "seen=yes";
    history.pushState({}, "", "/?pushed");
    document.querySelector("button").onclick = () => confirm("Go?") && (location.href = "/next.html?x=1");"""
    pages = {
        "index.html": f"<h1></h1><button>Go</button><a href='https://example.test/'>Away</a><script>{script}</script>",
        "next.html": "<h1></h1><script>document.querySelector('h1').append(document.cookie, location.search)</script>",
    }
    _, chat, app = show(COUNTER | pages | {"work.js": 'postMessage("From ")'})
    chat.page.on("dialog", lambda dialog: dialog.accept())
    expect(app.locator("h1")).to_have_text("From Ann")
    expect(app.locator("#late")).to_have_js_property("naturalWidth", 1)
    chat.shows("/?pushed")
    app.get_by_role("link").click()
    chat.shows("other sites do not open in the preview")
    expect(chat.root.get_by_role("list", name="Errors")).to_have_count(0)
    app.get_by_role("button").click()
    expect(app.locator("h1")).to_have_text("seen=yes?x=1")


def test_errors_are_shown_and_go_with_a_message_if_the_participant_wants(show, study, visit):
    broken = {
        "index.html": """<!doctype html>
<script src="app.js"></script><img src="gone.png"><script src="https://cdn.test/lib.js"></script>
<script>console.error("Logged", { n: 1 }); Promise.reject(new Error("Rejected"))</script>
<script type="module">import "./absent.js"</script>""",
        "app.js": "\nmissing();",
    }
    session, chat, _ = show(broken)
    console = visit(session.link("operator"))
    errors = chat.root.locator(".cx-app").get_by_role("list", name="Errors")
    for text in ("missing is not defined", "app.js:2", "load gone.png", "load absent.js", 'Logged {"n":1}'):
        expect(errors).to_contain_text(text)
    for text in ("rejection: Error: Rejected", "index.html:3", "no network: https://cdn.test/lib.js"):
        expect(errors).to_contain_text(text)
    expect(errors).not_to_contain_text("/preview/")
    assert chat.violations() == []
    choice = chat.root.get_by_role("checkbox", name="from the preview")
    choice.uncheck()
    chat.say("Without")
    choice.check()
    chat.say("With")
    expect(choice).to_have_count(0)
    expect(chat.log.get_by_text("from the preview")).to_have_count(1)
    expect(console.log.get_by_role("list", name="Errors")).to_contain_text("missing is not defined")
    assert list(study.turns().prompt) == ["Without", "With"]
    session.edit({"index.html": "Fine"})
    expect(errors).to_have_count(0)


def test_a_server_is_shown_with_its_sockets_and_its_crash_can_go_with_a_message(show):
    session, chat, app = show(SERVER, NODE)
    expect(app.locator("h1")).to_have_text("Hello 1")
    expect(app.locator("p")).to_have_text("Echo")
    session.edit({"server.js": "oops("})
    chat.shows("The app has stopped")
    chat.shows("SyntaxError")
    expect(chat.root.get_by_role("checkbox", name="Include 1 error")).to_be_checked()
    session.edit({"server.js": SERVER["server.js"].replace("visits = 0", "visits = 10")})
    expect(app.locator("h1")).to_have_text("Hello 11")


def test_a_reload_keeps_the_scroll_and_the_keyboard_and_gets_past_a_file_that_is_no_page(show):
    page = '<h1>{}</h1><a href="a.txt">Text</a><input style="margin-bottom: 5000px"><script>{}</script>'
    session, chat, app = show({"index.html": page.format("One", "scrollTo(0, 300)"), "a.txt": "Plain"})
    expect(app.locator("h1")).to_have_text("One")
    chat.box.click()
    session.edit({"index.html": page.format("Two", "document.querySelector('input').focus()")})
    expect(app.locator("h1")).to_have_text("Two")
    expect(app.locator("body")).to_have_js_property("scrollTop", 300)
    expect(chat.box).to_be_focused()
    app.get_by_role("link").click()
    expect(app.locator("body")).to_have_text("Plain")
    session.edit({"index.html": page.format("Three", "")})
    expect(app.locator("h1")).to_have_text("Three")
