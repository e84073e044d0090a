"""The one way out. Nothing else makes an event that shows the participant a reply, or a piece of one."""

import re

from pydantic import JsonValue

from oz_jupyter.model.events import Decision, Fact, ReplyStreamed, TurnAnswered
from oz_jupyter.model.parts import data_of, parts_of, text_of
from oz_jupyter.model.state import Attempt, SessionState, TurnState, Work


def stream(session: SessionState, work: Work, text: str) -> list[Fact]:
    """Show what the level lets through of an unfinished draft, which so far reads `text`."""
    turn, shown = work.turn, text_of(work.turn.shown)
    if session.work is not work or turn.status != "open" or session.settings.acting_level != "auto":
        return []
    if shown and turn.streamed_by is not work.attempt:
        return []  # Whether this draft repeats what an earlier one showed is known only once it is whole.
    # Held back: white space that the finished draft may trim, and half of a character.
    text = text.rstrip(" \t\r\n\ufffd")
    if len(text) <= len(shown) or not text.startswith(shown):
        return []
    return [Fact(ReplyStreamed(attempt=work.attempt.number, text=text[len(shown) :]), turn.number, "backend")]


def release(session: SessionState, turn: TurnState, attempt: Attempt) -> list[Fact]:
    """Send a finished draft that nobody has approved, if the level lets it through."""
    if session.settings.acting_level != "auto":
        return []
    return [_send_draft(turn, attempt, None, "automatic", None)]


def approve(turn: TurnState, attempt: Attempt, text: str | None, operator: str) -> Fact:
    unchanged = text is None or text == text_of(attempt.draft or ())
    return _send_draft(turn, attempt, text, "approved" if unchanged else "edited", operator)


def write(number: int, turn: TurnState | None, text: str, data: JsonValue, operator: str) -> Fact:
    """Send the operator's own words. `turn` is None for an unprompted reply."""
    shown = text_of(turn.shown) if turn else ""
    replacing = bool(shown) or (turn is not None and turn.draft is not None)
    body = TurnAnswered(
        parts=parts_of(_continued(shown, text, by_hand=True), data),
        decision="replaced" if replacing else "written",
        source="human",
        operator=operator,
    )
    return Fact(body, number, "operator")


def _send_draft(turn: TurnState, attempt: Attempt, edit: str | None, decision: Decision, operator: str | None) -> Fact:
    draft = attempt.draft or ()
    shown, text = text_of(turn.shown), text_of(draft) if edit is None else edit
    text = _spliced(shown, text) or _continued(shown, text, by_hand=decision == "edited")
    body = TurnAnswered(
        parts=parts_of(text, data_of(draft)),
        decision=decision,
        source=attempt.backend,
        operator=operator,
        rehearsal=attempt.rehearsal,
    )
    return Fact(body, turn.number, "operator" if operator else "backend")


def _spliced(shown: str, text: str) -> str | None:
    """The whole reply, if `text` opens with the last lines of `shown`.

    A backend is asked to repeat the last line, since only an overlap says whether the cut fell inside a word.
    """
    if not shown or text.startswith(shown):
        return None
    starts = [text.lstrip()]
    if _open_fence(shown) and text.lstrip().startswith(("```", "~~~")):
        starts.append(text.lstrip().partition("\n")[2].lstrip())  # Models tend to open the code block again.
    for line in re.finditer(r"^[ \t]*(?=\S)", shown, re.MULTILINE):
        for start in starts:
            if start.startswith(shown[line.end() :]):
                return shown[: line.end()] + start
    return None


def _continued(shown: str, text: str, *, by_hand: bool) -> str:
    """Shown text is never retracted. A backend carries on inside an open code block; a person starts afresh."""
    if text.startswith(shown):
        return text
    if by_hand and (fence := _open_fence(shown)):
        shown = f"{shown}\n{fence}"
    return f"{shown}\n\n{text}" if text else shown


def _open_fence(markdown: str) -> str | None:
    """The line that would close the code block which the text ends in."""
    opened = None
    for indent, marks, rest in re.findall(r"^( *)(`{3,}|~{3,})([^`\n]*)$", markdown, re.MULTILINE):
        if opened is None:
            opened = indent + marks
        elif marks.startswith(opened.strip()) and not rest.strip():
            opened = None
    return opened
