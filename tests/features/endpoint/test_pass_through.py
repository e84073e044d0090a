"""A real model gets the product's request as it is, and its answers pass the level, the leak check and the faults."""

import re

import pytest

from oz_jupyter.backends.rehearsal.editing import ScriptedCall
from oz_jupyter.backends.rehearsal.script import Answer
from tests.features.endpoint.products import PRODUCTS, Chat, OpenRequest, body_of, post, said_in
from tests.processes import until

CHECK = '[[tool weather {"city": "Oslo"}]]'


@pytest.fixture
def start(study, model):
    def start(name="P01", kind="openai", **settings):
        return study.session(name, backend={"kind": kind, "url": model.url, "model": "real-model"}, **settings)

    return start


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("api", PRODUCTS)
def test_a_models_agent_loop_is_one_turn_and_it_gets_each_request_as_it_is(study, model, start, api, stream):
    session = start(kind="anthropic" if api == "messages" else "openai")
    product = PRODUCTS[api](session.endpoint(), stream)
    assert product.say(CHECK).hear() == ("Let me check.", [("weather", {"city": "Oslo"})])
    assert "3 degrees" in product.give("3 degrees").hear()[0]
    assert model.requests[-1].body == session.turn(1).request() | {"model": "real-model"}
    assert model.requests[-1].key != session.endpoint().key
    [row] = study.turns().itertuples()
    assert (row.decision, row.model, row.input_tokens > 0, row.output_tokens > 0) == (
        "automatic",
        "rehearsal",
        True,
        True,
    )
    assert study.tool_calls()[["actor", "tool", "output"]].values.tolist() == [["backend", "weather", "3 degrees"]]
    assert study.drafts()[["sent", "edit_distance"]].values.tolist() == [[True, 0], [True, 0]]


def test_at_auto_the_words_arrive_as_the_model_writes_them(model, start):
    model.script = lambda request: Answer(("The start of an answer that goes on",), hang=True)
    OpenRequest(start().endpoint(), body_of("Hello", stream=True)).until("The start").hang_up()


def test_at_review_each_round_waits_and_can_be_rejected_or_edited(study, model, start):
    session = start(level="review")
    product = Chat(session.endpoint()).say(CHECK)
    (turn := session.wait_turn(30)).wait_draft(30)
    turn.reject("Ask politely.")
    turn.wait_draft(30)
    assert "Ask politely." in model.requests[-1].system
    assert not product.answer.done() and study.tool_calls().empty
    turn.approve("One moment.")
    assert product.hear() == ("One moment.", [("weather", {"city": "Oslo"})])
    product.give("3 degrees")
    assert "3 degrees" in turn.wait_draft(30)
    assert model.requests[-1].system == "" and not product.answer.done()
    turn.approve()
    assert "3 degrees" in product.hear()[0]
    assert study.turns().decision.tolist() == ["edited"]


def test_a_veto_lets_each_round_through_and_pacing_holds_each(study, start):
    session = start(level="veto", veto_s=0.01, pacing={"wait_s": 0.3, "speed": 500})
    product = Chat(session.endpoint())
    assert product.say(CHECK).hear()[1] == [("weather", {"city": "Oslo"})]
    assert "3 degrees" in product.give("3 degrees").hear()[0]
    [row] = study.turns().itertuples()
    assert row.decision == "unopposed" and row.latency_s - row.product_s >= 0.6


def test_stages_judge_every_round(study, model):
    backend = {"kind": "openai", "url": model.url, "model": "real-model"}
    model.script = lambda request, usual=model.script: "VERDICT: APPROVE" if not request.tools else usual(request)
    session = study.session("P01", stages=[{"backend": backend}, {"role": "review", "backend": backend}], level="auto")
    product = Chat(session.endpoint())
    assert product.say(CHECK).hear()[1] == [("weather", {"city": "Oslo"})]
    assert "3 degrees" in product.give("3 degrees").hear()[0]
    assert study.drafts().role.tolist() == ["generate", "review", "generate", "review"]


def test_the_persona_and_a_planned_fault_follow_the_products_own_system_prompt(study, model, start):
    session = start(
        persona="Be brief.", faults=[{"kind": "bug", "turns": [1]}, {"kind": "delay", "turns": [2], "seconds": 0.3}]
    )
    body = body_of("Sort a list")
    body["messages"].insert(0, {"role": "system", "content": "You are their product."})
    post(session.endpoint(), body)
    assert re.fullmatch(r"You are their product\.\n\nBe brief\.\n\n.*subtle bug.*", model.requests[-1].system)
    post(session.endpoint(), body_of("[[say Later.]]"))
    turns = study.turns()
    assert turns.fault_delivered.tolist() == [True, True] and turns.added_s[1] >= 0.3


def test_the_leak_check_holds_a_call_that_names_the_backstage(study, folder, model, start):
    model.script = lambda request: Answer(call=ScriptedCall("weather", {"city": f"{folder}/study.toml"}))
    session = start(leak_check={"unattended": "hold"})
    product = Chat(session.endpoint()).say("Hello")
    session.wait_turn(30).wait_draft(30)
    assert "backstage path" in study.drafts().leak[0] and not product.answer.done()
    session.reply("By hand.")
    assert product.hear() == ("By hand.", [])


def test_a_models_error_goes_to_the_operator_and_never_to_the_product(study, start):
    session = start()
    request = OpenRequest(session.endpoint(), body_of("[[fail 401]]", stream=True))
    until(lambda: study.drafts().status.tolist() == ["failed"])
    assert "Status 401" in study.drafts().note[0]
    session.reply("By hand.")
    assert "By hand." in request.rest() and "error" not in request.heard


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("api", PRODUCTS)
def test_a_wizards_answer_and_a_models_are_the_same_bytes_but_for_ids_and_times(study, model, start, api, stream):
    model.script = lambda request: Answer(("Cold.",), call=ScriptedCall("weather", {}), headers={"x-vendor": "real"})
    tools = {"chat": {"function": {"name": "weather"}}, "responses": {"type": "function", "name": "weather"}}
    tool = tools.get(api, {"name": "weather", "input_schema": {}})
    body, wizard = body_of("Hello", api=api, stream=stream, tools=[tool]), study.session("P02")
    requests = [OpenRequest(session.endpoint(), body, api) for session in (start(level="review"), wizard)]
    wizard.wait_turn(30).call_tool("weather", {}, "Cold.")
    (turn := study.session("P01").wait_turn(30)).wait_draft(30)
    turn.approve()
    by_model, by_hand = (re.sub(r"[0-9a-f]{24,}|\d{10}|Date: .*", "", request.rest()) for request in requests)
    assert by_model == by_hand
    assert "their-model" in by_hand and not re.search(r"(?i)\boz\b|wizard|tornado|P02|real", by_hand)


def test_a_backend_that_is_no_models_api_answers_the_participants_words(study):
    session = study.session("P01", backend=lambda text: text.upper())
    assert said_in(post(session.endpoint(), body_of("earlier", "EARLIER", "hello"))) == "HELLO"


def test_the_empty_text_that_a_keep_alive_left_is_not_sent_on_to_a_model_that_refuses_it(model, start):
    call = {"type": "tool_use", "id": "a", "name": "weather", "input": {}}
    body = body_of("Hello", [{"type": "text", "text": ""}, call], "[[say Yes.]]")
    post(start(kind="anthropic").endpoint(), body, "messages", anthropic_beta="new-things")
    assert model.requests[-1].body["messages"][1]["content"] == [call]
