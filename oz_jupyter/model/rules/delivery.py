"""The one way out. Nothing else makes an event that shows the participant a reply, a notice or a suggestion."""

import re
from collections.abc import Sequence

from oz_jupyter.model.events import (
    Decision,
    Fact,
    FaultDelivered,
    NoticeShown,
    PartDrafted,
    PartShown,
    ReplyDecided,
    ReplyStreamed,
    SuggestionSent,
    TurnAnswered,
    TurnMerged,
    TurnStopped,
)
from oz_jupyter.model.parts import EditPart, Part, Parts, extras_of, parts_of, text_of
from oz_jupyter.model.rules import leaks
from oz_jupyter.model.settings.assistant import Settings
from oz_jupyter.model.settings.illusion import Fault
from oz_jupyter.model.state.session import SessionState, Suggestion, Work
from oz_jupyter.model.state.turn import Attempt, TurnState


def _at_once(session: SessionState, turn: TurnState) -> bool:
    """Whether a backend's words go out as they come. Anything that must see or time the whole draft forbids it."""
    settings = session.settings
    whole = (
        settings.pacing
        or (settings.leak_check and settings.leak_check.patterns)
        or turn.flow
        or turn.halted
        or (turn.fault and turn.fault.kind == "delay")
    )
    return not whole and turn in session.waiting and session.level_of(turn) == "auto"


def stream(session: SessionState, work: Work, text: str) -> list[Fact]:
    """Show what the level lets through of an unfinished draft, which so far reads `text`."""
    turn, shown = work.turn, text_of(work.turn.shown)
    if not session.doing(work) or not _at_once(session, turn):
        return []
    if session.settings.reply_schema is not None:
        return []  # Which of it is words, and whether its data fits, is known only once it is whole.
    if shown and turn.streamed_by is not work.attempt:
        return []  # Whether this draft repeats what an earlier one showed is known only once it is whole.
    # Held back: what may turn out to be a leak, white space that the finished draft may trim, and half of a character.
    text = leaks.safe_start(session, text, len(shown), turn.model).rstrip(" \t\r\n\ufffd")
    if len(text) <= len(shown) or not text.startswith(shown):
        return []
    return [Fact(ReplyStreamed(attempt=work.attempt.number, text=text[len(shown) :]), turn.number, "backend")]


def extend(session: SessionState, work: Work, part: Part) -> list[Fact]:
    """Add to a draft. Only an edit that needs nobody's word goes ahead of the rest."""
    if not session.doing(work):
        return []
    settings, number = session.settings, work.attempt.number
    if isinstance(part, EditPart):
        part = part.model_copy(update={"new": leaks.relative(session, part.new)})
    if (
        isinstance(part, EditPart)
        and settings.edits == "apply"
        and _at_once(session, work.turn)
        and part.id not in work.attempt.extras
        and not leaks.find_leak(session, (part,), work.turn.model)
    ):
        return [Fact(PartShown(attempt=number, parts=_outgoing(settings, (part,))), work.turn.number, "backend")]
    return [Fact(PartDrafted(attempt=number, parts=(part,)), work.turn.number, "backend")]


def notify(
    session: SessionState, turn: TurnState, text: str, percent: float | None, operator: str | None
) -> list[Fact]:
    """A backend's steps are unapproved words, so they pass only at `auto`."""
    allowed = "steps" in session.settings.features and (operator or _at_once(session, turn))
    if allowed and not operator:
        text = leaks.relative(session, text)
        allowed = not leaks.find_leak(session, parts_of(text), turn.model)
    if not allowed or turn.status != "open" or turn.steps.get(text, -1) == percent:
        return []
    return [Fact(NoticeShown(text=text, percent=percent), turn.number, "operator" if operator else "backend")]


def suggest(suggestion: Suggestion, text: str, operator: str | None) -> Fact:
    source = suggestion.backend if text == suggestion.draft and suggestion.backend else "human"
    asked = suggestion.asked
    body = SuggestionSent(number=asked.number, ref=asked.ref, source=source, operator=operator, text=text)
    return Fact(body, actor="operator" if operator else "backend")


def hold_on(turn: TurnState, text: str) -> list[Fact]:
    return [Fact(NoticeShown(text=text, holding=True), turn.number)]


def release(session: SessionState, turn: TurnState, attempt: Attempt, decision: Decision) -> list[Fact]:
    """Send a finished draft that nobody has approved. The caller has seen to it that the level lets it through."""
    return _send_draft(session, turn, attempt, attempt.draft or (), decision, None, faulty=attempt.told_of_fault)


def unattended(session: SessionState, turn: TurnState, attempt: Attempt) -> list[Fact]:
    """What the study has declared for a leak that nobody is there to look at."""
    check = session.settings.leak_check
    if check is None or check.unattended == "hold" or turn.halted or (turn.flow and turn.flow.held):
        return []
    if check.unattended == "send":
        return release(session, turn, attempt, "automatic")
    if not turn.visible:  # They asked nothing, so an apology would make no sense.
        return [Fact(TurnStopped(), turn.number)]
    answer = TurnAnswered(
        parts=parts_of(_continued(text_of(turn.shown), check.say, by_hand=True)),
        decision="automatic",
        source="leak check",
    )
    return _send(session, turn.number, answer, (), faulty=False)


def approve(
    session: SessionState, turn: TurnState, attempt: Attempt, parts: Parts, operator: str, *, faulty: bool | None
) -> list[Fact]:
    decision: Decision = "approved" if parts == attempt.draft else "edited"
    if faulty is None:
        faulty = decision == "approved" and attempt.told_of_fault
    return _send_draft(session, turn, attempt, parts, decision, operator, faulty=faulty)


def write(
    session: SessionState,
    number: int,
    parts: Parts,
    operator: str,
    *,
    canned: bool,
    covers: Sequence[int] = (),
    faulty: bool = False,
) -> list[Fact]:
    """Send the operator's own reply. The turn of an unprompted one is not in the state yet."""
    turn = session.turns.get(number)
    shown = turn.shown if turn else ()
    replacing = bool(shown) or (turn is not None and turn.draft is not None and session.level_of(turn) != "shadow")
    text = _continued(text_of(shown), text_of(parts), by_hand=True)
    answer = TurnAnswered(
        parts=(*parts_of(text), *extras_of(shown), *_outgoing(session.settings, parts)),
        decision="canned" if canned else "replaced" if replacing else "written",
        source="human",
        operator=operator,
    )
    return _send(session, number, answer, covers, faulty=faulty)


def go_on(session: SessionState, turn: TurnState, piece: str | None, *, waited: bool = True) -> list[Fact]:
    """The next piece of a reply that is on its way, or with None the whole of it."""
    assert turn.outgoing
    decided = turn.outgoing.decided
    if piece is not None:
        return [Fact(ReplyStreamed(attempt=None, text=piece), turn.number)]
    answer = TurnAnswered(**{name: getattr(decided, name) for name in TurnAnswered.model_fields})
    covers = [number for number in decided.covers if number not in turn.outgoing.uncovered]
    return _answer(session, turn.number, answer, covers, faulty=decided.faulty, delayed=waited)


def flush(session: SessionState) -> list[Fact]:
    """All at once, every reply that is on its way. A planned delay that this cuts short is not delivered."""
    return [
        fact
        for turn in session.open_turns.values()
        if turn.outgoing
        for fact in go_on(session, turn, None, waited=turn.outgoing.piece_at is not None)
    ]


def _send_draft(
    session: SessionState,
    turn: TurnState,
    attempt: Attempt,
    parts: Parts,
    decision: Decision,
    operator: str | None,
    *,
    faulty: bool,
) -> list[Fact]:
    shown, text = text_of(turn.shown), text_of(parts)
    text = _spliced(shown, text) or _continued(shown, text, by_hand=text != text_of(attempt.draft or ()))
    if attempt.operator:  # Their version took the draft's place at some stage.
        decision = "written" if attempt.backend == "human" else "edited"
    answer = TurnAnswered(
        parts=(*parts_of(text), *extras_of(turn.shown), *_outgoing(session.settings, parts)),
        decision=decision,
        source=attempt.backend,
        operator=operator or attempt.operator,
        rehearsal=attempt.rehearsal,
        attempt=attempt.number,
    )
    return _send(session, turn.number, answer, (), faulty=faulty, undoable=operator is not None)


def _send(
    session: SessionState,
    number: int,
    answer: TurnAnswered,
    covers: Sequence[int],
    *,
    faulty: bool,
    undoable: bool = True,
) -> list[Fact]:
    settings, faults = session.settings, _faults(session, (*covers, number)).values()
    delay_s = max((fault.seconds for fault in faults if fault.kind == "delay"), default=0)
    undo_s = settings.undo_s if answer.operator and undoable else 0
    # Replies go out one at a time, so none may pass one that is on its way.
    if not (settings.pacing or undo_s or delay_s or any(turn.outgoing for turn in session.open_turns.values())):
        return _answer(session, number, answer, covers, faulty=faulty, delayed=True)
    speed = settings.pacing.speed if settings.pacing else None
    decided = ReplyDecided(
        **dict(answer), undo_s=undo_s, delay_s=delay_s, speed=speed, covers=tuple(covers), faulty=faulty
    )
    return [Fact(decided, number, "operator" if answer.operator else "backend")]


def _faults(session: SessionState, numbers: Sequence[int]) -> dict[int, Fault]:
    return {each: fault for each in numbers if each in session.turns and (fault := session.turns[each].fault)}


def _answer(
    session: SessionState, number: int, answer: TurnAnswered, covers: Sequence[int], *, faulty: bool, delayed: bool
) -> list[Fact]:
    """A reply carries the planned faults of every turn that it covers."""
    merges = [Fact(TurnMerged(into=number), each, "operator") for each in covers]
    faults = _faults(session, (*covers, number)).items()
    delivered = [
        Fact(FaultDelivered(), each) for each, fault in faults if (delayed if fault.kind == "delay" else faulty)
    ]
    return [*merges, Fact(answer, number, "operator" if answer.operator else "backend"), *delivered]


def _outgoing(settings: Settings, parts: Parts) -> Parts:
    """All but the text, under the settings as they are now."""
    at_once = {"at_once": settings.edits == "apply"}
    kept = (part for part in extras_of(parts) if not isinstance(part, EditPart) or settings.edits != "off")
    return tuple(part.model_copy(update=at_once) if isinstance(part, EditPart) else part for part in kept)


_MOST_REPEATED = 1000
"""Lines. Each that is tried copies all that follows it."""


def _spliced(shown: str, text: str) -> str | None:
    """The whole reply, if `text` opens with the last lines of `shown`.

    A backend is asked to repeat the last line, since only an overlap says whether the cut fell inside a word.
    """
    if not shown or text.startswith(shown):
        return None
    starts = [text.lstrip()]
    if _open_fence(shown) and text.lstrip().startswith(("```", "~~~")):
        starts.append(text.lstrip().partition("\n")[2].lstrip())  # Models tend to open the code block again.
    for line in list(re.finditer(r"^[ \t]*(?=\S)", shown, re.MULTILINE))[-_MOST_REPEATED:]:
        for start in starts:
            if start.startswith(shown[line.end() :]):
                return shown[: line.end()] + start
    return None


def _continued(shown: str, text: str, *, by_hand: bool) -> str:
    """Shown text is never retracted. A backend carries on inside an open code block; a person starts afresh."""
    if text.startswith(shown):
        return text
    gap = separator(shown) if by_hand else "\n\n"
    return shown + gap + text if text else shown + gap.removesuffix("\n\n")


def separator(shown: str) -> str:
    """Return what goes between shown text and the operator's own words. It closes an open code block."""
    fence = _open_fence(shown)
    return f"\n{fence}\n\n" if fence else "\n\n" if shown else ""


def overlap(shown: str, draft: str) -> str:
    """Return the opening of a draft that only repeats the end of the shown text, and so is not sent again."""
    whole = _spliced(shown, draft)
    return draft[: len(draft) - (len(whole) - len(shown))] if whole else ""


def _open_fence(markdown: str) -> str | None:
    """The line that would close the code block which the text ends in."""
    opened = None
    for indent, marks, rest in re.findall(r"^( *)(`{3,}+|~{3,}+)([^`\n]*)$", markdown, re.MULTILINE):
        if opened is None:
            opened = indent + marks
        elif marks.startswith(opened.strip()) and not rest.strip():
            opened = None
    return opened
