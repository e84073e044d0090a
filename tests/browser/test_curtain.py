from playwright.sync_api import expect

import oz_jupyter as oz
from oz_jupyter.server.addresses import STATIC
from tests.browser.markup import HTML, TELLTALES

MARKER = "zq7marker"


def test_the_participants_files_hold_no_telltale_word():
    files = {path.name: path.read_text() for path in (STATIC / "chat").iterdir()}
    assert sorted(files) == ["app.css", "app.js", "editor.js", "files.js", "index.html", "math.js"]
    assert {name: TELLTALES.findall(text) for name, text in files.items()} == {name: [] for name in files}
    assert "sourceMappingURL" not in "".join(files.values())


def test_nothing_that_the_participants_page_receives_tells_of_the_backstage(folder, visit):
    folder.mkdir()
    (folder / "study.toml").write_text(
        f'[assistant]\npersona = "You are {MARKER}."\nbackend = "{MARKER}"\nlevel = "review"\n'
        f'[backends.{MARKER}]\nkind = "rehearsal"\n'
    )
    frames, responses = [], []

    def listen(page):
        page.on("response", lambda response: responses.append(response))
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))

    with oz.Study(folder) as study:
        session = study.session("P01")
        chat, desk = visit(session.link(), before=listen), visit(session.link("operator"))
        chat.say("What should I do?")
        desk.button("Approve").wait_for()
        # Words that only the rejected draft holds.
        unsent = desk.draft.locator(".cx-prose strong").first.inner_text()
        desk.button("Add note").click()
        desk.page.keyboard.type(f"not {MARKER}")
        desk.button("Reject").click()
        expect(desk.draft).to_contain_text("attempt 2")
        desk.say("```sql\nSELECT 1 + 1\n```")
        chat.say("[[fail 500]]")
        expect(desk.draft).to_contain_text("500")
        desk.set_level("manual")
        desk.say("All is well.")
        expect(chat.replies).to_have_count(2)
        received = [f"{each.url} {each.all_headers()} {each.text()}" for each in responses]
        chat.page.reload()
        expect(chat.replies).to_have_count(2)
        chat.box.fill("unsent")
        held = [chat.page.content(), chat.page.evaluate("JSON.stringify([sessionStorage, localStorage])")]
        token = session.link().split("#")[1]

    assert len(received) == 3 and any("All is well." in frame for frame in frames)
    everything = "\n".join([*received, *frames, *held]).replace(token, "")
    assert MARKER not in everything and unsent not in everything
    assert TELLTALES.findall(everything) == []


def test_html_in_anyones_text_is_shown_as_text(study, visit):
    session = study.session(HTML, name=HTML[:100], backend="rehearsal", level="review")
    chat, desk = visit(session.link()), visit(session.link("operator"))
    chat.say(f"[[say {HTML}]]")
    expect(desk.draft.locator(".cx-prose")).to_have_text(HTML)
    desk.button("Approve").click()
    desk.say(HTML)
    for panel in (chat, desk):
        expect(panel.prompts).to_have_text([f"[[say {HTML}]]"])
        expect(panel.replies).to_have_text([HTML, HTML])
        expect(panel.root.locator("img, script")).to_have_count(0)
        assert panel.page.evaluate("window.ran") is None


def test_no_remote_image_is_fetched(study, visit, images):
    session = study.session("P01")
    # With the security policy off, as it is in a notebook, so that it is the renderer that is tested.
    panels = [visit(session.link(role), bypass_csp=True) for role in ("participant", "operator")]
    session.send(images.markup)
    session.reply(images.markup)
    for panel in panels:
        expect(panel.replies.get_by_role("link", name="Image: a chart")).to_have_attribute("target", "_blank")
        assert images.fetched_by(panel.page) == []
