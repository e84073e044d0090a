"""Ollama drops what does not fit its small default context, and passes some models on to its cloud."""

import pytest

from oz_jupyter.backends.local import discovery
from tests.backends.kinds.test_api import failure
from tests.backends.kinds.vendors import Ollama
from tests.designs import write

QWEN = {"qwen3:4b": {}}
REMOTE = {"remote_host": "https://ollama.com:443"}
CLOUD = {"gpt-oss:120b-cloud": REMOTE, "glm-4.6:cloud": REMOTE, "renamed:latest": REMOTE}


def words(first, count):
    return " ".join([first, *["word"] * count])


@pytest.mark.parametrize("kind", ["local", "openai", "pi"])
@pytest.mark.full
def test_a_conversation_past_the_default_context_reaches_the_model_whole(harnesses, study, vendor, kind):
    backend = {"kind": kind, "url": vendor(Ollama(QWEN)).url, "model": "qwen3:4b"}
    session = study.session("P01", backend=backend)
    replies = [session.send(words(first, 3000)).wait_reply(60) for first in ("One", "Two", "Three")]
    assert len(set(replies)) == 1
    assert session.turns().input_tokens.iloc[-1] > 9000
    assert set(session.turns().model) == {"qwen3:4b"}


@pytest.mark.parametrize(
    ("kind", "models", "limits"),
    [
        ("local", QWEN, {"longest": 4096}),
        ("local", QWEN, {"read_only": True}),
        ("local", {"qwen3:4b": {"num_ctx": 4096}}, {}),
        ("pi", QWEN, {"read_only": True}),
    ],
)
@pytest.mark.full
def test_a_conversation_for_which_there_is_no_room_fails_with_the_cure(harnesses, study, vendor, kind, models, limits):
    backend = {"kind": kind, "url": vendor(Ollama(models, **limits)).url, "model": "qwen3:4b"}
    session = study.session("P01", backend=backend)
    session.send(words("One", 3000 if kind == "local" else 10)).wait_reply(60)
    session.send(words("Two", 3000 if kind == "local" else 6000))  # pi would sum up a shorter one.
    assert "4,096 tokens" in (reason := failure(study))
    assert "OLLAMA_CONTEXT_LENGTH" in reason


def test_a_server_that_has_room_is_left_as_it_is(study, vendor):
    ollama = Ollama(QWEN, default=40960)
    session = study.session("P01", backend={"kind": "local", "url": vendor(ollama).url})
    assert session.send(words("One", 9000)).wait_reply(30) == "One"
    assert list(ollama.models) == ["qwen3:4b"]


@pytest.mark.parametrize(
    "backend", [{"kind": "local"}, *({"kind": kind, "url": 1} for kind in ("local", "openai", "pi", "codex"))]
)
def test_oz_never_picks_a_cloud_model(harnesses, study, vendor, monkeypatch, backend):
    ollama = Ollama(CLOUD)
    server = vendor(ollama)
    monkeypatch.setattr(discovery, "USUAL_URLS", {"Ollama": server.url})
    backend = {**backend, "url": server.url} if "url" in backend else backend
    study.session("P01", backend=backend).send("Hi")
    assert "cloud model" in failure(study)
    if backend["kind"] != "codex":  # The stand-in has no Responses API.
        ollama.models |= QWEN
        study.session("P02", backend=backend).send("Hi").wait_reply(60)
    assert not [each for each in server.heard if each.body and each.body.get("model") in CLOUD]


def test_a_cloud_model_under_another_name_is_refused(study, vendor):
    server = vendor(Ollama(CLOUD))
    study.session("P01", backend={"kind": "local", "url": server.url, "model": "renamed:latest"}).send("Hi")
    assert "ollama.com" in failure(study)
    assert "/v1/chat/completions" not in [each.path for each in server.heard]


@pytest.mark.parametrize(
    "backend",
    [
        'kind = "local", model = "gpt-oss:120b-cloud"',
        'kind = "pi", url = "local", model = "glm-4.6:cloud"',
        'kind = "openai", url = "http://127.0.0.1:11434/v1", model = "glm-4.6:cloud"',
    ],
)
def test_the_ethics_statement_says_where_a_cloud_model_runs(study, folder, backend):
    write(folder, {"study.toml": f"[assistant]\nbackend = {{{backend}}}"})
    statement = str(study.statement())
    assert ("ollama.com" in statement, "Nothing is sent" in statement) == (True, False)
