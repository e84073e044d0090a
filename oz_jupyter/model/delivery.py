"""The one way out. Nothing else makes an event that shows the participant a reply, a notice or a suggestion."""

import re

from oz_jupyter.model.events import (
    Decision,
    Fact,
    NoticeShown,
    PartDrafted,
    PartShown,
    ReplyStreamed,
    SuggestionSent,
    TurnAnswered,
)
from oz_jupyter.model.parts import EditPart, Part, Parts, extras_of, parts_of, text_of
from oz_jupyter.model.settings import Settings
from oz_jupyter.model.state import Attempt, SessionState, Suggestion, TurnState, Work


def stream(session: SessionState, work: Work, text: str) -> list[Fact]:
    """Show what the level lets through of an unfinished draft, which so far reads `text`."""
    turn, shown = work.turn, text_of(work.turn.shown)
    if session.work is not work or turn.status != "open" or session.settings.acting_level != "auto":
        return []
    if session.settings.reply_schema is not None:
        return []  # Which of it is words, and whether its data fits, is known only once it is whole.
    if shown and turn.streamed_by is not work.attempt:
        return []  # Whether this draft repeats what an earlier one showed is known only once it is whole.
    # Held back: white space that the finished draft may trim, and half of a character.
    text = text.rstrip(" \t\r\n\ufffd")
    if len(text) <= len(shown) or not text.startswith(shown):
        return []
    return [Fact(ReplyStreamed(attempt=work.attempt.number, text=text[len(shown) :]), turn.number, "backend")]


def extend(session: SessionState, work: Work, part: Part) -> list[Fact]:
    """Add to a draft. Only an edit that needs nobody's word goes ahead of the rest."""
    if session.work is not work or work.turn.status != "open":
        return []
    settings, number = session.settings, work.attempt.number
    if (
        isinstance(part, EditPart)
        and (settings.edits, settings.acting_level) == ("apply", "auto")
        and part.id not in work.attempt.extras
    ):
        return [Fact(PartShown(attempt=number, parts=_outgoing(settings, (part,))), work.turn.number, "backend")]
    return [Fact(PartDrafted(attempt=number, parts=(part,)), work.turn.number, "backend")]


def notify(
    session: SessionState, turn: TurnState, text: str, percent: float | None, operator: str | None
) -> list[Fact]:
    """A backend's steps are unapproved words, so they pass only at `auto`."""
    allowed = "steps" in session.settings.features and (operator or session.settings.acting_level == "auto")
    if not allowed or turn.status != "open" or turn.steps.get(text, -1) == percent:
        return []
    return [Fact(NoticeShown(text=text, percent=percent), turn.number, "operator" if operator else "backend")]


def suggest(suggestion: Suggestion, text: str, operator: str | None) -> Fact:
    source = suggestion.backend if text == suggestion.draft and suggestion.backend else "human"
    asked = suggestion.asked
    body = SuggestionSent(number=asked.number, ref=asked.ref, source=source, operator=operator, text=text)
    return Fact(body, actor="operator" if operator else "backend")


def release(session: SessionState, turn: TurnState, attempt: Attempt) -> list[Fact]:
    """Send a finished draft that nobody has approved, if the level lets it through."""
    if session.settings.acting_level != "auto":
        return []
    return [_send_draft(session.settings, turn, attempt, attempt.draft or (), "automatic", None)]


def approve(settings: Settings, turn: TurnState, attempt: Attempt, parts: Parts, operator: str) -> Fact:
    return _send_draft(settings, turn, attempt, parts, "approved" if parts == attempt.draft else "edited", operator)


def write(settings: Settings, number: int, turn: TurnState | None, parts: Parts, operator: str) -> Fact:
    """Send the operator's own reply. `turn` is None for an unprompted one."""
    shown = turn.shown if turn else ()
    replacing = bool(shown) or (turn is not None and turn.draft is not None)
    text = _continued(text_of(shown), text_of(parts), by_hand=True)
    body = TurnAnswered(
        parts=(*parts_of(text), *extras_of(shown), *_outgoing(settings, parts)),
        decision="replaced" if replacing else "written",
        source="human",
        operator=operator,
    )
    return Fact(body, number, "operator")


def _send_draft(
    settings: Settings, turn: TurnState, attempt: Attempt, parts: Parts, decision: Decision, operator: str | None
) -> Fact:
    shown, text = text_of(turn.shown), text_of(parts)
    text = _spliced(shown, text) or _continued(shown, text, by_hand=text != text_of(attempt.draft or ()))
    body = TurnAnswered(
        parts=(*parts_of(text), *extras_of(turn.shown), *_outgoing(settings, parts)),
        decision=decision,
        source=attempt.backend,
        operator=operator,
        rehearsal=attempt.rehearsal,
    )
    return Fact(body, turn.number, "operator" if operator else "backend")


def _outgoing(settings: Settings, parts: Parts) -> Parts:
    """All but the text, under the settings as they are now."""
    at_once = {"at_once": settings.edits == "apply"}
    kept = (part for part in extras_of(parts) if not isinstance(part, EditPart) or settings.edits != "off")
    return tuple(part.model_copy(update=at_once) if isinstance(part, EditPart) else part for part in kept)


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
