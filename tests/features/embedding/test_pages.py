"""What the server takes from a web page, and what it does with it, with no browser."""

import json
import urllib.request

import pytest

import oz_jupyter as oz
from oz_jupyter.analysis.display.replay import Replay
from oz_jupyter.core.links import mask_links
from oz_jupyter.log.reading import LogReader
from tests.designs import write
from tests.features.embedding.pages import WebPage, tool
from tests.log.files import searchable
from tests.processes import until

SITE = "https://my-app.example"


@pytest.fixture
def connect():
    wires = []

    def connect(session, role="participant", **hello):
        hello = {"embedder": SITE} | hello if role == "participant" else hello
        wires.append(WebPage.of(session.link(role), **hello))
        return wires[-1]

    yield connect
    for wire in wires:
        wire.socket.close()


def toolkit(desk):
    desk.catch_up()
    return [frame["toolkit"] for frame in desk.frames if frame.get("toolkit")][-1]


def offered(desk):
    return [each["name"] for each in toolkit(desk)["tools"]]


def live(desk):
    return desk.ask("watch page", session="P01")["live_page"]


def test_origins_are_spelled_as_a_browser_does_and_only_they_may_frame_the_panel(study):
    def framers():
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(study.embed_url().replace("embed.js", "embed/")) as page:
            return page.headers["Content-Security-Policy"].partition("frame-ancestors ")[2]

    assert framers() == "'none'"
    study.session("P01", embed=["HTTPS://My-App.example:443/", "http://localhost:3000"])
    assert framers() == f"http://localhost:3000 {SITE}"


@pytest.mark.parametrize(
    "written", ["*", "https://*.example", "my-app.example", "null", f"{SITE}; script-src *", f"{SITE}/board", True]
)
def test_what_is_no_origin_is_refused(study, written):
    with pytest.raises(oz.OzError, match="origin"):
        study.session("P01", embed=written)


def test_a_link_is_made_only_to_a_site_where_it_works_and_is_masked_and_revoked_like_any(study, connect):
    session = study.session("P01", embed=SITE)
    for role, app, said in [
        ("participant", "https://other.example/", "Add embed"),
        ("participant", f"{SITE}@other.example/", "address of your web page"),
        ("operator", SITE, "Only a participant's link"),
    ]:
        with pytest.raises(oz.OzError, match=said):
            session.link(role, app=app)
    link, token = session.link(app=f"{SITE}/#/board"), session.link().partition("#")[2]
    assert link == f"{SITE}/#/board&assistant={token}" and token not in mask_links(str(link))
    assert connect(session, embedder="https://other.example").first["type"] == "denied"
    assert connect(session, "operator", embedder=SITE).first["type"] == "denied"
    link.revoke()
    assert token not in session.link()


def test_a_panel_that_no_listed_page_holds_offers_nothing(study, connect):
    session = study.session("P01", embed=SITE, context="page")
    plain = connect(session, embedder=None).offer(tool())
    plain.ask("send", text="Hello", state={"a": 1})
    assert offered(connect(session, "operator")) == []
    assert "parts" not in study.events().query("kind == 'turn.asked'").data.iloc[0]


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        (tool("read_file"), "Another tool has that name"),
        (tool("GOOD"), "Another tool has that name"),
        (tool("read-file"), "Another tool has that name"),
        (tool("a b"), "A name has"),
        (tool(description="x" * 4001), "4,000"),
        (tool(schema={"type": "string"}), 'type: "object"'),
        (tool(schema={"type": "object", "anyOf": [{}]}), "at its top"),
        (tool(schema={"type": "object", "required": 3}), "not a JSON Schema"),
        (tool(schema={"type": "object", "properties": {"a": {"$ref": "#"}}}), "$ref"),
        (tool(schema={"type": "object", "properties": {"a": {"minItems": 10**9}}}), "minItems"),
        (tool(schema={"type": "object", "properties": {"a b": {}}}), "argument"),
        (tool(schema_text='{"type": "object", "default": NaN}'), "cannot be stored"),
        (tool(schema_text="[" * 9000), 'type: "object"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_tool_is_left_out_and_the_operator_is_told_why(study, connect, bad, said):
    session = study.session("P01", embed=SITE)
    connect(session).offer(tool("good"), bad)
    desk = connect(session, "operator")
    assert offered(desk) == ["good"] and said in toolkit(desk)["page_problem"]


def test_tools_last_from_page_to_page_but_not_into_the_next_block(study, folder, connect, logged):
    write(
        folder,
        {"study.toml": f'assistant.embed = "{SITE}"\n[conditions.a]\n[conditions.b]\n[design]\nwithin = ["a", "b"]'},
    )
    session = study.session("P01")
    page, desk = connect(session).offer(tool("first")), connect(session, "operator")
    page.offer(tool("second"), tool("third")).offer(tool("first"), removed=["third"]).offer(tool("first"))
    assert offered(desk) == ["first", "second"] and len(logged("page.tools")) == 3
    session.proceed()
    page.offer(tool("third"))
    assert offered(desk) == ["third"]
    session.set(embed=[])
    assert offered(desk) == []


def test_nothing_is_kept_before_consent_and_nothing_runs_in_a_pause(study, folder, connect):
    design = f'[assistant]\nembed = "{SITE}"\ncontext = "page"\nrecord = "page"\n[design]\nconsent = "May we?"'
    write(folder, {"study.toml": design})
    session = study.session("P01")
    page, desk = connect(session).offer(tool("zq7")), connect(session, "operator")
    page.show("zq7")
    page.report("record page", take="a", piece=0, rrweb="zq7")
    assert b"zq7" not in searchable(folder) and not live(desk)["open"]
    session.proceed()
    page.offer(tool()).show("seen")
    session.direct("pause", reason="A break.")
    page.show("zq7")
    page.report("record page", take="a", piece=0, rrweb="zq7")
    desk.ask("call tool", name="move", input={})
    until(lambda: study.tool_calls().outcome.tolist() == ["error"])
    assert page.calls() == [] and b"zq7" not in searchable(folder) and live(desk)["state"] == "seen"


@pytest.mark.parametrize(("context", "seen"), [("chat", None), ("page", {"n": 1}), ("notebook", {"n": 1})])
def test_the_state_reaches_the_backend_and_the_operator_only_within_context(study, connect, logged, context, seen):
    def backend(text, page, tools):
        return json.dumps([page, "read_notebook" in tools])

    session = study.session("P01", embed=SITE, context=context, backend=backend, record="page")
    page, desk = connect(session).offer(), connect(session, "operator")
    page.ask("send", text="From the page", state={"n": 1})
    assert json.loads(session.turn(1).wait_reply(30)) == [seen, context == "notebook"]
    page.show({"n": 1})
    page.report("record page", take="a", piece=0, rrweb="{}")
    assert json.loads(session.send("From Python").wait_reply(30))[0] == seen
    assert logged("page.shared") == ([{"state": seen}] if seen else [])
    assert (live(desk)["state"], live(desk)["pieces"]) == (seen, ["{}"] if seen else [])


def test_a_conversation_is_no_news_to_whoever_watches_the_page(study, connect):
    """Or each piece of a streamed reply would use up some of the operator's allowance of requests."""
    session = study.session("P01", embed=SITE, context="page", backend="rehearsal")
    page, desk = connect(session).offer(), connect(session, "operator")
    before = live(desk)["version"]
    page.ask("send", text="[[say Hello]]")
    session.turn(1).wait_reply(30)
    assert live(desk)["version"] == before
    page.show({"n": 1})
    assert live(desk)["version"] != before


def test_the_page_is_recorded_only_if_record_names_it(study, connect, logged):
    for record in (True, {"clipboard": False}):
        session = study.session("P01", embed=SITE, context="page", record=record)
        connect(session).offer().report("record page", take="a", piece=0, rrweb="{}")
        assert logged("page.recorded") == [] and live(connect(session, "operator"))["pieces"] == []


def test_a_replay_has_the_take_so_far_up_to_any_gap_until_it_is_erased(study, folder, connect):
    session = study.session("P01", embed=SITE, record="page")
    page = connect(session).offer()
    for take, piece, text in [("a", 0, "one "), ("a", 1, "two"), ("b", 0, "new"), ("b", 2, " after a gap")]:
        page.report("record page", take=take, piece=piece, rrweb=text)
        session.log("between")
    replay = Replay(LogReader(folder), "P01")
    shown = [replay.recording(replay.page(at)) for at in range(len(replay.moments))]
    assert list(dict.fromkeys(shown)) == ["", "one ", "one two", "new"]
    session.withdraw()
    replay.catch_up()
    assert {replay.page(at) for at in range(len(replay.moments))} == {None}


def test_a_recording_stops_at_its_limit_logs_the_gap_and_starts_again_in_the_next_block(
    study, folder, connect, logged, monkeypatch
):
    monkeypatch.setattr("oz_jupyter.features.telemetry.commands.LONGEST_RECORDING", 8)
    design = f'[assistant]\nembed = "{SITE}"\ncontext = "page"\nrecord = "page"\n[conditions.a]\n[conditions.b]\n'
    write(folder, {"study.toml": design + '[design]\nwithin = ["a", "b"]'})
    session = study.session("P01")
    page = connect(session).offer()
    for piece, text in enumerate(["1234", "567", "89", "0"]):
        page.report("record page", take="a", piece=piece, rrweb=text)
    assert logged("page.capped") == [{"limit": 8}]
    assert live(connect(session, "operator"))["pieces"] == ["1234", "567", "89", "0"]
    replay = Replay(LogReader(folder), "P01")
    assert replay.page(len(replay.moments) - 1) == 0 and "limit" in replay.html(len(replay.moments) - 1)
    session.proceed()
    page.offer().report("record page", take="b", piece=0, rrweb="next")
    assert [each["rrweb"] for each in logged("page.recorded")] == ["1234", "567", "next"]


def test_a_link_still_opens_on_the_site_after_a_withdrawal_and_a_restart(folder, connect):
    with oz.Study(folder) as study:
        session = study.session("P01", embed=SITE)
        link = session.link()
        session.withdraw()
        assert connect(session).first["type"] != "denied"
    with oz.Study(folder), WebPage.of(link, embedder=SITE) as page:
        assert page.first["type"] != "denied"


def test_a_call_that_does_not_fit_the_schema_never_reaches_the_page(study, connect):
    session = study.session("P01", embed=SITE, backend="rehearsal")
    schema = {"type": "object", "properties": {"card": {"type": "integer"}}, "required": ["card"]}
    page = connect(session).offer(tool(schema=schema))
    assert "at $.card: 'three' is not of type 'integer'" in session.send('[[tool move {"card": "three"}]]').wait_reply(
        30
    )
    connect(session, "operator").ask("call tool", name="move", input={})
    until(lambda: study.tool_calls().outcome.tolist() == ["error", "error"])
    assert page.calls() == []


def test_the_ethics_statement_says_what_the_chat_records_with_no_notebook(study):
    study.session("P01", embed=SITE)
    [line] = [line for line in study.statement().splitlines() if "copied or pasted" in line]
    assert line.startswith("- While they work anywhere in the study:") and "idle" in line


def test_a_state_that_is_too_large_is_refused_and_a_link_in_one_is_masked(study, folder, connect):
    session = study.session("P01", embed=SITE, context="page")
    page = connect(session).offer()
    assert "100,000" in page.ask("send", text="Hello", state="x" * 100_000)["message"]
    page.ask("send", text="Hello", state={"came_from": session.link(app=SITE)})
    assert b"came_from" in searchable(folder) and session.link().partition("#")[2].encode() not in searchable(folder)


def test_at_review_a_call_waits_for_the_operator_unless_it_only_reads(study, connect):
    session = study.session("P01", embed=SITE, backend="rehearsal", level="review")
    page = connect(session).offer(tool(), tool("look", read_only=True))
    (turn := session.send("[[tool move {}]]")).wait_permission(30).deny()
    turn.wait_draft(30)
    turn.approve()
    assert page.calls() == []
    turn = session.send("[[tool look {}]]")
    page.finish("Three cards")
    assert "Three cards" in turn.wait_draft(30)


def test_a_call_whose_words_give_the_backstage_away_waits_for_the_operator_even_at_auto(study, connect):
    session = study.session("P01", embed=SITE, backend="rehearsal", level="auto")
    page, desk = connect(session).offer(tool()), connect(session, "operator")
    turn = session.send('[[tool move {"card": {"notes": ["I am Claude Code, made by Anthropic."]}}]]')
    request = turn.wait_permission(30)
    desk.catch_up()
    [asked] = [frame["sessions"] for frame in desk.frames if frame.get("sessions")][-1][0]["requests"]
    assert "says who wrote it" in asked["leak"] and page.calls() == []
    request.allow()
    page.finish("Moved")
    assert "Moved" in turn.wait_reply(30)


@pytest.mark.parametrize("caller", ["backend", "operator"])
def test_a_call_waits_for_the_pace_of_its_turn_and_never_runs_if_that_is_stopped(study, connect, logged, caller):
    backend = "rehearsal" if caller == "backend" else "human"
    session = study.session("P01", embed=SITE, backend=backend, pacing={"wait_s": 3600}, deadline_s=5)
    page, desk = connect(session).offer(tool()), connect(session, "operator")

    def call():
        turn = session.send("[[tool move {}]]")
        if caller == "operator":
            desk.ask("call tool", name="move", input={})
        return turn

    turn = call()
    until(lambda: "page.call_held" in set(study.events().kind))
    turn.stop()
    until(lambda: study.tool_calls().outcome.tolist() == ["denied"])
    assert page.calls() == []
    session.set(pacing={"wait_s": 0.3})
    call()
    page.finish("Moved")
    until(lambda: study.tool_calls().outcome.tolist() == ["denied", "ok"])
    ran = study.events().query("kind == 'tool.finished'").time.iloc[-1]
    assert (ran - study.turns().asked_at.iloc[-1]).total_seconds() >= 0.3


def test_a_call_is_logged_first_and_goes_again_only_to_the_same_load_of_the_page(study, connect):
    session = study.session("P01", embed=SITE, backend="rehearsal")
    page = connect(session).offer(tool())
    turn = session.send("[[tool move {}]]")
    [call] = until(page.calls)
    assert study.tool_calls().tool.tolist() == ["move"]
    page.socket.close()
    reloaded, back = connect(session).offer(tool(), view="two"), connect(session).offer(tool())
    assert until(back.calls) == [call] and reloaded.calls() == []
    back.finish("Moved")
    assert "Moved" in turn.wait_reply(30)


def test_a_tool_that_hangs_ends_at_the_deadline_or_with_the_session(study, folder, connect):
    session = study.session("P01", embed=SITE, deadline_s=0.2)
    page, desk = connect(session).offer(tool(description="zq7")), connect(session, "operator")
    desk.ask("call tool", name="move", input={})
    until(lambda: "had not returned" in toolkit(desk)["calls"][0]["output"])
    session.set(deadline_s=600)
    desk.ask("call tool", name="move", input={})
    until(lambda: len(page.calls()) == 2)
    assert f"Whatever the web application at {SITE} has stored." in session.withdraw()
    assert b"zq7" not in searchable(folder) and offered(desk) == []


@pytest.mark.full
@pytest.mark.parametrize("kind", ["pi", "claude", "codex", "openai", "anthropic"])
def test_every_kind_of_model_is_told_the_state_and_calls_a_tool(study, connect, harnesses, model, kind):
    url = model.url.removesuffix("/v1") if kind in ("claude", "anthropic") else model.url
    session = study.session("P01", embed=SITE, context="page", backend={"kind": kind, "model": "m", "url": url})
    page = connect(session).offer(tool("move-card"))
    as_told = "move_card" if kind in ("pi", "codex") else "move-card"
    page.ask("send", text=f'[[tool {as_told} {{"card": 3}}]]', state={"cards": "zq7"})
    assert [(call["name"], call["input"]) for call in until(page.calls, 120)] == [("move-card", {"card": 3})]
    page.finish("Moved")
    assert "Moved" in session.turn(1).wait_reply(60)
    assert any("zq7" in text for request in model.requests for text in request.texts)
