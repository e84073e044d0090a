"""What happens next in a session without anybody asking, and what a backend's results come to."""

from oz_jupyter.model import delivery
from oz_jupyter.model.events import AgentStopped, DraftCancelled, DraftFailed, DraftReady, DraftStarted, Fact
from oz_jupyter.model.parts import parts_of
from oz_jupyter.model.state import SessionState, Work


def next_step(session: SessionState) -> list[Fact]:
    """Applied after every change, until it gives nothing."""
    backend, manual = session.settings.backend, session.settings.acting_level == "manual"
    if work := session.work:
        if work.turn.status != "open":
            return [Fact(DraftCancelled(attempt=work.attempt.number, cause="turn closed"), work.turn.number)]
        if manual or work.attempt.definition != backend:
            return [Fact(DraftCancelled(attempt=work.attempt.number, cause="settings changed"), work.turn.number)]
        return []
    if manual:
        return []
    for turn in session.open_turns.values():
        if ready := turn.attempt("ready"):
            # Later turns wait, so that their drafts follow from what the participant is really told.
            return delivery.release(session, turn, ready)
        failed = turn.attempt("failed")
        if failed and failed.definition == backend:
            continue  # It is with the operator, and there may be none: one failure must not end the session.
        started = DraftStarted(attempt=len(turn.attempts) + 1, backend=backend.name, rehearsal=backend.rehearsal)
        return [Fact(started, turn.number)]
    return []


def finished(session: SessionState, work: Work, text: str) -> list[Fact]:
    if not text.strip():
        return failed(session, work, "The model's reply was empty. Try again, or answer by hand.")
    if session.work is not work:
        return []
    return [Fact(DraftReady(attempt=work.attempt.number, parts=parts_of(text)), work.turn.number, "backend")]


def failed(session: SessionState, work: Work, reason: str, text: str = "") -> list[Fact]:
    if session.work is not work:
        return []
    return [Fact(DraftFailed(attempt=work.attempt.number, reason=reason, text=text), work.turn.number, "backend")]


def recover(session: SessionState) -> list[Fact]:
    """Account for the agent and the attempt that went with the engine's last run."""
    facts = [Fact(AgentStopped())] if session.agent.status != "none" else []
    if work := session.work:
        facts.append(Fact(DraftCancelled(attempt=work.attempt.number, cause="restart"), work.turn.number))
    return facts
