"""What happens next in a session without anybody asking, and what a backend's results come to."""

from oz_jupyter.model import delivery, requests
from oz_jupyter.model import events as e
from oz_jupyter.model.events import Fact, Failure
from oz_jupyter.model.parts import parts_of
from oz_jupyter.model.settings import POSTS, Post
from oz_jupyter.model.state import SessionState, TurnState, Work


def next_step(session: SessionState) -> list[Fact]:
    """Applied after every change, until it gives nothing."""
    if session.keyboard and not session.agents[session.keyboard].terminal:
        return [Fact(e.KeyboardReleased(post=session.keyboard))]
    return requests.lapsed(session) or (_check(session, session.work) if session.work else _begin(session))


def finished(session: SessionState, work: Work, text: str) -> list[Fact]:
    if not text.strip():
        return failed(session, work, "The model's reply was empty. Try again, or answer by hand.")
    if session.work is not work:
        return []
    return [Fact(e.DraftReady(attempt=work.attempt.number, parts=parts_of(text)), work.turn.number, "backend")]


def failed(session: SessionState, work: Work, reason: str, text: str = "", cause: Failure = "error") -> list[Fact]:
    if session.work is not work:
        return []
    body = e.DraftFailed(attempt=work.attempt.number, cause=cause, reason=reason, text=text)
    return [Fact(body, work.turn.number, "backend")]


def recover(session: SessionState) -> list[Fact]:
    """Account for what went with the engine's last run."""
    facts = [Fact(e.AgentStopped(post=post)) for post in POSTS if session.agents[post].status != "none"]
    facts += [fact for number in session.pending for fact in requests.close(session, number, "call ended")]
    lost = "Oz stopped before the call returned, so it may or may not have had its effect."
    running = [call for call, tool in session.calls.items() if tool.status == "running"]
    facts += [Fact(e.ToolFinished(attempt=None, call=call, outcome="error", output=lost)) for call in running]
    if work := session.work:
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
