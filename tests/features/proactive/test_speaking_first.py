"""Rules on which the assistant speaks first."""

from oz_jupyter.core.events.turns import TurnOpened
from oz_jupyter.log.store import WriteError
from oz_jupyter.log.writer import Writer
from tests.processes import until


def test_a_cancelled_run_is_no_cue_but_an_exception_of_that_name_is(start, study):
    session, panel, _ = start(context="cell", speak_first=[{"on": "error", "say": "Shall I look?", "gap_s": 0}])
    panel.report("fail", cell="load", error="Cancelled: an earlier cell failed", cancelled=True)
    panel.report("fail", cell="sort", error="Cancelled: by trio")
    until(lambda: len(session.turns()))
    events = study.events()
    assert events.query("kind == 'turn.opened'").seq.item() > events.query("kind == 'cell.failed'").seq.max()
    assert not any("cancelled" in data for data in events.query("kind == 'cell.failed'").data)


def test_a_rule_opens_a_turn_that_stays_backstage_until_it_is_approved(start, logged):
    rules = [{"on": "error", "say": "Shall I look at that?", "gap_s": 0}]
    session, panel, operator = start(context="cell", speak_first=rules)
    panel.catch_up()
    before = [frame for frame in panel.frames if frame["type"] == "chat"]
    panel.report("fail", cell="sort", error="KeyError", output="trace")
    until(lambda: logged("draft.ready"))
    operator.ask("stop", turn=1)
    panel.report("fail", cell="sort", error="KeyError", output="trace")
    until(lambda: logged("draft.ready")[1:])
    panel.catch_up()
    assert [frame for frame in panel.frames if frame["type"] == "chat"] == before
    operator.ask("approve", turn=2)
    assert panel.transcript() == [("assistant", "Shall I look at that?")]

    panel.report("fail", cell="sort", error="KeyError", output="trace")
    until(lambda: logged("draft.ready")[2:])
    panel.say("Help")
    session.reply("Here")
    turns = session.turns()
    assert turns.status.tolist() == ["stopped", "answered", "stopped", "answered"]
    assert (turns.cue.iloc[1], turns.source.iloc[1], turns.reply.iloc[3]) == ("error", "rule", "Here")


def test_on_idling_the_backend_is_asked_once_with_what_it_may_see(start, logged):
    def backend(text, note, notebook):
        return f"{text!r} {note} {[cell['id'] for cell in notebook['cells']]}"

    session, _, _ = start(backend=backend, context="cell")
    session.set(speak_first={"on": "idle", "after_s": 0.05, "ask": "Give a hint."})
    text = until(lambda: logged("turn.answered"))[0]["text"]
    assert text.startswith("'' They sent no message.")
    assert text.endswith("Give a hint. ['sort']")


def test_a_rule_still_speaks_after_a_write_has_failed(start, monkeypatch):
    append, failures = Writer.append, [WriteError("The disk is full.")]

    async def fail_once(writer, entry):
        if failures and any(isinstance(event.body, TurnOpened) for event in entry.events):
            raise failures.pop()
        return await append(writer, entry)

    monkeypatch.setattr(Writer, "append", fail_once)
    session, _, _ = start(
        backend="rehearsal", level="auto", speak_first={"on": "idle", "after_s": 0.1, "say": "Stuck?"}
    )
    assert until(lambda: session.turns().reply.dropna().tolist()) == ["Stuck?"] and not failures
