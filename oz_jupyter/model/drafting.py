"""What happens next in a session without anybody asking, and what a backend's results come to."""

from oz_jupyter.model import delivery, requests, schema, suggestions
from oz_jupyter.model import events as e
from oz_jupyter.model.events import Fact, Failure
from oz_jupyter.model.interface import Cue
from oz_jupyter.model.parts import ContextPart, Parts, data_of, extras_of, parts_of, text_of
from oz_jupyter.model.settings import EVERY_POST, POSTS, Post
from oz_jupyter.model.state import SessionState, TurnState, Work

_MISFIT = "The reply's data must fit the JSON Schema, but "
_CUES = {"error": "A cell of theirs has just failed", "idle": "They have done nothing for a while"}
# What a participant is told of a tool. Never its name, which could give the harness away.
_STEPS = {
    "Reading": ("read_notebook", "read", "ls", "glob", "grep", "find"),
    "Writing code": ("edit_cell", "insert_cell", "write", "edit", "apply_patch"),
    "Running code": ("run_cell", "bash", "shell", "exec_command"),
}


def next_step(session: SessionState) -> list[Fact]:
    """Applied after every change, until it gives nothing."""
    if session.keyboard and not session.agents[session.keyboard].terminal:
        return [Fact(e.KeyboardReleased(post=session.keyboard))]
    return (
        requests.lapsed(session)
        or suggestions.release(session)
        or (_check(session, session.work) if session.work else _begin(session))
    )


def finished(session: SessionState, work: Work, text: str) -> list[Fact]:
    if session.work is not work:
        return []
    parts, problem = read_draft(session, work, text)
    if not problem and not text.strip() and not parts and not extras_of(work.turn.shown):
        return failed(session, work, "The model's reply was empty. Try again, or answer by hand.")
    number, turn = work.attempt.number, work.turn
    ready = Fact(
        e.DraftReady(attempt=number, parts=parts, written=text if text != text_of(parts) and text.strip() else None),
        turn.number,
        "backend",
    )
    if problem is None:
        return [ready]
    if any((each.note or "").startswith(_MISFIT) for each in turn.attempts):
        return failed(
            session, work, f"The draft does not fit reply_schema: {problem}. Try again, or answer by hand.", text
        )
    return [ready, Fact(e.DraftRejected(attempt=number, note=f"{_MISFIT}{problem}."), turn.number)]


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
    settings, number = session.settings, len(session.turns) + 1
    opened = e.TurnOpened(
        level=settings.level,
        backend=settings.backend.name,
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
    if session.work is not work:
        return []
    body = e.DraftFailed(attempt=work.attempt.number, cause=cause, reason=reason, text=text)
    return [Fact(body, work.turn.number, "backend")]


def recover(session: SessionState) -> list[Fact]:
    """Account for what went with the engine's last run."""
    facts = [Fact(e.AgentStopped(post=post)) for post in EVERY_POST if session.agents[post].status != "none"]
    facts += [fact for number in session.pending for fact in requests.close(session, number, "call ended")]
    lost = "Oz stopped before the call returned, so it may or may not have had its effect."
    running = [call for call, tool in session.calls.items() if tool.status == "running"]
    facts += [Fact(e.ToolFinished(attempt=None, call=call, outcome="error", output=lost)) for call in running]
    if work := session.work:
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
    settings, attempt = session.settings, work.attempt
    if work.turn.status != "open":
        return [Fact(e.DraftCancelled(attempt=attempt.number, cause="turn closed"), work.turn.number)]
    if settings.acting_level == "manual" or attempt.definition != settings.at(attempt.post):
        return [Fact(e.DraftCancelled(attempt=attempt.number, cause="settings changed"), work.turn.number)]
    # A tool's result would go to the model in one more call. A draft that needs none is paid for, so it may finish.
    if _barred(session, attempt.post) and any(tool.status == "running" for tool in attempt.tools.values()):
        return [_spent(session, work.turn, attempt.number)]
    running = [tool.name.lower() for tool in attempt.tools.values() if tool.status == "running"]
    if running and running[-1] not in ("show_progress", "offer_choices", "show_image"):
        step = next((words for words, tools in _STEPS.items() if running[-1] in tools), "Looking into it")
        return [] if step in work.turn.steps else delivery.notify(session, work.turn, step, None, None)
    return []


def _begin(session: SessionState) -> list[Fact]:
    if session.settings.acting_level == "manual":
        return []
    for turn in session.open_turns.values():
        if ready := turn.attempt("ready"):
            # Later turns wait, so that their drafts follow from what the participant is really told.
            return delivery.release(session, turn, ready)
        post = _next_post(session, turn)
        if post is None:
            continue  # It is with the operator, and there may be none: one failure must not end the session.
        backend, number = session.settings.at(post), len(turn.attempts) + 1
        started = e.DraftStarted(attempt=number, backend=backend.name, rehearsal=backend.rehearsal, post=post)
        return [Fact(started, turn.number), *([_spent(session, turn, number)] if _barred(session, post) else [])]
    return []


def _next_post(session: SessionState, turn: TurnState) -> Post | None:
    """The backend, then the fallback, once each since the operator last asked for another draft."""
    settings = session.settings
    since = max((attempt.number for attempt in turn.attempts if attempt.status == "rejected"), default=0)
    failures = [attempt for attempt in turn.attempts[since:] if attempt.status == "failed"]
    for post in POSTS:
        failure = next((each for each in reversed(failures) if each.post == post), None)
        if failure is None or failure.definition != settings.at(post):
            return None if settings.at(post).kind == "human" else post
        if failure.failure == "budget" and not _barred(session, post):
            return post
        if failure.failure == "interrupted":
            break
    return None


def _barred(session: SessionState, post: Post) -> bool:
    return session.over_budget and not (post == "fallback" and session.settings.fallback.free)


def _spent(session: SessionState, turn: TurnState, attempt: int) -> Fact:
    reason = (
        f"This session has used {session.tokens:,} tokens, and its token_budget is {session.settings.token_budget:,}. "
        "Answer by hand, or raise it with session.set(token_budget=...)."
    )
    return Fact(e.DraftFailed(attempt=attempt, cause="budget", reason=reason), turn.number)
