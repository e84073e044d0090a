"""The assistant inside a researcher's own web page, on another origin."""

import json

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from oz_jupyter.files.templates import create_study
from oz_jupyter.server.addresses import STATIC
from tests.browser.markup import TELLTALES
from tests.browser.notebook import Notebook, eventually, write_notebook
from tests.browser.panels import Operator
from tests.browser.relay import Relay
from tests.browser.test_proxy import proxy  # noqa: F401 A fixture.
from tests.browser.web_apps import WebApp, board_of, frame_of, panel_in, recorded_in
from tests.designs import write
from tests.docs.manual import example
from tests.log.files import searchable
from tests.processes import until

WIDE = {"width": 1200, "height": 760}
LAMP = example("embedding", "html", "switch_lamp")
COUNTER = """<script src="EMBED_URL"></script><h1>Counter</h1><a href="/other">Elsewhere</a><input aria-label="Note">
<script>
  window.steps = [];
  assistant.on("step", (step) => steps.push(step));
  assistant.registerTool({name: "count", description: "Counts.", async execute({wait}) {
    localStorage.runs = Number(localStorage.runs ?? 0) + 1;
    window.ranHere = true;
    if (wait) await new Promise((resolve) => (window.release = resolve));
    return {content: [{type: "text", text: `run ${localStorage.runs}`}]};
  }});
</script>"""


@pytest.fixture
def app(study):
    with WebApp(study.embed_url()) as app:
        yield app


@pytest.fixture
def open_app(new_page):
    """Opens a link to an app. A script error fails the test."""
    errors = []

    def open_app(link, page=None, **options):
        page = page or new_page(**{"viewport": WIDE} | options)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(str(link))
        return page, panel_in(page)

    yield open_app
    assert errors == []


def is_covered(page):
    return frame_of(page).bounding_box() == {"x": 0, "y": 0, **page.viewport_size}


def calling(tool, **arguments):
    return f"[[tool {tool} {json.dumps(arguments)}]]"


def test_a_wizard_and_then_pi_move_a_card_and_nothing_moves_before_approval(study, folder, visit, open_app, harnesses):
    create_study(folder, "board")
    with board_of(study, folder) as address:
        session = study.session("P01")
        desk = visit(session.link("operator"), viewport={"width": 1400, "height": 900})
        page, chat = open_app(session.link(app=address))
        done, doing = (page.get_by_role("region", name=name, exact=True) for name in ("Done", "Doing"))
        expect(chat.button("I agree to take part")).to_be_visible()
        assert is_covered(page) and page.url == address
        chat.button("I agree to take part").click()
        chat.button("Start").click()
        expect(doing).to_contain_text("#3")
        eventually(lambda: frame_of(page).bounding_box()["width"], 400)

        chat.say("I have finished the one that I was doing.")
        desk.button("Tools").click()
        desk.root.get_by_role("group", name="Tool", exact=True).get_by_role("button", name="move_card").click()
        expect(recorded_in(desk.root).get_by_role("region", name="Doing")).to_contain_text("#3")
        desk.root.get_by_role("spinbutton", name="card").fill("3")
        desk.root.get_by_role("combobox", name="column").select_option(label="Done")
        desk.button("Call move_card").click()
        expect(done).to_contain_text("#3")
        expect(recorded_in(desk.root).get_by_role("region", name="Done")).to_contain_text("#3")
        desk.shows("is now in Done.")
        desk.say("Moved.")
        expect(chat.replies).to_have_text(["Moved."])
        assert chat.violations() == desk.violations() == []

        session.set(backend={"kind": "pi", "model": "rehearsal"})
        page.reload()
        expect(done).to_contain_text("#3")
        chat.say(calling("move_card", card=1, column="Doing"))
        expect(desk.button("Allow once")).to_be_visible(timeout=90_000)
        assert page.evaluate("() => new Promise(requestAnimationFrame)") and doing.get_by_role("listitem").count() == 0
        desk.button("Allow once").click()
        expect(doing).to_contain_text("#1")
        desk.button("Approve").click()
        expect(chat.replies.last).to_contain_text("is now in Doing.")

        chat.button("Finish").click()
        chat.button("Finish now").click()
        expect(chat.button("Continue")).to_be_visible()
        eventually(lambda: is_covered(page), True)
        page.keyboard.press("Escape")
        assert is_covered(page)
        chat.button("Continue").click()
        chat.button("Continue without answering").click()
        chat.button("Start").click()
        expect(doing).to_contain_text("#3")
        expect(done).not_to_contain_text("#3")
    calls = study.tool_calls()
    assert calls[["turn", "tool", "outcome"]].values.tolist() == [[1, "move_card", "ok"], [2, "move_card", "ok"]]
    [*_, asked] = study.events().query("kind == 'turn.asked'").data
    assert asked["parts"][0]["state"]["cards"][2]["column"] == "Done"
    assert "web application" in study.statement()


def test_the_manuals_page_works_under_a_strict_policy_and_is_left_alone_without_a_link(study, app, open_app):
    own = study.embed_url().removesuffix("/embed.js")
    app.pages["/lamp"], app.policy = LAMP, f"default-src 'none'; script-src 'unsafe-inline' {own}; frame-src {own}"
    session = study.session("P01", embed=app.origin, context="page", backend="rehearsal")
    page, chat = open_app(f"{app.origin}/lamp")
    assert page.evaluate("assistant.invited") is False and frame_of(page).count() == 0
    page.evaluate("assistant.setState('x'.repeat(200_000))")  # An ordinary visitor's app must not meet our limit.
    page.goto(str(session.link(app=f"{app.origin}/lamp")))
    chat.say(calling("switch_lamp", to="on"))
    expect(page.get_by_role("heading", level=1)).to_have_text("The lamp is on")
    chat.shows("Can see this page")
    assert frame_of(page).bounding_box()["width"] == 400
    page.evaluate("document.documentElement.replaceChildren(document.head, document.body)")  # As a framework may.
    chat.say(calling("switch_lamp", to="off"))
    expect(page.get_by_role("heading", level=1)).to_have_text("The lamp is off")
    fetched = page.evaluate("performance.getEntriesByType('resource').map(each => each.name)")
    assert not any("recorder" in name for name in fetched)


CODES = """<script src="EMBED_URL"></script><script>
  window.got = [];
  const codes = {type: "array", items: {type: "string", pattern: "^[A-Z]\\\\-\\\\d$"}};
  assistant.registerTool({name: "add-codes", description: "Adds.", inputSchema: {type: "object", properties: {codes}},
    execute: ({codes}) => void got.push(...codes)});
</script>"""


def test_a_tool_runs_only_with_texts_that_match_its_patterns(study, app, open_app):
    app.pages["/"] = CODES
    session = study.session("P01", embed=app.origin, backend="rehearsal")
    page, chat = open_app(session.link(app=app.origin))
    chat.say(calling("add-codes", codes=["A-1", "b"]))
    expect(chat.replies.last).to_contain_text("does not match")
    chat.say(calling("add-codes", codes=["C-3"]))
    expect(chat.replies.last).to_contain_text("Done.")
    assert page.evaluate("got") == ["C-3"]


def test_a_page_can_draw_the_conversation_itself(study, app, open_app, logged):
    app.pages["/"] = example("embedding", "html", "data-panel") + "<script>assistant.log('opened', {n: 1})</script>"
    session = study.session("P01", embed=app.origin)
    page, _ = open_app(session.link(app=app.origin))
    page.get_by_role("button", name="Suggest a title").click()
    session.wait_turn(30)
    session.reply("Emerald")
    expect(page.locator("body > p")).to_have_text("Emerald")
    expect(frame_of(page)).to_be_hidden()
    until(lambda: session.turns().displayed_at.notna().all())
    assert logged("user.opened") == [{"n": 1}] and logged("focus.moved") == []
    page.reload()
    expect(page.locator("body > p")).to_have_text("Emerald")


def test_a_reload_in_mid_call_or_a_second_tab_never_runs_a_tool_twice(study, app, open_app, monkeypatch):
    monkeypatch.setattr("oz_jupyter.features.embedding.service.session.RETURN_S", 1.0)
    app.pages["/"] = COUNTER
    session = study.session("P01", embed=app.origin, backend="rehearsal")
    page, chat = open_app(link := session.link(app=app.origin))
    chat.say(calling("count", wait=True))
    page.wait_for_function("'release' in window")
    page.reload()
    expect(chat.replies.last).to_contain_text("may or may not have had its effect")
    assert page.evaluate("[localStorage.runs, window.ranHere]") == ["1", None]

    other, other_chat = open_app(link, page.context.new_page())
    other_chat.say(calling("count"))
    expect(chat.replies.last).to_contain_text("run 2")
    assert [each.evaluate("window.ranHere") for each in (page, other)] == [None, True]
    chat.say(calling("count"))
    expect(chat.replies.last).to_contain_text("run 3")
    assert page.evaluate("window.ranHere")


LEAVING = """<a href="/?next" onclick="assistant.log('left')">Go</a><script>
  assistant.registerTool({name: "go", description: "Leaves.", execute: () =>
    (location.href = "/?" + Math.random(), "Gone")});
</script>"""


@pytest.mark.full
def test_what_a_page_says_as_it_is_left_arrives_once(study, app, open_app, logged):
    app.pages["/"] = COUNTER + LEAVING
    session = study.session("P01", embed=app.origin, backend="rehearsal")
    page, chat = open_app(session.link(app=app.origin))
    for _ in range(3):
        with page.expect_navigation():
            page.get_by_role("link", name="Go").click()
        expect(chat.box).to_be_visible()
        with page.expect_navigation():
            assert "Gone" in session.send(calling("go")).wait_reply(30)
    assert len(logged("user.left")) == 3


@pytest.mark.full
def test_a_call_outlives_a_lost_connection_and_runs_once(study, app, open_app):
    relay = Relay(study.embed_url())
    app.pages["/"], app.embed_url = COUNTER, relay.through(study.embed_url())
    session = study.session("P01", embed=app.origin, backend="rehearsal")
    page, chat = open_app(session.link(app=app.origin))
    chat.say(calling("count", wait=True))
    page.wait_for_function("'release' in window")
    relay.cut()
    chat.shows("Reconnecting")
    relay.mend()
    expect(chat.root).not_to_contain_text("Reconnecting")
    page.evaluate("release()")
    expect(chat.replies.last).to_contain_text("run 1")
    assert page.evaluate("localStorage.runs") == "1"
    relay.close()


STUDY = """[assistant]
embed = ["ORIGIN"]
context = "page"
record = {page = true}
[conditions.wizard]
[conditions.automatic]
embed_label = "second look"
[design]
within = ["wizard", "automatic"]
consent = "May we?"
recruiter_id = "PID"
"""


@pytest.mark.full
def test_an_open_link_takes_a_phone_through_consent_blocks_a_pause_and_a_withdrawal(
    study, folder, app, open_app, logged
):
    write(folder, {"study.toml": STUDY.replace("ORIGIN", app.origin)})
    early = "<script>assistant.log('loaded'); assistant.setState({secret: 'zq7state'})</script>"
    app.pages |= {"/": COUNTER + early, "/other": COUNTER.replace("Counter", "zq7other")}
    phone = {"viewport": {"width": 320, "height": 600}, "has_touch": True, "is_mobile": True}
    page, chat = open_app(f"{study.link(app=f'{app.origin}/#top')}?PID=abc123", **phone)
    page.wait_for_function("steps.length")
    assert page.url == f"{app.origin}/#top" and is_covered(page)
    assert page.evaluate("steps.map(({kind, active}) => [kind, active])") == [["consent", False]]
    assert study.sessions().empty
    chat.button("I agree to take part").tap()
    page.wait_for_function("steps.at(-1).active")
    assert study.sessions().recruiter_id.tolist() == ["abc123"] and logged("user.loaded") == []
    first, session = page.evaluate("steps.at(-1)"), study.session("R001")

    chat.button("Show chat").tap()
    eventually(lambda: is_covered(page), True)
    chat.say("Hello")
    chat.button("Hide chat").tap()
    session.wait_turn(30)
    session.reply("Hi")
    expect(chat.button("Show new reply")).to_be_visible()
    assert session.turns().displayed_at.isna().all()
    page.get_by_role("link", name="Elsewhere").tap()
    page.wait_for_function("location.pathname === '/other' && window.steps?.length")
    assert page.evaluate("steps") == [first]
    until(lambda: b"zq7other" in searchable(folder))

    session.direct("pause", reason="A break.")
    page.wait_for_function("steps.at(-1).paused && !steps.at(-1).active")
    eventually(lambda: is_covered(page), True)
    session.direct("resume")
    chat.button("Finish").tap()
    chat.button("Finish now").tap()
    page.wait_for_function("steps.at(-1).block === 2 && steps.at(-1).active")
    second = page.evaluate("steps.at(-1)")
    assert {first["condition"], second["condition"]} == {"A", "second look"} and first["id"] != second["id"]

    assert b"zq7state" in searchable(folder)
    chat.button("Leave the study").tap()
    chat.button("Leave and erase my data").tap()
    chat.shows("Your data has been erased.")
    page.reload()
    chat.shows("Your data has been erased.")
    assert page.evaluate("steps.at(-1).kind") == "end" and b"zq7" not in searchable(folder)


@pytest.mark.full
def test_a_site_that_is_not_in_embed_gets_no_assistant(study, app, open_app):
    app.pages["/"] = COUNTER
    session = study.session("P01", embed="https://my-app.example")
    session.reply("Private")
    token = session.link().partition("#")[2]
    page, chat = open_app(f"{app.origin}/#assistant={token}")
    expect(page.get_by_role("status")).to_contain_text("cannot be opened on this page", timeout=15_000)
    assert page.evaluate("steps") == []
    study.session("P02", embed=app.origin)
    page.reload()
    chat.shows("This link does not work on this site")
    assert page.evaluate("steps") == [] and chat.replies.count() == 0


@pytest.mark.full
def test_it_works_behind_the_manuals_proxy(study, app, proxy, open_app):  # noqa: F811
    study.share(proxy)
    app.pages["/"], app.embed_url = LAMP, study.embed_url()
    assert app.embed_url == f"{proxy}/embed.js"
    session = study.session("P01", embed=app.origin, backend="rehearsal", record="page")
    page, chat = open_app(session.link(app=app.origin), ignore_https_errors=True)
    chat.say(calling("switch_lamp", to="on"))
    expect(page.get_by_role("heading", level=1)).to_have_text("The lamp is on")
    until(lambda: "page.recorded" in study.events().kind.tolist())


SECRETS = """<script src="EMBED_URL"></script><h1>Account</h1>
<input type="password" aria-label="Password"><input aria-label="Card" value="zq7preset">
<input type="hidden" value="zq7token">
<textarea aria-label="Story">zq7story</textarea><div contenteditable aria-label="Letter" role="textbox"></div>
<p data-private>zq7private</p><a href="#main">Skip to the content</a>
<button onclick="document.querySelector('input').type = 'text';
  document.querySelector('h1').append('!')">Reveal</button>"""


def test_a_recording_masks_what_is_typed_and_runs_and_fetches_nothing(study, folder, app, open_app, new_page, images):
    loading = f"""<img src="{images.url}/1.png" onerror="top.ran = 1"><link rel="stylesheet" href="{images.url}/2.css">
        <p style="background: url({images.url}/3.png)">Styled</p><iframe src="{images.url}/4"></iframe>
        <script>top.ran = 1</script>"""
    app.pages["/"] = SECRETS + loading
    session = study.session("P01", embed=app.origin, context="page", record={"page": True})
    page, chat = open_app(session.link(app=f"{app.origin}/?login=zq7query"))
    until(lambda: "page.recorded" in study.events().kind.tolist())
    for name in ("Password", "Card", "Story", "Letter"):
        page.get_by_label(name).press_sequentially("zq7typed")
    chat.box.fill("zq7unsent")
    page.evaluate("document.querySelector('input').setAttribute('value', 'zq7attribute')")
    page.get_by_role("button", name="Reveal").click()
    chat.root.get_by_text("Recording").click()
    chat.shows("So is what this page shows")

    images.paths.clear()
    desk = Operator(new_page().locator("body"))  # The policy's reports would fail `visit`.
    desk.page.goto(str(session.link("operator")))
    desk.root.get_by_role("button", name="Page", exact=True).click()
    expect(recorded_in(desk.root)).to_contain_text("Account!")
    expect(recorded_in(desk.root).get_by_label("Card")).to_have_value("••••••")
    assert desk.page.evaluate("window.ran") is None and images.paths == []
    assert b"zq7" not in searchable(folder) and session.link().partition("#")[2].encode() not in searchable(folder)
    assert "Account" in study.export(folder.parent / "own.jsonl", "events").read_text()
    assert "Account" not in study.export(folder.parent / "shared.jsonl", "events", shareable=True).read_text()


@pytest.mark.full
def test_a_notebook_replays_the_page_with_no_fetch_and_shows_a_link_to_the_app(jupyterlab, new_page, open_app, images):
    lab = jupyterlab()
    with oz.Study(lab.root / "s") as study, WebApp(study.embed_url()) as app:
        app.pages["/"] = LAMP + f'<img src="{images.url}/1.png" onerror="top.ran = 1">'
        session = study.session("P01", embed=app.origin, backend="rehearsal", record="page")
        page, chat = open_app(session.link(app=app.origin))
        until(lambda: "page.recorded" in study.events().kind.tolist())
        chat.say(calling("switch_lamp", to="on"))
        until(lambda: "The lamp is on" in str(study.events().query("kind == 'page.recorded'").data.tolist()))
        chat.say("[[say Bye]]")
        expect(chat.replies.last).to_have_text("Bye")
        page.close()
    images.paths.clear()
    write_notebook(lab.root / "n.ipynb", "")
    notebook = Notebook(new_page(viewport={"width": 1200, "height": 1400}), lab, "n.ipynb")
    notebook.start("import oz_jupyter as oz\nstudy = oz.read('s')\nstudy.replay(study.turns().iloc[1])")
    expect(recorded_in(notebook.page)).to_contain_text("The lamp is on", timeout=60_000)
    for _ in range(2):
        notebook.page.get_by_role("button", name="Previous turn").click()
    expect(recorded_in(notebook.page)).to_contain_text("The lamp is off")
    assert notebook.page.evaluate("window.ran") is None and images.fetched_by(notebook.page) == []
    assert "The lamp is" not in notebook.save()

    notebook.start(f"oz.Study('s').session('P01').link(app='{app.origin}/lamp')")
    opening = notebook.page.get_by_role("link", name="Open", exact=True)
    assert opening.get_attribute("href", timeout=60_000).startswith(f"{app.origin}/lamp#assistant=")


def test_the_files_that_a_page_loads_hold_no_telltale_word():
    files = {path.name: TELLTALES.findall(path.read_text()) for path in (STATIC / "embed").iterdir()}
    assert files == {name: [] for name in ("app.css", "app.js", "embed.js", "index.html", "recorder.js")}
