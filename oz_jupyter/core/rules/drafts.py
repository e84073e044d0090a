"""What a backend's results come to: a draft, another try, or a failure."""

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.drafts import DraftFailed, DraftFlagged, DraftReady, DraftRejected, Failure
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.parts import Parts, data_of, extras_of, parts_of, text_of, without_work
from oz_jupyter.core.rules.holds import objection, rewritten
from oz_jupyter.core.settings.reply_schema import find_data, misfit
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState


def draft_finished(session: SessionState, work: Work, text: str) -> list[PendingEvent]:
    """Return the events for a backend's finished text."""
    if not session.doing(work):
        return []
    if events := first(features_of(session).ask(Feature.finish_attempt, session, work, text)):
        return events
    parts, problem = _read_draft(session, work, rewritten(session, text))
    number, turn = work.attempt.number, work.turn
    if not problem and not text.strip() and not without_work(parts) and not extras_of(turn.reply.shown):
        return draft_failed(session, work, "The model's reply was empty. Try again, or answer by hand.")
    written = text if text != text_of(parts) and text.strip() else None
    ready = PendingEvent(DraftReady(attempt=number, parts=parts, written=written), turn.number, "backend")
    if problem is None:
        reason = objection(session, parts, turn.model)
        return [ready, PendingEvent(DraftFlagged(attempt=number, reason=reason), turn.number)] if reason else [ready]
    note = f"The reply's data must fit the JSON Schema, but {problem}."
    return once_more(session, work, ready, note, f"The draft does not fit reply_schema: {problem}.", text)


def once_more(
    session: SessionState, work: Work, ready: PendingEvent, note: str, reason: str, text: str
) -> list[PendingEvent]:
    """Send back what is in the wrong format, with `note`. The second time in a turn, fail it with `reason`."""
    earlier = (attempt for attempt in work.turn.attempts if attempt.slot == work.attempt.slot)
    if any(attempt.rejected_by == "oz" and not attempt.leak for attempt in earlier):
        return draft_failed(session, work, f"{reason} Try again, or answer by hand.", text)
    return [ready, PendingEvent(DraftRejected(attempt=work.attempt.number, note=note), work.turn.number)]


def draft_failed(
    session: SessionState, work: Work, reason: str, text: str = "", cause: Failure = "error"
) -> list[PendingEvent]:
    """Return the event that fails an attempt, if that is still under way."""
    if not session.doing(work):
        return []
    body = DraftFailed(attempt=work.attempt.number, cause=cause, reason=reason, text=text)
    return [PendingEvent(body, work.turn.number, "backend")]


def _read_draft(session: SessionState, work: Work, text: str) -> tuple[Parts, str | None]:
    """Its parts, and how they fail `reply_schema`."""
    extras, shape = tuple(work.attempt.extras.values()), session.settings.reply_schema
    parts = (*parts_of(text if text.strip() else ""), *extras)
    if shape is None:
        return parts, None
    shaped = parts if data_of(extras) is not None else (*parts_of(*find_data(shape, text)), *extras)
    problem = "it has no JSON block" if (data := data_of(shaped)) is None else misfit(shape, data)
    return parts if problem else shaped, problem
