import json

from tests.wire import Wire


def test_two_tabs_show_one_conversation_and_a_message_sent_from_both_counts_once(study):
    session = study.session("P01", backend="rehearsal")
    with Wire.of(session.link()) as first, Wire.of(session.link()) as second:
        for tab in (first, second):  # A duplicated tab has a copy of what was waiting to be sent.
            tab.socket.send(json.dumps({"type": "send", "id": "same", "text": "[[say one]]"}))
        for tab in (first, second):
            assert tab.until(lambda frame: frame.get("id") == "same")["type"] == "ack"
        session.send("[[say two]]").wait_reply(30)
        assert first.transcript() == second.transcript()
        assert [text for author, text in first.transcript() if author == "assistant"] == ["one", "two"]
    assert len(study.turns()) == 2


def test_two_operators_who_approve_one_draft_send_one_reply(study):
    session = study.session("P01", backend="rehearsal", level="review")
    session.send("[[say one]]").wait_draft(30)
    with Wire.of(session.link("operator")) as first, Wire.of(session.link("operator")) as second:
        for name, tab in (("first", first), ("second", second)):
            tab.socket.send(json.dumps({"type": "approve", "id": name, "turn": 1, "text": name}))
        answers = [tab.until(lambda frame: frame["type"] in ("ack", "refused")) for tab in (first, second)]
    assert sorted(each["type"] for each in answers) == ["ack", "refused"]
    assert study.turns().reply.tolist() == [each["id"] for each in answers if each["type"] == "ack"]
