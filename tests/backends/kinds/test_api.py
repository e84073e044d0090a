"""What the two model APIs do beyond the conformance suite."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from oz_jupyter.backends.local import discovery
from oz_jupyter.backends.rehearsal.script import Answer
from tests.log.files import searchable
from tests.processes import free_port, until

KEY = "sk-test-0123456789"
apis = pytest.mark.parametrize("kind", ["openai", "anthropic"])


def failure(study):
    return until(lambda: study.events().query("kind == 'draft.failed'").data.tolist())[-1]["reason"]


def ending(kind, reason, text="", arguments=None):
    """A whole streamed answer: the text, perhaps a call of `note`, and the reason for stopping."""
    if kind != "anthropic":
        calls = [{"index": 0, "id": "a", "function": {"name": "note", "arguments": arguments}}] if arguments else None
        choice = {"delta": {"content": text, "tool_calls": calls}, "finish_reason": reason}
        return f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n"
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})]
    if arguments:
        use = {"type": "tool_use", "id": "a", "name": "note", "input": {}}
        blocks.append((use, {"type": "input_json_delta", "partial_json": arguments}))
    message = {
        "id": "m",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
    events = [{"type": "message_start", "message": message}]
    for index, (block, delta) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
    events.append({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 1}})
    return "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)


@pytest.fixture
def raw_server():
    """Answers with `.status`, `.headers`, and each of `.first` or else `.body`. Keeps `.heard` and `.bodies`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(self.rfile.read(int(self.headers.get("content-length", 0))))
            server.heard.append(self.headers)
            self.send_response(server.status)
            for name, value in server.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((server.first.pop(0) if server.first else server.body).encode())

        do_GET = do_POST

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.status, server.headers, server.body = [], 200, {}, ""
        server.first, server.bodies = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@apis
@pytest.mark.usually("openai")
def test_retry_after_is_honoured_and_the_returned_model_id_is_logged(study, model, kind):
    times = []

    def script(request):
        times.append(time.monotonic())
        return Answer(("Hi",), model="big-0125") if times[1:] else Answer(status=429, headers={"retry-after": "1"})

    model.script = script
    session = study.session("P01", backend={"kind": kind, "url": model.url, "model": "big", "options": {"top_p": 0.5}})
    assert session.send("Hello").wait_reply(30) == "Hi"
    assert times[1] - times[0] >= 1
    assert (model.requests[-1].body["model"], model.requests[-1].body["top_p"]) == ("big", 0.5)
    assert session.turns().model.tolist() == ["big-0125"]


@apis
@pytest.mark.parametrize(("status", "cure"), [(429, "usage limit"), (500, "another draft")])
def test_an_error_that_lasts_is_tried_three_times_and_then_named(study, model, kind, status, cure):
    model.script = lambda request: Answer(status=status, headers={"retry-after-ms": "1"})
    study.session("P01", backend={"kind": kind, "url": model.url, "model": "m"}).send("Hi")
    assert str(status) in (reason := failure(study))
    assert cure in reason
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    ("kind", "reason", "cause"),
    [
        ("openai", "length", "token limit"),
        ("openai", "content_filter", "filter"),
        ("anthropic", "max_tokens", "token limit"),
        ("anthropic", "refusal", "filter"),
        ("anthropic", "model_context_window_exceeded", "too long"),
        ("anthropic", "schema_enforcement_failed", "did not fit"),
        ("pi", "length", "token limit"),
    ],
)
def test_a_reply_that_the_provider_cut_short_is_no_draft(harnesses, study, raw_server, kind, reason, cause):
    raw_server.body = ending(kind, reason, "Half a sen")
    study.session("P01", backend={"kind": kind, "url": raw_server.url, "model": "m"}, level="review").send("Hi")
    assert cause in failure(study)


@pytest.mark.parametrize(("kind", "reason"), [("openai", "length"), ("anthropic", "max_tokens")])
def test_a_chosen_limit_may_cut_text_but_never_a_tool_call(study, folder, raw_server, kind, reason):
    (folder / "tools.py").write_text("def note(item, count=1): return item")
    raw_server.first = [ending(kind, reason, "Half a sen"), ending(kind, reason, "Noting", '{"item": "a", "cou')]
    backend = {"kind": kind, "url": raw_server.url, "model": "m", "options": {"max_tokens": 3}}
    session = study.session("P01", backend=backend, tools="tools.py")
    assert session.send("Hi").wait_reply(30) == "Half a sen"
    session.send("Note it")
    assert "token limit" in failure(study)
    assert "tool.called" not in study.events().kind.tolist()


def test_a_paused_turn_is_sent_back_and_carries_on(study, raw_server):
    raw_server.first = [ending("anthropic", "pause_turn", "Half a sen"), ending("anthropic", "end_turn", "tence.")]
    session = study.session("P01", backend={"kind": "anthropic", "url": raw_server.url, "model": "m"})
    assert session.send("Hi").wait_reply(30) == "Half a sentence."
    paused = {"role": "assistant", "content": [{"type": "text", "text": "Half a sen"}]}
    assert json.loads(raw_server.bodies[1])["messages"][-1] == paused


@apis
def test_the_model_never_hears_again_of_words_that_the_participant_did_not_get(study, model, kind):
    session = study.session("P01", backend={"kind": kind, "url": model.url}, level="review", persona="Be brief.")
    session.reply("Welcome!")
    model.script = lambda request: f"Draft {len(model.requests)}"
    turn = session.send("One")
    turn.wait_draft(30)
    turn.reject("shorter")
    turn.wait_draft(30)
    assert model.requests[-1].rejected == "Draft 1"
    turn.approve("Edited")
    session.set(level="manual")
    session.send("Two").stop()
    session.set(level="review")
    session.send("line one\n@two").wait_draft(30)
    request = model.requests[-1]
    said = [(each["role"], each["content"]) for each in request.body["messages"] if each["role"] != "system"]
    said = [(role, text if isinstance(text, str) else text[0]["text"]) for role, text in said]
    assert [role for role, _ in said] == ["user", "assistant"] * 3 + ["user"]
    assert [text for _, text in said if text[0] != "["] == ["Welcome!", "One", "Edited", "Two", "line one\n@two"]
    assert request.system == "Be brief."


@apis
def test_only_the_named_key_is_sent_and_no_error_repeats_it(study, folder, raw_server, monkeypatch, kind):
    for vendor in ("OPENAI", "ANTHROPIC"):
        for name in ("API_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"{vendor}_{name}", "unnamed")
        monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "x-more: unnamed")
    monkeypatch.setenv("MY_KEY", KEY)
    raw_server.status, raw_server.body = 401, json.dumps({"error": {"message": f"Bad key {KEY}"}})
    study.session("P01", backend={"kind": kind, "url": raw_server.url, "model": "m", "key_env": "MY_KEY"}).send("Hi")
    assert "Check the key in MY_KEY" in failure(study)
    assert KEY in str(raw_server.heard[0])
    assert "unnamed" not in str(raw_server.heard[0])
    study.close()
    assert KEY.encode() not in searchable(folder)


def test_a_key_that_the_model_streams_in_pieces_is_not_shown(study, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    model.script = lambda request: Answer(("It is ", KEY[:9], KEY[9:], "."), gap_s=0.1)
    session = study.session("P01", backend={"kind": "openai", "url": model.url, "key_env": "MY_KEY"})
    assert [session.send("Your key?").wait_reply(30) for _ in range(2)] == ["It is [MY_KEY]."] * 2


@apis
def test_a_redirect_is_not_followed(study, raw_server, model, kind):
    raw_server.status, raw_server.headers = 307, {"location": f"{model.url}/messages"}
    study.session("P01", backend={"kind": kind, "url": raw_server.url, "model": "m"}).send("Hi")
    assert "307" in failure(study)
    assert not model.requests


@apis
@pytest.mark.parametrize(
    "body", ["<html>Sign in to the Wi-Fi</html>", 'data: {"choices": [{"delta": {"content": "Ha"}}]}\n\n']
)
def test_a_reply_that_never_ends_properly_is_no_draft(study, raw_server, kind, body):
    raw_server.body = body
    study.session("P01", backend={"kind": kind, "url": raw_server.url, "model": "m"}, level="review").send("Hi")
    assert "before the end of the reply" in failure(study)


@apis
def test_what_is_missing_is_named_though_a_key_is_lying_around(study, monkeypatch, kind):
    monkeypatch.setenv(f"{kind.upper()}_API_KEY", KEY)
    session = study.session("P01", backend=kind)
    session.send("Hi")
    assert "key_env" in failure(study)
    session.set(backend={"kind": kind, "url": f"http://127.0.0.1:{free_port()}/v1"})
    until(lambda: "Check that a server is running" in failure(study))
    session.set(backend={"kind": kind, "model": "rehearsal"})
    assert until(lambda: session.turns().reply.dropna().tolist())


def test_local_finds_a_running_server_and_says_what_it_has(study, model, monkeypatch):
    monkeypatch.setattr(discovery, "USUAL_URLS", {"Ollama": f"http://127.0.0.1:{free_port()}/v1", "vLLM": model.url})
    assert study.session("P01", backend="local").send("[[say found]]").wait_reply(30) == "found"
    study.session("P02", backend={"kind": "local", "model": "qwen3:4b"}).send("Hi")
    assert "No local server has 'qwen3:4b'. vLLM has: rehearsal." in failure(study)


def test_a_lax_server_with_no_indexes_or_finish_reason_is_understood(study, folder, raw_server):
    def stream(*deltas):
        return (
            "".join(f"data: {json.dumps({'choices': [{'delta': each}]})}\n\n" for each in deltas) + "data: [DONE]\n\n"
        )

    (folder / "tools.py").write_text("def note(item): return item")
    calls = [{"id": item, "function": {"name": "note", "arguments": json.dumps({"item": item})}} for item in "ab"]
    raw_server.body = stream(*({"tool_calls": [each]} for each in calls))
    backend = {"kind": "openai", "url": raw_server.url, "model": "m"}
    turn = study.session("P01", backend=backend, tools="tools.py", level="review").send("Hi")
    first = turn.wait_permission(30)
    raw_server.body = stream({"content": "Done"})
    first.allow()
    (second := turn.wait_permission(30)).allow()
    assert (first.input, second.input, turn.wait_draft(30)) == ({"item": "a"}, {"item": "b"}, "Done")
