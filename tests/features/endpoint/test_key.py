"""What a key opens, when it is refused, and what is left of it and of its requests."""

import json
from types import SimpleNamespace

import pytest

import oz_jupyter as oz
from oz_jupyter.core.links import mask_links
from oz_jupyter.features.endpoint.frames import sentences
from oz_jupyter.features.endpoint.intake import START_AFRESH
from oz_jupyter.server.endpoint import route
from tests.designs import write
from tests.features.endpoint.products import PATHS, PRODUCTS, Chat, OpenRequest, body_of, post, said_in
from tests.features.endpoint.terminals import Terminal
from tests.processes import fetch, until
from tests.wire import Wire

DESIGN = """
[assistant]
backend = "rehearsal"
[conditions.first]
[conditions.second]
[forms.use]
items.useful = "It was useful."
[design]
within = ["first", "second"]
consent = "Do you agree?"
after_block = ["use"]
"""
HELLO = body_of("[[say Hi.]]")


def files_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_key_opens_its_own_sessions_endpoint_and_nothing_else(study):
    one, other = (study.session(name, backend="rehearsal") for name in ("P01", "P02"))
    endpoint, (page, _, token) = one.endpoint(), one.link().partition("#")
    assert endpoint.url.endswith("/v1") and endpoint.key == one.endpoint().key != other.endpoint().key
    assert said_in(post(endpoint, HELLO)) == "Hi."
    assert study.turns().session.tolist() == ["P01"]
    assert post(endpoint, HELLO, key=token).status_code == 401
    with Wire(f"ws{page.removeprefix('http')}socket", seat=endpoint.key) as wire:
        assert wire.first["type"] == "denied"
    assert fetch(f"{endpoint.url}/models")[0] == 401
    listed = json.loads(fetch(f"{endpoint.url}/models", Authorization=f"Bearer {endpoint.key}")[1])
    assert [model["id"] for model in listed["data"]] == ["assistant"]


def test_revoking_a_key_cuts_its_stream_off_and_the_next_key_works(study):
    session = study.session("P01")
    request = OpenRequest(old := session.endpoint(), body_of("Hello", stream=True)).until("assistant")
    old.revoke()
    assert "authentication_error" in request.rest()
    assert post(old, HELLO).status_code == 401
    retry = OpenRequest(session.endpoint(), body_of("Hello", stream=True)).until("assistant")
    session.reply("Back.")
    assert "Back." in retry.rest()


def test_outside_a_block_a_key_is_refused_in_the_same_words_and_nothing_is_logged(study, folder):
    write(folder, {"study.toml": DESIGN})
    session, refusals = study.session("P01"), set()
    endpoint = session.endpoint()

    def logged():
        return study.events().kind.str.match("product|turn").sum()

    def refused():
        before = logged()
        for api in PATHS:
            response = post(endpoint, body_of("Too early or late", api=api, stream=True), api)
            refusals.add((response.status_code, response.json()["error"]["message"]))
        assert logged() == before

    refused()
    session.proceed()
    assert said_in(post(endpoint, HELLO)) == "Hi."
    session.direct("pause")
    refused()
    session.direct("resume")
    session.proceed()
    refused()
    session.proceed({"useful": 3})
    assert said_in(post(endpoint, HELLO)) == "Hi."
    assert study.turns().block.tolist() == [1, 2]
    session.end()
    refused()
    session.withdraw()
    refused()
    assert refusals == {(403, "The assistant is not available just now.")}


@pytest.mark.parametrize("api", PRODUCTS)
def test_a_pause_loses_no_result_and_the_next_block_takes_no_old_conversation(study, folder, api):
    write(folder, {"study.toml": DESIGN.replace('"rehearsal"', '"human"')})
    (session := study.session("P01")).proceed()
    product = PRODUCTS[api](session.endpoint()).say("Check Oslo")
    (turn := session.wait_turn(30)).call_tool("weather", {"city": "Oslo"})
    product.hear()
    session.direct("pause")
    product.give("Rain")
    assert turn.wait_results(30) == ["Rain"]
    session.direct("resume")
    session.reply("It rains.")
    product.hear()
    session.proceed(), session.proceed({})
    assert product.say("And Bergen?").hear() == (START_AFRESH, [])
    product.history.clear()
    for text in ("And Bergen?", "Still?"):
        product.say(text), session.wait_turn(30), session.reply("It rains.")
        assert product.hear()[0] == "It rains."
    assert study.turns().block.tolist() == [1, 2, 2]


@pytest.mark.full
@pytest.mark.parametrize("compacted", [False, True])
@pytest.mark.parametrize("client", ["claude", "codex", "pi"])
def test_a_real_client_must_start_afresh_in_the_next_block(study, folder, harnesses, tmp_path, client, compacted):
    write(folder, {"study.toml": '[conditions.a]\n[conditions.b]\n[design]\nwithin = ["a", "b"]'})
    session = study.session("P01")
    with Terminal(client, session.endpoint(), tmp_path) as terminal:
        terminal.ready()
        # pi compacts only what is older than its last 20,000 tokens.
        for number, reply in enumerate(["A fine name.", "Cats sleep a lot. " * 6000], 1):
            terminal.say(f"My cat is called Pixel {number}")
            session.wait_turn(60)
            session.reply(f"{reply} End {number}.")
            terminal.shows(f"End {number}.")
        if compacted:
            terminal.say("/compact")
            until(lambda: "ompacted" in terminal.screen(), 60)
        session.proceed()
        terminal.say("What is its name?")
        terminal.shows("This conversation is over")
        assert len(study.turns()) == 2


def test_a_shareable_export_has_nothing_that_a_products_tools_read_or_wrote(study, model, tmp_path):
    session = study.session("P01", backend={"kind": "openai", "url": model.url}, level="review")
    product = Chat(session.endpoint()).say("Check it")
    (turn := session.wait_turn(30)).wait_draft(30)
    turn.call_tool("weather", {"city": "Secretville"})
    product.hear()
    session.set(level="manual")  # The model's next draft would quote the result, and drafts are exported.
    product.give("A secret result")
    turn.wait_results(30)
    session.reply("Cold.")
    product.hear()

    def exported(name, **options):
        return b"".join(file.read_bytes() for file in study.export(tmp_path / name, "all", **options).iterdir())

    whole, shared = exported("whole"), exported("shared", shareable=True)
    assert b"Secretville" in whole and b"A secret result" in whole
    assert b"weather" in shared and b"Secretville" not in shared and b"A secret result" not in shared


def test_a_withdrawal_ends_an_open_request_and_erases_every_request(study, folder):
    session = study.session("P01")
    product = Chat(session.endpoint())
    product.history.append({"role": "system", "content": "The contents of secret-plan.txt"})
    product.say("Check Oslo")
    (turn := session.wait_turn(30)).call_tool("weather", {"city": "Secretville"})
    product.hear()
    product.give("A secret result")
    turn.wait_results(30)
    assert b"secret-plan" in files_in(folder)
    assert any("product" in copy for copy in session.withdraw())
    with pytest.raises(Exception, match="not available just now"):
        product.hear()
    assert b"ecret" not in files_in(folder)
    with pytest.raises(oz.OzError, match="no longer stored"):
        turn.request()
    study.close()
    assert "ecret" not in oz.read(folder).tool_calls(include="withdrawn").to_csv()


def test_a_key_is_masked_in_a_notebook_and_never_stored_in_the_study(study, folder):
    session = study.session("P01", backend="rehearsal")
    endpoint = session.endpoint()
    shown = repr([endpoint, endpoint.url, endpoint.key]) + mask_links(f"KEY={endpoint.key}")
    assert endpoint.key not in shown and endpoint.url not in shown and endpoint.key in str(endpoint)
    body = body_of(f"My env has {endpoint.key}", system=f"And {session.link()}")
    assert post(endpoint, body, user_agent=endpoint.key).status_code == 200
    assert not any(secret.encode() in files_in(folder) for secret in (endpoint.key, session.link().partition("#")[2]))


def test_no_export_has_the_requests(study, tmp_path):
    body = body_of("[[say Hi.]]")
    body["messages"].insert(0, {"role": "system", "content": "A private file"})
    post(study.session("P01", backend="rehearsal").endpoint(), body)
    study.export(tmp_path / "events.jsonl", "events", shareable=True)
    exported = (tmp_path / "events.jsonl").read_text()
    assert "product.requested" in exported and "A private file" not in exported


def test_a_bad_request_is_refused_in_words_and_opens_no_turn(study, monkeypatch):
    monkeypatch.setattr(route, "LARGEST_REQUEST", 2**20)
    endpoint = study.session("P01", backend="rehearsal").endpoint()
    for api, body, status, words in [
        ("chat", b"{not json", 400, "not valid JSON"),
        ("chat", b'{"messages": [], "top_p": NaN}', 400, "not valid JSON"),
        ("chat", b"[" * 100_000, 400, "not valid JSON"),
        ("chat", [], 400, "The body: Input should be a valid dictionary."),
        ("chat", {"messages": []}, 400, "no message"),
        ("messages", {"messages": "Hello"}, 400, "messages: Input should be a valid list."),
        ("responses", {"input": "Hello", "previous_response_id": "resp_1"}, 400, "whole conversation"),
        ("chat", body_of("a" * 200_001), 400, "200,000 characters"),
        ("chat", body_of("a" * 2**21), 413, "1 MB"),
        ("/embeddings", HELLO, 404, "nothing at this address"),
    ]:
        response = post(endpoint, body, api)
        assert (response.status_code, words in response.json()["error"]["message"]) == (status, True), response.text
    assert study.turns().empty
    assert post(endpoint, body_of("Half a character: \ud83d")).status_code == 200
    assert study.turns().prompt.tolist() == ["Half a character: \ufffd"]


def test_the_statement_and_the_method_section_tell_of_the_product(study):
    session = study.session("P01", backend="rehearsal")
    assert "own product" not in study.statement()
    post(session.endpoint(), HELLO, user_agent="their-editor/1.2 (Linux)")
    session.end()
    assert "such as whole files" in study.statement()
    assert "1 message was typed in an unmodified product (their-editor/1.2)" in "".join(
        sentences(SimpleNamespace(turns=study.turns()))
    )


def test_the_statement_and_the_method_draft_say_who_sees_the_requests_and_where_the_wait_went(study, model, tmp_path):
    session = study.session("P01", backend={"kind": "openai", "url": model.url}, level="review")
    product = Chat(session.endpoint()).say('[[tool weather {"city": "Oslo"}]]')
    (turn := session.wait_turn(30)).wait_draft(30)
    turn.approve("In my own words.")
    product.hear()
    session.set(level="auto")
    product.give("3 degrees").hear()
    session.end()
    assert study.turns()[["decision", "operator"]].values.tolist() == [["edited", "owner"]]
    statement = study.statement()
    assert "any files that it has read, goes to the model server" in statement
    assert "see the chat, and every request" in statement and "change files or run commands" in statement
    study.report(tmp_path / "report.html")
    [method] = [path.read_text() for path in tmp_path.glob("*.md")]
    assert "could see the chat, and every request" in method and "s with the product running its tools" in method
    assert "No person sent a reply" not in method
