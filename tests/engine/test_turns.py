from concurrent.futures import ThreadPoolExecutor

import pytest

import oz_jupyter as oz
from tests.processes import until
from tests.wire import Wire


def logged(study, kind):
    events = study.events()
    return list(events.loc[events.kind == kind, "data"])


def showing(session):
    return until(lambda: session.turns().reply.dropna().tolist())[-1]


def test_a_reviewed_turn_becomes_a_row(study):
    session = study.session("P01", backend="rehearsal", level="review")
    turn = session.send("[[say A draft.]]")
    assert turn.wait_draft(30) == "A draft."
    turn.approve("An edit.")
    assert turn.wait_reply(30) == "An edit."
    row = study.turns().iloc[0]
    assert (row.prompt, row.draft, row.reply) == ("[[say A draft.]]", "A draft.", "An edit.")
    assert (row.level, row.source, row.decision, row.operator) == ("review", "rehearsal", "edited", "owner")
    assert row.model == "rehearsal" and row.rehearsal and row.output_tokens > 0
    assert row.latency_s == pytest.approx((row.answered_at - row.asked_at).total_seconds())


def test_queued_messages_are_answered_in_order_with_no_crosstalk(study):
    def converse(name):
        session = study.session(name, backend="rehearsal")
        turns = [session.send(f"[[say {name} {n}]]") for n in range(10)]
        return [turn.wait_reply(30) for turn in turns]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(converse, "ABCD")) == [[f"{name} {n}" for n in range(10)] for name in "ABCD"]
    assert study.turns().groupby("session").answered_at.is_monotonic_increasing.all()


def test_the_operator_answers_one_by_one_at_once_or_unprompted(study):
    session = study.session("P01")
    turns = [session.send(text) for text in "abc"]
    session.reply("first")
    session.reply("the rest", merge=True)
    session.reply("and another thing")
    assert [turn.wait_reply(30) for turn in turns] == ["first", "the rest", "the rest"]
    frame = study.turns()
    assert frame.status.tolist() == ["answered", "merged", "answered", "answered"]
    assert frame.prompt.isna().tolist() == [False, False, False, True]
    assert frame.latency_s.isna().tolist() == [False, True, False, True]


def test_a_rejected_draft_is_never_returned_or_approved(study):
    turn = study.session("P01", backend="rehearsal", level="review").send("hello")
    first = turn.wait_draft(30)
    turn.reject("Shorter.")
    until(lambda: len(logged(study, "draft.ready")) == 2)
    with pytest.raises(oz.OzError, match="outdated"):
        turn.approve()
    second = turn.wait_draft(30)
    turn.approve()
    assert turn.wait_reply(30) == second != first


def test_streamed_text_is_logged_and_a_takeover_continues_it(study):
    session = study.session("P01", backend="rehearsal")
    turn = session.send("[[slow 500]]")
    showing(session)
    session.reply("Let me stop there.")
    streamed = "".join(each["text"] for each in logged(study, "reply.streamed"))
    assert turn.wait_reply(30) == f"{streamed}\n\nLet me stop there."
    assert session.send("[[say next]]").wait_reply(30) == "next"


def test_raising_the_level_mid_draft_starts_the_stream(study):
    session = study.session("P01", backend="rehearsal", level="review")
    with Wire.of(session.link("operator")) as operator:
        session.send("[[slow 500]]")
        operator.until(lambda frame: frame["type"] == "drafting")
    assert session.turns().reply.isna().all()
    session.set(level="auto")
    assert showing(session).startswith("line 1")


def test_a_waiting_turn_goes_to_a_backend_that_is_switched_in(study):
    session = study.session("P01")
    turn = session.send("[[say hello]]")
    session.set(backend="rehearsal", level="auto")
    assert turn.wait_reply(30) == "hello"
    assert study.turns()[["level", "backend", "source"]].to_numpy().tolist() == [["manual", "human", "rehearsal"]]


def test_stop_keeps_what_was_shown_and_frees_the_agent(study):
    session = study.session("P01", backend="rehearsal")
    turn = session.send("[[slow 500]]")
    shown = showing(session)
    turn.stop()
    with pytest.raises(oz.OzError, match="stopped"):
        turn.wait_reply(30)
    assert session.send("[[say next]]").wait_reply(30) == "next"
    assert session.turns().reply[0].startswith(shown)
    assert session.turns().source[0] == "rehearsal"


@pytest.mark.parametrize(
    ("settings", "message", "reason"),
    [
        ({"backend": "rehearsal"}, "[[fail 500]]", "status 500"),
        ({"backend": "rehearsal", "deadline_s": 0.2}, "[[hang]]", "within 0.2 s"),
        ({"backend": "pi"}, "hello", "oz install pi"),
    ],
)
def test_a_failure_goes_to_the_operator_while_the_participant_sees_work(study, settings, message, reason):
    session = study.session("P01", **settings)
    with Wire.of(session.link()) as participant, Wire.of(session.link("operator")) as operator:
        turn = session.send(message)
        frame = operator.until(lambda frame: frame.get("sessions") and frame["sessions"][0]["need"] == "rescue")
        assert reason in frame["turns"][0]["attempts"][-1]["reason"]
        assert participant.transcript() == [("you", message)]
        assert [each["working"] for each in participant.frames if each["type"] == "chat"] == [False, True]
    with pytest.raises(TimeoutError, match=reason):
        turn.wait_reply(0)
    session.reply("By hand.")
    assert turn.wait_reply(30) == "By hand."


def test_a_deadline_can_be_changed_mid_turn(study):
    session = study.session("P01", backend="rehearsal")
    session.send("[[slow 500]]")
    showing(session)
    session.set(deadline_s=0.01)
    assert "within 0.01 s" in until(lambda: logged(study, "draft.failed"))[0]["reason"]


def test_tool_calls_are_logged(study):
    study.session("P01", backend="rehearsal").send('[[tool read {"path": "a.txt"}]]').wait_reply(30)
    [call], [result] = logged(study, "tool.called"), logged(study, "tool.finished")
    assert (call["name"], call["input"], result["call"]) == ("read", {"path": "a.txt"}, call["call"])


def test_an_agent_starts_when_its_participant_arrives_and_not_before(study):
    session = study.session("P01", backend="rehearsal")
    link = session.link()
    assert logged(study, "agent.starting") == []
    with Wire.of(link):
        until(lambda: logged(study, "agent.ready"))
    session.end()
    assert len(logged(study, "agent.stopped")) == 1


def test_a_new_persona_holds_from_the_next_turn(study):
    session = study.session("P01", backend="rehearsal", level="review")
    turn = session.send("[[slow 3]]")
    until(lambda: logged(study, "agent.ready"))
    session.set(persona="You are the green, scary wizard of oz.")
    assert turn.wait_draft(30) == "line 1\nline 2\nline 3"
    turn.approve()
    assert "oz" in session.send("hello").wait_draft(30).lower()
    assert logged(study, "draft.cancelled") == []


def test_reset_clears_the_panel_and_keeps_the_log(study):
    session = study.session("P01")
    with Wire.of(session.link()) as participant:
        session.send("before")
        session.reset()
        session.send("after")
        assert participant.transcript() == [("you", "after")]
    assert study.turns()[["turn", "status"]].to_numpy().tolist() == [[1, "unanswered"], [2, "open"]]


def test_an_ended_session_takes_no_more_messages(study):
    session = study.session("P01")
    turn = session.send("hello")
    session.end()
    session.end()
    with pytest.raises(oz.OzError, match="unanswered"):
        turn.wait_reply(30)
    with pytest.raises(oz.OzError, match="has ended"):
        session.send("anybody?")
    assert logged(study, "session.ended") == [{"status": "completed"}]
