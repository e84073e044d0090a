"""What a product asks for itself never reaches the wizard, and its notes are not taken for the participant's words."""

import json

import pytest

from oz_jupyter.features.endpoint.compaction import summary_of
from oz_jupyter.features.endpoint.incoming import read_incoming
from oz_jupyter.features.endpoint.side_calls import side_answer, side_call
from oz_jupyter.model_api.registry import APIS
from oz_jupyter.model_api.words import since_model_spoke, words_in
from tests.features.endpoint.products import Chat, body_of, post, said_in

TITLE = {"type": "json_schema", "schema": {"type": "object", "properties": {"title": {"type": "string"}}}}
BOOK = {"type": "json_schema", "schema": {"type": "object", "properties": {"title": {}, "author": {}}}}
SUMMARISE = "Your task is to create a detailed summary of the conversation so far, in <summary> tags."


def incoming(body, api="chat", **headers):
    return read_incoming(
        APIS[api], json.dumps(body), {name.replace("_", "-"): value for name, value in headers.items()}
    )


def under(system, *texts):
    return body_of(messages=[{"role": "system", "content": system}, *body_of(*texts)["messages"]])


@pytest.mark.parametrize(
    ("request_", "purpose"),
    [
        (incoming(body_of("Hello"), "messages", x_claude_code_request_class="auxiliary"), "other"),
        (incoming(body_of("Hello"), "messages", x_claude_code_request_class="compaction"), "compaction"),
        (incoming(body_of(SUMMARISE), "messages", x_claude_code_request_class="main"), None),
        (incoming(body_of("Hi", "Hello", SUMMARISE), "messages"), "compaction"),
        (incoming(body_of("Hi", "Hello", "[SUGGESTION MODE: What comes next?]"), "messages"), "suggestion"),
        (incoming(body_of("Hello", output_config={"format": TITLE}), "messages"), "title"),
        (incoming(body_of("Name a book", output_config={"format": BOOK}), "messages"), None),
        (
            incoming(
                body_of("<system-reminder>\n[Your previous response had no visible output.]"),
                x_claude_code_request_class="main",
            ),
            "other",
        ),
        (incoming(body_of("Hi", max_tokens=1), "messages"), "check"),
        (incoming({"input": "Hi"}, "responses", x_codex_turn_metadata='{"request_kind": "compaction"}'), "compaction"),
        (incoming({"input": "Hi"}, "responses", x_codex_turn_metadata='{"thread_source": "thread_title"}'), "other"),
        (incoming({"input": "Hi"}, "responses", x_codex_turn_metadata="not JSON"), None),
        (incoming(under("You are a title generator. Output only a title.", "Hello")), "title"),
        (incoming(body_of("Hello", model="background")), "other"),
        (incoming(body_of("Hello"), x_background_task="tags_generation"), "other"),
        (incoming(body_of("Summarize this, and give it a title")), None),
        (incoming(body_of("### Task:\nSort the list")), None),
    ],
)
def test_a_side_call_is_known_by_its_headers_its_model_or_its_wording(request_, purpose):
    assert side_call(request_) == purpose


def test_a_title_is_the_participants_first_words_in_the_shape_that_was_asked_for():
    asked = incoming(body_of("<session>\nFix the login page\n</session>", output_config={"format": TITLE}), "messages")
    assert json.loads(side_answer("title", asked.request, None)) == {"title": "Fix the login page"}


@pytest.mark.parametrize(
    "body",
    [
        body_of([{"type": "text", "text": text} for text in ("<system-reminder>Notes</system-reminder>", "Mine")]),
        body_of(
            [{"type": "text", "text": text} for text in ("Mine\n", "Called the Read tool with the following input")]
        ),
        body_of(messages=[*body_of("Old", "Reply", "Mine")["messages"], {"role": "system", "content": "Last"}]),
        body_of("Mine", "An answer that the product has begun"),
        under(f"You edit files. {'Keep to the format.' * 20}", f"Mine\n\n{'Keep to the format.' * 20}"),
    ],
)
def test_the_participants_words_are_told_from_the_products_notes(body):
    request = incoming(body).request
    assert words_in(request, since_model_spoke(request)) == "Mine"


def test_a_summary_stays_small_and_keeps_the_short_messages_through_a_second_compaction():
    said = [text for number in range(30) for text in (f"Question {number}?", f"Answer {number}. {'Words. ' * 3000}")]
    first = summary_of(incoming(body_of(*said, SUMMARISE)).request)
    second = summary_of(incoming(body_of(f"Earlier: {first}", "Go on.", "One more?", "Yes.", SUMMARISE)).request)
    for summary in (first, second):
        assert all(f"Question {number}?" in summary and f"Answer {number}." in summary for number in range(30))
        assert len(summary) < 25_000 and "Your task" not in summary and summary.count("</summary>") == 1
    assert "One more?" in second


def test_a_compaction_in_the_middle_of_a_loop_leaves_it_one_turn(study):
    session = study.session("P01")
    product = Chat(endpoint := session.endpoint()).say("Check Oslo")
    (turn := session.wait_turn(30)).call_tool("weather", {"city": "Oslo"})
    product.hear()
    history = [*product.history, product.result(product.call_id, "3 degrees"), {"role": "user", "content": SUMMARISE}]
    summary = said_in(post(endpoint, body_of(messages=history)))
    assert "Check Oslo" in summary and "3 degrees" in summary
    product.history.clear()
    product.say(f"This continues an earlier conversation. {summary}")
    assert turn.wait_results(30) == ["3 degrees"]
    session.reply("Cold.")
    assert product.hear() == ("Cold.", [])
    assert study.turns().prompt.tolist() == ["Check Oslo"]


def test_a_message_that_went_into_a_compaction_is_still_the_prompt(study):
    endpoint = study.session("P01", backend="rehearsal").endpoint()
    last = [{"type": "text", "text": text} for text in ("And in Rome?", SUMMARISE)]
    summary = said_in(post(endpoint, body_of("Is it warm in Oslo?", "No.", last)))
    post(endpoint, body_of(f"This continues an earlier conversation. {summary} Carry on."))
    assert study.turns().prompt.tolist() == ["And in Rome?"]


def test_a_sub_agent_and_a_count_of_tokens_open_no_turn(study):
    session = study.session("P01")
    product = Chat(endpoint := session.endpoint()).say("Check Oslo")
    session.wait_turn(30).call_tool("weather", {"city": "Oslo", "prompt": "Find the forecast."})
    product.hear()
    assert "not available" in said_in(post(endpoint, body_of("Find the forecast.")))
    assert post(endpoint, body_of("word " * 400), "/messages/count_tokens").json() == {"input_tokens": 501}
    assert len(study.turns()) == 1
