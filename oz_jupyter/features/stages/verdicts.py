"""How a reviewer is told to give its verdict, and how that is read."""

import re

from pydantic import JsonValue

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.parts import data_of, parts_of
from oz_jupyter.core.rules.drafts import once_more
from oz_jupyter.core.settings.reply_schema import split_json
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.stages.events import ReviewReady, VerdictGiven

REVIEW_INSTRUCTION = (
    "You review another writer's reply before it is sent, and nothing that you write reaches the person. Each message "
    "comes with that reply as `draft_to_review`. Say briefly what must change, if anything. Then end with one line "
    "that is exactly `VERDICT: APPROVE` or `VERDICT: REVISE`."
)
_LINE = re.compile(r"[\s>*_`#-]*verdict[\s*_`]*:[\s*_`]*(approve|revise)d?[\s*_`.!]*", re.IGNORECASE)


def read_verdict(review: str, data: JsonValue = None) -> tuple[bool, str] | None:
    """Return whether a review approves, and its notes.

    None unless its data, its first line or its last says so, and nothing in it says otherwise.
    """
    words, data = (review, data) if data else split_json(review)
    fields = data if isinstance(data, dict) else {}
    stated = {str(fields.get("verdict")).lower()} & {"approve", "revise"}
    lines = review.strip().split("\n")
    said = {at: found[1].lower() for at, line in enumerate(lines) if (found := _LINE.fullmatch(line))}
    if len(verdicts := {*stated, *said.values()}) != 1 or not (stated or said.keys() & {0, len(lines) - 1}):
        return None
    rest = words if stated else "\n".join(line for at, line in enumerate(lines) if at not in said)
    return "approve" in verdicts, str(fields.get("notes") or rest).strip()


_NO_VERDICT = "End your review with a line that is exactly `VERDICT: APPROVE` or `VERDICT: REVISE`."


def judged(session: SessionState, work: Work, text: str, *, passed: bool, notes: str) -> list[PendingEvent]:
    """Return the events for a review or check that has reached a verdict."""
    attempt, draft = work.attempt, work.turn.pipeline and work.turn.pipeline.carry
    if not session.doing(work) or not draft:
        return []
    verdict = VerdictGiven(stage=attempt.stage, draft=draft.number, passed=passed, attempt=attempt.number, notes=notes)
    ready = ReviewReady(attempt=attempt.number, parts=parts_of(text))
    return [PendingEvent(body, work.turn.number, "backend") for body in (ready, verdict)]


def reviewed(session: SessionState, work: Work, text: str) -> list[PendingEvent]:
    """Return the events for a reviewer's text."""
    if verdict := read_verdict(text, data_of(tuple(work.attempt.extras.values()))):
        return judged(session, work, text, passed=verdict[0], notes=verdict[1])
    ready = PendingEvent(ReviewReady(attempt=work.attempt.number, parts=parts_of(text)), work.turn.number, "backend")
    return once_more(session, work, ready, _NO_VERDICT, "The reviewer gave no verdict that can be read.", text)
