"""A product's requests become turns: words, rounds of tool calls, retries and closed connections."""

import json

import pytest

import oz_jupyter as oz
from oz_jupyter.features.endpoint import intake
from oz_jupyter.log.reading import LogReader
from oz_jupyter.server.endpoint import route
from tests.features.endpoint.products import PRODUCTS, Chat, Messages, OpenRequest, body_of, post, said_in
from tests.processes import until
from tests.wire import Wire


@pytest.fixture
def session(study):
    return study.session("P01")


def logged(study, kind):
    return int(study.events().kind.eq(kind).sum())


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("api", PRODUCTS)
def test_a_wizards_whole_agent_loop_is_one_turn(study, session, api, stream):
    product = PRODUCTS[api](session.endpoint(), stream).say("Is it warm in Oslo? ☀")
    turn = session.wait_turn(30)
    assert turn.prompt == "Is it warm in Oslo? ☀"
    assert turn.request()["model"] == "their-model"
    turn.call_tool("weather", {"city": "Oslo"}, "Let me look.")
    assert product.hear() == ("Let me look.", [("weather", {"city": "Oslo"})])
    product.give("3 degrees")
    assert turn.wait_results(30) == ["3 degrees"]
    turn.call_tool("weather", {"city": "Bergen"})
    assert product.hear() == ("", [("weather", {"city": "Bergen"})])
    product.give("9 degrees")
    assert session.wait_turn(30).number == 1
    session.reply("No.")
    assert product.hear() == ("No.", [])
    [row] = study.turns().itertuples()
    assert (row.status, row.reply, row.decision, row.product_rounds) == (
        "answered",
        "Let me look.\n\nNo.",
        "written",
        2,
    )
    parts = row.queue_s + row.generation_s + row.permission_s + row.review_s + row.added_s + row.product_s
    assert row.product_s > 0 and parts == pytest.approx(row.latency_s, abs=1e-4)
    assert study.tool_calls()[["turn", "actor", "tool", "input", "output", "outcome"]].values.tolist() == [
        [1, "operator", "weather", {"city": "Oslo"}, "3 degrees", "ok"],
        [1, "operator", "weather", {"city": "Bergen"}, "9 degrees", "ok"],
    ]
    product.say("Thanks")
    assert session.wait_turn(30).prompt == "Thanks"
    session.reply("Welcome.")
    assert product.hear() == ("Welcome.", [])


def test_what_a_product_could_not_be_sent_is_refused(study):
    session = study.session("P01", features=["choices"])
    with pytest.raises(oz.OzError, match="Only a turn that came through"):
        session.send("Typed on the page").call_tool("weather", {"city": "Oslo"})
    session.reply("Yes?")
    product = Chat(session.endpoint()).say("Hello")
    turn = session.wait_turn(30)
    with pytest.raises(oz.OzError, match="weather"):
        turn.call_tool("wether", {"city": "Oslo"})
    with pytest.raises(oz.OzError, match="needs city"):
        turn.call_tool("weather", {})
    with pytest.raises(oz.OzError, match="only text and tool calls"):
        session.reply("Here.", data={"a": 1})
    turn.call_tool("weather", {"city": "Oslo"})
    product.hear()
    with pytest.raises(oz.OzError, match="waits for the results"):
        session.reply("Too early.")
    with pytest.raises(oz.OzError, match="waits for the results"):
        turn.call_tool("weather", {"city": "Oslo"})
    turn.stop()
    with pytest.raises(oz.OzError, match="No message is waiting"):
        session.reply("Unprompted.")
    assert product.give("3 degrees").hear() == ("", [])
    assert len(study.turns()) == 2


def test_new_words_after_a_refused_call_stop_its_turn_and_open_another(study, session):
    product = Messages(session.endpoint()).say("Check Oslo")
    session.wait_turn(30).call_tool("weather", {"city": "Oslo"})
    product.hear()
    product.history.append(product.result(product.call_id, "The user doesn't want to proceed with this tool use."))
    product.say([{"type": "text", "text": text} for text in ("[Request interrupted by user]", "No, Rome")])
    assert session.wait_turn(30).prompt == "No, Rome"
    session.reply("Warm.")
    product.hear()
    assert study.turns().status.tolist() == ["stopped", "answered"]
    assert study.tool_calls().outcome.tolist() == ["denied"]


def test_two_products_on_one_key_keep_their_turns_apart(study, session):
    first = Chat(session.endpoint()).say("First")
    session.wait_turn(30).call_tool("weather", {"city": "Oslo"})
    first.hear()
    second = Messages(session.endpoint()).say("Second")
    assert session.wait_turn(30).number == 2
    first.give("3 degrees")
    session.turn(1).wait_results(30)
    with pytest.raises(oz.OzError, match="a reply of its own"):
        session.reply("Both.", merge=True)
    session.reply("To the first.")
    session.reply("To the second.")
    assert (first.hear()[0], second.hear()[0]) == ("To the first.", "To the second.")


@pytest.mark.parametrize(
    ("api", "empty_event"),
    [("chat", '"delta": {"content": ""}'), ("responses", "event: response.in_progress"), ("messages", '"text": ""}}')],
)
def test_a_waiting_stream_is_kept_alive_with_real_events(session, monkeypatch, api, empty_event):
    monkeypatch.setattr(route, "KEEP_ALIVE_S", 0.02)
    request = OpenRequest(session.endpoint(), body_of("Hello", api=api, stream=True), api).until(empty_event, 4)
    session.reply("At last.")
    assert "At last." in request.rest()


def test_an_answer_that_is_not_streamed_is_kept_alive_with_white_space(session, monkeypatch):
    monkeypatch.setattr(route, "SILENCE_S", 0.02)
    monkeypatch.setattr(route, "KEEP_ALIVE_S", 0.02)
    request = OpenRequest(session.endpoint(), body_of("Hello")).until("1\r\n\n\r\n", 2)
    session.reply("At last.")
    assert '"content": "At last."' in request.rest()


def test_a_retry_joins_the_waiting_turn_and_gets_the_reply_that_was_written_meanwhile(study, session):
    request = OpenRequest(session.endpoint(), body_of("Hello", stream=True, max_tokens=900)).until("assistant")
    request.hang_up()
    until(lambda: logged(study, "product.left"))
    session.reply("Written while it was away.")
    assert study.turns().status.tolist() == ["open"]
    assert said_in(post(session.endpoint(), body_of("Hello", max_tokens=500))) == "Written while it was away."
    assert study.turns().status.tolist() == ["answered"]


def test_a_retry_beside_an_open_connection_joins_too_and_the_same_words_later_are_a_new_turn(study, session):
    both = [OpenRequest(session.endpoint(), body_of("Hello", stream=True)).until("assistant") for _ in range(2)]
    both[0].hang_up()
    session.reply("Once.")
    assert "Once." in both[1].rest()
    again = OpenRequest(session.endpoint(), body_of("Hello"))
    assert session.wait_turn(30).number == 2
    session.reply("Twice.")
    assert "Twice." in again.rest()
    assert not logged(study, "product.left")


def test_a_closed_connection_stops_its_turn_and_a_reply_that_nobody_got_is_not_logged_as_shown(
    study, session, monkeypatch
):
    monkeypatch.setattr(intake, "RETRY_S", 1.0)
    OpenRequest(session.endpoint(), body_of("Hello", stream=True)).until("assistant").hang_up()
    until(lambda: logged(study, "product.left"))
    session.reply("Too late.")
    until(lambda: study.turns().status[0] == "stopped")
    assert study.turns().reply.isna().all()


def test_the_next_message_stops_a_turn_whose_connection_closed_at_once(study, session):
    OpenRequest(session.endpoint(), body_of("Helo", stream=True)).until("assistant").hang_up()
    until(lambda: logged(study, "product.left"))
    request = OpenRequest(session.endpoint(), body_of("Hello", stream=True)).until("assistant")
    assert study.turns().status.tolist() == ["stopped", "open"]
    session.turn(2).stop()
    assert "[DONE]" in request.rest()


@pytest.mark.full
def test_a_turn_outlasts_a_restart_both_while_it_waits_and_while_its_tool_runs(folder, serve):
    server = serve(folder)
    with oz.Study(folder) as study:
        endpoint = study.session("P01").endpoint()
        looping = Chat(endpoint).say("Check Oslo")
        study.session("P01").wait_turn(30).call_tool("weather", {"city": "Oslo"})
        looping.hear()
        waiting = OpenRequest(endpoint, body_of("Hello", stream=True)).until("assistant")
    server.kill()
    waiting.hang_up()
    server.start()
    with oz.Study(folder) as study:
        session, retry = study.session("P01"), OpenRequest(endpoint, body_of("Hello", stream=True)).until("assistant")
        looping.give("3 degrees")
        assert session.turn(1).wait_results(30) == ["3 degrees"]
        session.reply("Cold.")
        session.reply("Hello again.")
        assert looping.hear()[0] == "Cold." and "Hello again." in retry.rest()
        assert study.turns().status.tolist() == ["answered", "answered"]


def test_the_page_and_the_operator_see_the_rounds_and_only_the_backstage_reads_the_request(study, session):
    product = Chat(session.endpoint()).say("Check Oslo")
    session.wait_turn(30).call_tool("weather", {"city": "Oslo"}, "Looking.")
    product.hear()
    study.session("P02")
    with Wire.of(session.link()) as page, Wire.of(study.session("P02").link("operator")) as other:
        assert page.transcript() == [("you", "Check Oslo"), ("assistant", "Looking.")]
        assert {wire.ask("read request", session="P01", turn=1)["type"] for wire in (page, other)} == {"refused"}
    with Wire.of(session.link("operator")) as desk:
        [turn] = desk.first["turns"]
        assert (turn["waiting"], turn["product"]["running"]) == (False, True)
        assert [tool["name"] for tool in desk.ask("read request", session="P01", turn=1)["request"]["tools"]] == [
            "weather"
        ]


def test_a_growing_conversation_is_stored_once(study, folder):
    session, said = study.session("P01", backend="rehearsal"), []
    for number in range(10):
        said += [f"[[say Reply {number}]]"]
        body = body_of(*said)
        body["messages"].insert(0, {"role": "system", "content": "A long and unusual system prompt."})
        said += [said_in(post(session.endpoint(), body))]
        assert session.turn(number + 1).request() == body
    stored = [json.dumps(event.content) for event in LogReader(folder).stored(only=["product.requested"])]
    assert said[-1] == "Reply 9"
    assert ["unusual system prompt" in content for content in stored] == [True] + 9 * [False]
    assert len(stored[-1]) < len(stored[1]) + 20
