"""What real model services do that the rehearsal model does not."""

import subprocess
import sys

import pytest

from tests.backends.kinds import vendors
from tests.backends.kinds.test_api import failure

GEMINI = "https://generativelanguage.googleapis.com/v1beta/openai"
clients = pytest.mark.parametrize("kind", ["openai", "pi"])


@pytest.fixture
def shop(harnesses, study, folder):
    """Starts a session that has the tool `price`."""
    (folder / "tools.py").write_text("def price(item: str): return len(item)")

    def shop(level="auto", **backend):
        allowed = {"allow": ["price"]}
        backend = {"key_env": "MY_KEY", **backend}
        return study.session("P01", backend=backend, tools="tools.py", permissions=allowed, level=level)

    return shop


@clients
def test_gemini_gets_the_signature_of_its_call_back(shop, vendor, kind):
    server = vendor(vendors.gemini)
    reply = shop(kind=kind, url=server.url, model="gemini-3-flash-preview").send("Prices?").wait_reply(60)
    assert reply == "They cost 4 and 5"
    assert "c2lnbmVk" in str(server.heard[-1].body)


def test_gemini_takes_the_calls_of_a_rejected_draft_and_its_reasoning_is_counted(shop, vendor):
    vendor(vendors.gemini, everywhere=True)
    session = shop("review", kind="openai", url=GEMINI, model="gemini-3-flash-preview")
    turn = session.send("Prices?")
    turn.wait_draft(30)
    row = session.turns().iloc[0]
    assert (row.input_tokens, row.output_tokens, row.reasoning_tokens) == (200, 100, 80)
    turn.reject("Again")
    assert turn.wait_draft(30) == "They cost 4 and 5"


@clients
@pytest.mark.usually("openai")
def test_geminis_error_reaches_the_operator_in_its_words(shop, study, vendor, kind):
    shop(kind=kind, url=vendor(vendors.gemini).url, model="gemini-3-flash-preview").send("I am abroad")
    assert "User location is not supported" in failure(study)


def test_pi_speaks_googles_own_api_at_googles_address(shop, vendor):
    server = vendor(vendors.gemini_native, everywhere=True)
    session = shop(kind="pi", url=GEMINI, model="gemini-3-flash-preview")
    assert session.send("Hi").wait_reply(60) == "Hello"
    assert server.heard[-1].headers["x-goog-api-key"] == "sk-test-0123456789"
    assert session.turns().cost_usd[0] > 0


@pytest.mark.parametrize(
    "backend",
    [
        {"kind": "openai", "model": "gpt-5.6"},
        {"kind": "openai", "model": "gpt-5.6", "url": "https://gateway.invalid/v1"},
        {"kind": "openai", "model": "our-deployment", "url": "https://gateway.invalid/v1"},
        {"kind": "pi", "model": "gpt-5.6", "url": "https://api.openai.com/v1"},
        {"kind": "pi", "model": "gpt-5.6", "url": "https://gateway.invalid/v1"},
    ],
    ids=lambda backend: " ".join(backend.values()),
)
@pytest.mark.usually("api.openai", "our-deployment")
def test_a_model_that_refuses_tools_on_chat_completions_gets_them_by_responses(shop, vendor, backend):
    server = vendor(vendors.openai, everywhere=True)
    assert shop(**backend).send("A lamp?").wait_reply(60) == "4 euros"
    assert server.heard[-1].body["store"] is False


def test_options_keep_their_meaning_at_openai_and_the_method_names_one_that_was_not_sent(study, vendor, tmp_path):
    server = vendor(vendors.openai, everywhere=True)
    options = {"temperature": 0, "max_tokens": 500, "reasoning_effort": "low", "user": "lab"}
    backend = {"kind": "openai", "model": "gpt-6.1-terra", "key_env": "MY_KEY"}
    assert study.session("P01", backend={**backend, "options": options}).send("Hi").wait_reply(30) == "Hello"
    sent = server.heard[-1].body
    assert (sent["max_output_tokens"], sent["reasoning"]["effort"], sent["user"]) == (500, "low", "lab")
    assert "temperature = 0 (not sent" in study.report(tmp_path / "r.html").method.read_text()
    seeded = study.session("P02", backend={**backend, "options": {"seed": 1}})
    assert (seeded.send("Hi").wait_reply(30), server.heard[-1].body["seed"]) == ("By chat", 1)


@clients
@pytest.mark.parametrize("url", ["https://api.mistral.ai/v1", "https://gateway.invalid/v1"])
@pytest.mark.usually("mistral.ai")
def test_mistrals_list_of_parts_gives_the_text_and_not_the_thinking(shop, vendor, kind, url):
    vendor(vendors.mistral, everywhere=True)
    assert shop(kind=kind, url=url, model="magistral-medium-latest").send("Hi").wait_reply(60) == "Hello"


@clients
def test_deepseek_gets_its_reasoning_back_and_the_participant_none_of_it(shop, vendor, kind):
    vendor(vendors.deepseek, everywhere=True)
    session = shop(kind=kind, url="https://api.deepseek.com/v1", model="deepseek-v4-pro")
    assert session.send("A lamp?").wait_reply(60) == "4 euros"


@clients
@pytest.mark.parametrize("reason", ["error", "content_filter: RECITATION", "model_length", "some_new_reason"])
@pytest.mark.usually("openai", "model_length")
def test_a_reply_that_ends_for_any_other_reason_than_being_done_is_no_draft(harnesses, study, vendor, kind, reason):
    server = vendor(lambda path, body: vendors.chunks({"content": "Half a sen"}, reason=reason))
    session = study.session("P01", backend={"kind": kind, "url": server.url, "model": "m"}, level="review")
    session.send("Hi")
    assert reason in failure(study)


@pytest.mark.parametrize(("after", "calls"), [(0, 2), (3, 2), (6, 1)])
def test_an_overload_inside_a_200_is_tried_again_unless_words_have_come(study, vendor, after, calls):
    answers = [vendors.anthropic_events("m", overloaded_after=after), vendors.anthropic_events("m")]
    server = vendor(lambda path, body: answers.pop(0))
    turn = study.session("P01", backend={"kind": "anthropic", "url": server.url, "model": "m"}).send("Hi")
    assert turn.wait_reply(30) == "Hello" if calls == 2 else "Overloaded" in failure(study)
    assert len(server.heard) == calls


@pytest.mark.parametrize("kind", ["openai", "pi"])
def test_a_remote_model_is_called_through_the_proxy(harnesses, study, vendor, monkeypatch, kind):
    proxy = vendor(lambda path, body: body and vendors.chunks({"content": "Hello"}))
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    session = study.session("P01", backend={"kind": kind, "url": "http://model.invalid/v1", "model": "m"})
    assert session.send("Hi").wait_reply(60) == "Hello"
    assert proxy.heard[-1].target == "http://model.invalid/v1/chat/completions"

    near = vendor(lambda path, body: body and vendors.chunks({"content": "Near"}))
    heard = len(proxy.heard)
    session = study.session("P02", backend={"kind": kind, "url": near.url, "model": "m"})
    assert (session.send("Hi").wait_reply(60), len(proxy.heard)) == ("Near", heard)


def test_no_model_library_is_imported_before_a_backend_needs_it():
    heavy = {"pydantic_ai", "genai_prices", "openai", "anthropic", "chardet"}
    program = "import sys, oz_jupyter, oz_jupyter.server.host, oz_jupyter.client.study; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert not heavy & set(loaded.split())
