"""A product's tool runs code, so an operator who joined by link needs the grant to cause a call."""

import pytest

from tests.features.endpoint.products import Chat, OpenRequest, body_of
from tests.processes import until
from tests.wire import Wire

CALL = {"type": "call", "name": "weather", "input": {"city": "Bergen"}}
CHECK = '[[tool weather {"city": "Oslo"}]]'
GRANT = {"operator_links_run_code": True}


def refused(answer):
    return answer["type"] == "refused" and "operator_links_run_code" in str(answer)


@pytest.mark.parametrize(
    ("command", "fields", "city"),
    [
        ("reply", {"text": "", "extras": [CALL]}, "Bergen"),
        ("approve", {"turn": 1}, "Oslo"),
        ("approve", {"turn": 1, "attempt": 1, "text": "Other words."}, "Oslo"),
        ("approve", {"turn": 1, "extras": [CALL]}, "Bergen"),
    ],
)
def test_a_link_writes_edits_or_approves_a_call_only_with_the_grant(study, model, command, fields, city):
    session = study.session("P01", backend={"kind": "openai", "url": model.url}, level="review")
    product = Chat(session.endpoint()).say(CHECK)
    session.wait_turn(30).wait_draft(30)
    with Wire.of(session.link("operator")) as desk:
        assert refused(desk.ask(command, **fields))
        assert study.tool_calls().empty and not product.answer.done()
        session.set(permissions=GRANT)
        session.turn(1).wait_draft(30)
        assert desk.ask(command, **fields)["type"] == "ack"
    assert product.hear()[1] == [("weather", {"city": city})]


def test_a_link_dictates_no_call_in_a_note_but_can_ask_again_and_send_words(study, model):
    session = study.session("P01", backend={"kind": "openai", "url": model.url}, level="review")
    product = Chat(session.endpoint()).say(CHECK)
    (turn := session.wait_turn(30)).wait_draft(30)
    with Wire.of(session.link("operator")) as desk:
        assert refused(desk.ask("reject", turn=1, note="Look up Bergen."))
        assert desk.ask("reject", turn=1)["type"] == "ack"
        turn.wait_draft(30)
        assert desk.ask("approve", turn=1, extras=[])["type"] == "ack"
        assert product.hear() == ("Let me check.", [])
        with_no_tools = OpenRequest(session.endpoint(), body_of("Hello"))
        session.wait_turn(30).wait_draft(30)
        assert desk.ask("reject", turn=2, note="Shorter.")["type"] == "ack"
        with_no_tools.hang_up()


def test_a_link_passes_no_call_through_a_stage(study, model):
    backend = {"kind": "openai", "url": model.url}
    session = study.session("P01", stages=[{"backend": backend}, {"role": "review", "backend": "human"}], level="auto")
    product = Chat(session.endpoint()).say(CHECK)
    until(lambda: "ready" in study.drafts().status.tolist())
    with Wire.of(session.link("operator")) as desk:
        for action in ("continue", "skip", "edit", "revise"):
            assert refused(desk.ask("steer", turn=1, action=action, text="Look up Bergen."))
    session.reply("By hand.")
    assert product.hear() == ("By hand.", [])


def test_a_link_cannot_lift_the_review_of_calls_once_the_session_has_a_key(study):
    session = study.session("P01", backend="rehearsal", level="review")
    with Wire.of(session.link("operator")) as desk:
        session.endpoint()
        assert refused(desk.ask("switch", level="auto")) and refused(desk.ask("switch", level="veto"))
        assert desk.ask("switch", level="manual")["type"] == "ack"
        session.set(permissions=GRANT)
        assert desk.ask("switch", level="auto")["type"] == "ack"
