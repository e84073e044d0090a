"""What happens next in a session without anybody asking, and what a backend's results come to."""

from typing import Literal

from oz_jupyter.model import events as e
from oz_jupyter.model.events import Fact, Failure
from oz_jupyter.model.events.course import ParticipantLeft
from oz_jupyter.model.parts import ContextPart, Parts, data_of, extras_of, parts_of, text_of
from oz_jupyter.model.rules import delivery, flow, requests, suggestions
from oz_jupyter.model.rules.attempts import barred, next_post, spent, start
from oz_jupyter.model.rules.leaks import find_leak, relative
from oz_jupyter.model.rules.verdicts import read_verdict
from oz_jupyter.model.settings import reply_schema as schema
from oz_jupyter.model.settings.automation import OTHER
from oz_jupyter.model.settings.interface import Cue
from oz_jupyter.model.state.session import SessionState, Work
from oz_jupyter.model.state.turn import TurnState

_MISFIT = "The reply's data must fit the JSON Schema, but "
_NO_VERDICT = "End your review with a line that is exactly `VERDICT: APPROVE` or `VERDICT: REVISE`."
_CUES = {"error": "A cell of theirs has just failed", "idle": "They have done nothing for a while"}
# What a participant is told of a tool. Never its name, which could give the harness away.
_STEPS = {
    "Reading": ("read_notebook", "read", "ls", "glob", "grep", "find"),
    "Writing code": ("edit_cell", "insert_cell", "write", "edit", "notebookedit", "apply_patch"),
    "Running code": ("run_cell", "bash", "shell", "exec_command"),
}


def next_step(session: SessionState) -> list[Fact]:
    """Applied after every change, until it gives nothing."""
    if session.keyboard and not session.agents[session.keyboard].terminal:
        return [Fact(e.KeyboardReleased(post=session.keyboard))]
    return (
        requests.lapsed(session)
        or suggestions.release(session)
        or next((facts for work in session.works.values() if (facts := _check(session, work))), [])
        or _begin(session)
    )


def finished(session: SessionState, work: Work, text: str) -> list[Fact]:
    if not session.doing(work):
        return []
    if work.attempt.role == "review":
        return _reviewed(session, work, text)
    parts, problem = read_draft(session, work, relative(session, text))
    if not problem and not text.strip() and not parts and not extras_of(work.turn.shown):
        return failed(session, work, "The model's reply was empty. Try again, or answer by hand.")
    number, turn = work.attempt.number, work.turn
    ready = Fact(
        e.DraftReady(attempt=number, parts=parts, written=text if text != text_of(parts) and text.strip() else None),
        turn.number,
        "backend",
    )
    if problem is None:
        leak = find_leak(session, parts, turn.model)
        return [ready, Fact(e.DraftFlagged(attempt=number, reason=leak), turn.number)] if leak else [ready]
    return _once_more(
        session, work, ready, f"{_MISFIT}{problem}.", f"The draft does not fit reply_schema: {problem}.", text
    )


def judged(session: SessionState, work: Work, text: str, *, passed: bool, notes: str) -> list[Fact]:
    attempt, draft = work.attempt, work.turn.flow and work.turn.flow.carry
    if not session.doing(work) or not draft:
        return []
    verdict = e.VerdictGiven(
        stage=attempt.stage, draft=draft.number, passed=passed, attempt=attempt.number, notes=notes
    )
    return [
        Fact(body, work.turn.number, "backend")
        for body in (e.ReviewReady(attempt=attempt.number, parts=parts_of(text)), verdict)
    ]


def _reviewed(session: SessionState, work: Work, text: str) -> list[Fact]:
    if verdict := read_verdict(text, data_of(tuple(work.attempt.extras.values()))):
        return judged(session, work, text, passed=verdict[0], notes=verdict[1])
    ready = Fact(e.ReviewReady(attempt=work.attempt.number, parts=parts_of(text)), work.turn.number, "backend")
    return _once_more(session, work, ready, _NO_VERDICT, "The reviewer gave no verdict that can be read.", text)


def _once_more(session: SessionState, work: Work, ready: Fact, note: str, reason: str, text: str) -> list[Fact]:
    """A writer that breaks the format is told so once in a turn."""
    tried = (each for each in work.turn.attempts if each.post == work.attempt.post)
    if any((each.note or "").startswith((_MISFIT, _NO_VERDICT)) for each in tried):
        return failed(session, work, f"{reason} Try again, or answer by hand.", text)
    return [ready, Fact(e.DraftRejected(attempt=work.attempt.number, note=note), work.turn.number)]


def read_draft(session: SessionState, work: Work, text: str) -> tuple[Parts, str | None]:
    """Its parts, and how they fail `reply_schema`."""
    extras, shape = tuple(work.attempt.extras.values()), session.settings.reply_schema
    parts = (*parts_of(text if text.strip() else ""), *extras)
    if shape is None:
        return parts, None
    shaped = parts if data_of(extras) is not None else (*parts_of(*schema.find(shape, text)), *extras)
    problem = "it has no JSON block" if (data := data_of(shaped)) is None else schema.misfit(shape, data)
    return parts if problem else shaped, problem


def cued(session: SessionState, cue: Cue, shared: ContextPart | None) -> list[Fact]:
    """Opens a turn on a rule, unless one is open. Fixed words are its draft, and so pass the level like any other."""
    if session.status != "open" or session.open_turns or cue not in session.settings.speak_first:
        return []
    if not session.course.working or session.course.paused_at:
        return []
    settings, number = session.settings, session.last_turn + 1
    opened = e.TurnOpened(
        level=settings.level,
        backend=settings.at(session.first_post(OTHER)).name,
        task=settings.task,
        cue=cue.on,
        instruction=f"They sent no message. {_CUES[cue.on]}, so speak first. {cue.ask or 'Offer help, briefly.'}",
        shared=(shared,) if shared else (),
    )
    bodies: list[e.Body] = [opened]
    if cue.say:
        bodies.append(e.DraftStarted(attempt=1, backend="rule", rehearsal=False))
        bodies.append(e.DraftReady(attempt=1, parts=parts_of(cue.say)))
    return [Fact(body, number) for body in bodies]


def failed(session: SessionState, work: Work, reason: str, text: str = "", cause: Failure = "error") -> list[Fact]:
    if not session.doing(work):
        return []
    body = e.DraftFailed(attempt=work.attempt.number, cause=cause, reason=reason, text=text)
    return [Fact(body, work.turn.number, "backend")]


def recover(session: SessionState) -> list[Fact]:
    """Account for what went with the engine's last run."""
    facts = [Fact(e.AgentStopped(post=post)) for post, agent in session.agents.items() if agent.status != "none"]
    facts += [fact for number in session.pending for fact in requests.close(session, number, "call ended")]
    lost = "Oz stopped before the call returned, so it may or may not have had its effect."
    running = [call for call, tool in session.calls.items() if tool.status == "running"]
    facts += [Fact(e.ToolFinished(attempt=None, call=call, outcome="error", output=lost)) for call in running]
    facts += [Fact(ParticipantLeft())] if session.course.present and session.status == "open" else []
    facts += [Fact(e.ClocksRestarted())] if any(session.level_of(turn) == "veto" for turn in session.waiting) else []
    for work in session.works.values():
        waiting = [(each.asked.name, each.asked.input) for each in session.pending.values()]
        unrun = [
            call
            for call, tool in work.attempt.tools.items()
            if tool.status == "running" and (tool.name, tool.input) in waiting
        ]
        facts += [
            Fact(e.ToolFinished(attempt=work.attempt.number, call=call, outcome="denied"), work.turn.number)
            for call in unrun
        ]
        facts.append(Fact(e.DraftCancelled(attempt=work.attempt.number, cause="restart"), work.turn.number))
    return facts


def _check(session: SessionState, work: Work) -> list[Fact]:
    turn, attempt, level = work.turn, work.attempt, session.level_of(work.turn)

    def cancel(cause: Literal["turn closed", "settings changed", "overtaken"]) -> list[Fact]:
        return [Fact(e.DraftCancelled(attempt=attempt.number, cause=cause), turn.number)]

    if turn not in session.waiting and not (
        turn in session.unshadowed and level == "shadow" and session.status == "open"
    ):
        return cancel("turn closed")
    if attempt.number <= max(turn.asked_again, turn.flow.entered if turn.flow else 0) or (turn.flow and turn.flow.held):
        return cancel("overtaken")
    staged = session.staged(turn)
    in_place = (
        (turn.flow and turn.flow.stages == session.settings.stages)
        if staged
        else attempt.post in (session.first_post(turn.kind), "fallback")
    )
    if level == "manual" or not in_place or attempt.definition != session.settings.at(attempt.post):
        return cancel("settings changed")
    running = [tool.name.lower() for tool in attempt.tools.values() if tool.status == "running"]
    # A tool's result would go to the model in one more call. A draft that needs none is paid for, so it may finish.
    if running and barred(session, attempt.post):
        return [spent(session, turn, attempt.number)]
    if running and running[-1] not in ("show_progress", "offer_choices", "show_image"):
        step = next((words for words, tools in _STEPS.items() if running[-1] in tools), "Looking into it")
        return [] if step in turn.steps else delivery.notify(session, turn, step, None, None)
    return []


def _begin(session: SessionState) -> list[Fact]:
    """Backends take one turn at a time. Later turns wait, so that their drafts follow from what was really said."""
    if work := session.work:
        return flow.advance(session, work.turn) if work.turn.flow and session.staged(work.turn) else []
    if session.status != "open":
        return []
    for turn in session.unshadowed:
        owed = session.level_of(turn) == "shadow" and all(each.status == "cancelled" for each in turn.attempts)
        if owed and (facts := _first_try(session, turn)):
            return facts
    for turn in session.open_turns.values():
        level = session.level_of(turn)
        if turn.outgoing or turn.covered:
            return []
        if level == "manual":
            continue
        if turn.flow and not session.staged(turn):
            return [Fact(e.StagesLeft(), turn.number)]
        ready = turn.attempt("ready")
        if (turn.flow or session.unjudged(turn)) and (facts := flow.advance(session, turn)):
            return facts
        if ready:
            return delivery.release(session, turn, ready, "automatic") if level == "auto" and turn.releasable else []
        if turn.flow and turn.flow.held:
            return []
        if not turn.flow and (facts := _first_try(session, turn)):
            return facts
        # It is with the operator, and there may be none: one failure must not end the session.
    return []


def _first_try(session: SessionState, turn: TurnState) -> list[Fact]:
    posts = [session.first_post(turn.kind), *([] if session.level_of(turn) == "shadow" else ["fallback"])]
    post = next_post(session, turn.attempts[turn.asked_again :], posts)
    return start(session, turn, post) if post else []
