"""The real llama-server with a real, tiny model. It takes no script, so the suite's cases are put to it here."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import oz_jupyter as oz
from oz_jupyter.backends.local import discovery
from oz_jupyter.conformance.cases import MESSAGES
from oz_jupyter.engine.agents.thought_memory import ThoughtMemory
from tests.backends.kinds.agents import alive, kill, processes, tmux_of
from tests.backends.kinds.small_model import GGUF, LLAMA
from tests.processes import until

pytestmark = [pytest.mark.full, pytest.mark.timeout(600)]
LOCAL = {"kind": "local", "model": str(GGUF), "options": {"temperature": 0, "max_tokens": 24}}
QUESTION = "What is the capital of France?"


@pytest.fixture(autouse=True)
def llama(monkeypatch):
    assert GGUF.exists(), "Run: python -m tests.backends.kinds.small_model"
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{LLAMA / 'bin'}")
    monkeypatch.setenv("LLAMA_ARG_THREADS", "1")  # Its threads spin, which starves the other tests on two cores.
    monkeypatch.setattr(discovery, "USUAL_URLS", {})


def failures(study):
    return study.events().query("kind == 'draft.failed'").data.tolist()


def test_sessions_share_one_server_which_ends_with_the_last(study, folder):
    one, two = study.session("P01", backend=LOCAL), study.session("P02", backend=LOCAL)
    turns = [each.send(QUESTION) for each in (one, two)]
    assert all("Paris" in turn.wait_reply(120) for turn in turns)
    assert len(tmux_of(folder).sessions()) == 1
    row = one.turns().iloc[0]
    assert (row.model, row.output_tokens > 0) == (GGUF.stem, True)
    server = processes(folder)
    one.end()
    two.set(
        backend=LOCAL | {"options": {"max_tokens": 2, "ignore_eos": True, "logit_bias": [[198, -100], [216, -100]]}}
    )
    for message in MESSAGES[:-3]:
        two.reset()
        turn = two.send(message)
        until(lambda turn=turn: "answered" in repr(turn) or failures(study), 120)
    blank = ("empty", "token limit")  # Two tokens may both be white space.
    assert [each["reason"] for each in failures(study) if not any(word in each["reason"] for word in blank)] == []
    server += processes(folder)
    two.end()
    until(lambda: not alive(server))


def test_stop_error_stall_and_crash_each_leave_the_conversation_whole(study, folder, monkeypatch):
    monkeypatch.setattr(ThoughtMemory, "recall", lambda memory: "plain")  # As after a pilot, so that it streams.
    session = study.session(
        "P01", backend=LOCAL | {"options": {"temperature": 0, "max_tokens": 4000, "ignore_eos": True}}
    )
    turn = session.send("Count to a thousand.")
    until(lambda: session.turns().reply.notna().all(), 120)
    turn.stop()
    session.set(backend=LOCAL)
    session.reset()
    session.send("word " * 39_000)
    assert "too long for this model" in until(lambda: failures(study), 120)[0]["reason"]

    session.reset()
    session.set(level="manual")
    session.send("My cat is called Biscuit.")
    session.reply("Your cat is called Biscuit. I will remember that.")
    session.set(level="auto")
    session.send(QUESTION).wait_reply(120)
    for process in (server := processes(folder)):
        process.suspend()
    session.set(deadline_s=1)
    stalled = session.send("Hello?")
    assert until(lambda: failures(study)[1:])[0]["cause"] == "deadline"
    stalled.stop()
    kill(server)
    until(lambda: "agent.failed" in study.events().kind.tolist())
    session.set(deadline_s=120)
    assert "Biscuit" in session.send("What is my cat called?").wait_reply(120)


def test_one_conversation_goes_through_a_human_three_harnesses_an_api_and_a_local_model(study, harnesses, model):
    session = study.session("P01", level="review")
    session.send("My cat is called Biscuit.")
    session.reply("Your cat is called Biscuit.")
    said = ["My cat is called Biscuit.", "Your cat is called Biscuit."]
    for kind in ("pi", "claude", "codex", "anthropic"):
        model.script = lambda request, kind=kind: f"A draft by {kind}"
        session.set(backend={"kind": kind, "url": model.url})
        turn = session.send(f"Are you {kind}?")
        assert turn.wait_draft(120) == f"A draft by {kind}"
        sent = json.dumps(model.requests[-1].body)
        assert [words for words in said if words not in sent] == []
        assert "A draft by" not in sent
        turn.approve(edit := f"I help with Biscuit, part {len(said) // 2}.")
        said += [f"Are you {kind}?", edit]
    session.set(backend=LOCAL, level="auto")
    assert "Biscuit" in session.send("What is my cat called?").wait_reply(120)
    assert session.turns().source.tolist() == ["human", "pi", "claude", "codex", "anthropic", "local"]


def test_a_harness_uses_the_local_model(study, folder, harnesses, monkeypatch):
    monkeypatch.setenv("LLAMA_ARG_N_PREDICT", "16")
    session = study.session("P01", backend={"kind": "pi", "url": "local", "model": str(GGUF)}, deadline_s=500)
    session.send(QUESTION)
    until(lambda: session.turns().reply.notna().all() or failures(study), 500)
    assert not failures(study)
    running = processes(folder)
    session.end()
    until(lambda: not alive(running))


class Hub(BaseHTTPRequestHandler):
    """As much of the Hugging Face Hub as it takes to offer one repository."""

    def do_HEAD(self):
        if "/tree/" in self.path:
            names = ["README.md"] if "/plain/" in self.path else ["tiny-F16.gguf", "tiny-Q4_K_M.gguf"]
            body = json.dumps([{"type": "file", "path": name, "size": 1, "oid": "0"} for name in names]).encode()
        else:
            body = GGUF.read_bytes()
        self.send_response(200)
        for name, value in {"content-length": len(body), "etag": f'"{"a" * 64}"', "x-repo-commit": "b" * 40}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_GET = do_HEAD

    def log_message(self, *args):
        pass


def test_a_hub_id_is_fetched_once_and_then_starts_offline(folder, serve, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        server = serve(folder)
        study = oz.Study(folder)
        study.session("P00", backend=LOCAL | {"model": "lab/plain"}).send(QUESTION)
        assert "has no GGUF file" in until(lambda: failures(study))[0]["reason"]
        session = study.session("P01", backend=LOCAL | {"model": "lab/tiny-GGUF"})
        assert "Paris" in session.send(QUESTION).wait_reply(120)
        session.end()
        hub.shutdown()
    session = study.session("P02", backend=LOCAL | {"model": "lab/tiny-GGUF"})
    assert "Paris" in session.send(QUESTION).wait_reply(120)
    assert session.turns().model.tolist() == ["tiny-Q4_K_M"]
    running = processes(folder)
    server.kill()
    until(lambda: not alive(running))
    tmux_of(folder).clear()
    study.close()
