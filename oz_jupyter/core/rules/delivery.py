"""The one way out. Nothing else makes an event that shows the participant a reply, a notice or a card."""

from collections.abc import Sequence

from oz_jupyter.core.events.base import Actor, PendingEvent
from oz_jupyter.core.events.drafts import PartDrafted
from oz_jupyter.core.events.turns import (
    Decision,
    NoticeShown,
    PartShown,
    ReplyDecided,
    ReplyStreamed,
    RoundSent,
    TurnAnswered,
    TurnMerged,
)
from oz_jupyter.core.events.work import PermissionShown, WorkHeld, WorkShown
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.parts import (
    CallPart,
    CardPart,
    ChangePart,
    EditPart,
    Part,
    Parts,
    WorkPart,
    extras_of,
    only,
    parts_of,
    text_of,
    without_work,
    work_of,
)
from oz_jupyter.core.rules.continuing import continued, joined_draft
from oz_jupyter.core.rules.holds import may_stream, must_be_whole, objection, rewritten
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.rules.work_order import merged
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.attempt import Attempt
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.state.work import TurnWork

_UNCHANGED = ("approved", "unopposed", "automatic")


def stream(session: SessionState, work: Work, text: str) -> list[PendingEvent]:
    """Show what the level lets through of an unfinished draft, which so far reads `text`."""
    turn, shown = work.turn, text_of(work.turn.reply.shown)
    if not session.doing(work) or not may_stream(session, turn):
        return []
    if session.settings.reply_schema is not None:
        return []  # Which of it is words, and whether its data fits, is known only once it is whole.
    if shown and turn.reply.streamed_by is not work.attempt:
        return []  # Whether this draft repeats what an earlier one showed is known only once it is whole.
    for feature in features_of(session).having(Feature.safe_start):
        text = feature.safe_start(session, turn, text)
    text = text.rstrip(" \t\r\n\ufffd")  # The finished draft may trim white space, or complete half a character.
    if len(text) <= len(shown) or not text.startswith(shown):
        return []
    return [PendingEvent(ReplyStreamed(attempt=work.attempt.number, text=text[len(shown) :]), turn.number, "backend")]


def extend(session: SessionState, work: Work, part: Part) -> list[PendingEvent]:
    """Add a part to a draft. Only an edit, a plan or a card that needs nobody's word is shown ahead of the rest."""
    if not session.doing(work):
        return []
    settings, turn, number = session.settings, work.turn, work.attempt.number
    if isinstance(part, WorkPart) and may_stream(session, turn):
        in_order = (*work_of(work.attempt.extras.values()), part)
        if not objection(session, in_order, turn.model):
            return show_work(turn.number, in_order, "backend", number)
    if isinstance(part, EditPart):
        part = part.model_copy(update={"new": rewritten(session, part.new)})
        ahead = settings.edits == "apply" and may_stream(session, turn) and part.id not in work.attempt.extras
        if ahead and not objection(session, (part,), turn.model):
            return [PendingEvent(PartShown(attempt=number, parts=_extras(settings, (part,))), turn.number, "backend")]
    return [PendingEvent(PartDrafted(attempt=number, parts=(part,)), turn.number, "backend")]


def notify(
    session: SessionState, turn: TurnState, text: str, percent: float | None, operator: str | None
) -> list[PendingEvent]:
    """Show a step of the work. A backend's steps are unapproved words, so they pass only at `auto`."""
    allowed = "steps" in session.settings.features and (operator or may_stream(session, turn))
    if allowed and not operator:
        text = rewritten(session, text)
        allowed = not objection(session, parts_of(text), turn.model)
    if not allowed or turn.status != "open" or turn.on_screen.steps.get(text, -1) == percent:
        return []
    return [PendingEvent(NoticeShown(text=text, percent=percent), turn.number, "operator" if operator else "backend")]


def show_work(turn: int, parts: Sequence[WorkPart], actor: Actor, attempt: int | None = None) -> list[PendingEvent]:
    """Show a plan or cards. The caller has checked that the level and the holds let them through."""
    return [PendingEvent(WorkShown(parts=tuple(parts), attempt=attempt), turn, actor)] if parts else []


def work_by_hand(session: SessionState, turn: TurnState, parts: Sequence[WorkPart]) -> list[PendingEvent]:
    """Show the operator's plan or cards. Where an agent's would wait for the reply, these wait too."""
    if must_be_whole(session, turn):
        return [PendingEvent(WorkHeld(parts=merged(turn.number, turn.reply.work, parts)), turn.number, "operator")]
    return show_work(
        turn.number, merged(turn.number, turn.reply.work, (*turn.reply.work.held.values(), *parts)), "operator"
    )


def ask_participant(session: SessionState, turn: TurnState, request: int, card: CardPart) -> list[PendingEvent]:
    """Show a request for permission, after those cards that waited only for their time."""
    number = session.requests.pending[request].asked.attempt
    drafted = work_of(turn.attempts[number - 1].extras.values()) if number else ()
    unreviewed = level_of(session, turn) == "auto" and not turn.pipeline and not turn.review.halted
    earlier = drafted if unreviewed and not objection(session, drafted, turn.model) else ()
    parts = merged(turn.number, turn.reply.work, (*turn.reply.work.held.values(), *earlier, card))
    return [
        *show_work(turn.number, parts, "backend" if number else "operator", number),
        PendingEvent(PermissionShown(request=request, card=card.id), turn.number),
    ]


def hold_on(turn: TurnState, text: str) -> list[PendingEvent]:
    """Ask the participant to wait, in the study's own words."""
    return [PendingEvent(NoticeShown(text=text, holding=True), turn.number)]


def release(session: SessionState, turn: TurnState, attempt: Attempt, decision: Decision) -> list[PendingEvent]:
    """Send a finished draft that nobody has approved. The caller has checked that the level lets it through."""
    return _send_draft(session, turn, attempt, attempt.draft or (), decision, None, faulty=attempt.instructed)


def stand_in(session: SessionState, turn: TurnState, text: str, source: str) -> list[PendingEvent]:
    """Send the study's own words in place of a draft."""
    parts = parts_of(continued(text_of(turn.reply.shown), text, by_hand=True))
    return _send(session, turn.number, TurnAnswered(parts=parts, decision="automatic", source=source), (), faulty=False)


def approve(
    session: SessionState, turn: TurnState, attempt: Attempt, parts: Parts, operator: str, *, faulty: bool | None
) -> list[PendingEvent]:
    """Send a draft on the operator's word, as it is or edited."""
    decision: Decision = "approved" if parts == attempt.draft else "edited"
    if faulty is None:
        faulty = decision == "approved" and attempt.instructed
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
) -> list[PendingEvent]:
    """Send the operator's own reply. The turn of an unprompted one is not in the state yet."""
    turn = session.turns.get(number)
    shown = turn.reply.shown if turn else ()
    replacing = bool(shown) or (turn is not None and turn.draft is not None and level_of(session, turn) != "shadow")
    text = continued(text_of(shown), text_of(parts), by_hand=True)
    answer = TurnAnswered(
        parts=(*parts_of(text), *extras_of(shown), *_extras(session.settings, parts)),
        decision="canned" if canned else "replaced" if replacing else "written",
        source="human",
        operator=operator,
    )
    return _send(session, number, answer, covers, faulty=faulty)


def go_on(session: SessionState, turn: TurnState, piece: str | None, *, waited: bool = True) -> list[PendingEvent]:
    """Show the next piece of a reply that is on its way, or with None the whole of it."""
    assert turn.reply.outgoing
    decided = turn.reply.outgoing.decided
    if piece is not None:
        return [PendingEvent(ReplyStreamed(attempt=None, text=piece), turn.number)]
    answer = TurnAnswered(**{name: getattr(decided, name) for name in TurnAnswered.model_fields})
    covers = [number for number in decided.covers if number not in turn.reply.outgoing.uncovered]
    return _answer(session, turn.number, answer, covers, faulty=decided.faulty, delayed=waited)


def flush(session: SessionState) -> list[PendingEvent]:
    """Finish every reply that is on its way. A planned delay that this cuts short is not delivered."""
    return [
        event
        for turn in session.open_turns.values()
        if turn.reply.outgoing
        for event in go_on(session, turn, None, waited=turn.reply.outgoing.piece_at is not None)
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
) -> list[PendingEvent]:
    shown, text = text_of(turn.reply.shown), text_of(parts)
    text = joined_draft(shown, text, by_hand=text != text_of(attempt.draft or ()))
    if attempt.operator:  # Their version took the draft's place at some stage.
        decision = "written" if attempt.backend == "human" else "edited"
    answer = TurnAnswered(
        parts=(*parts_of(text), *extras_of(turn.reply.shown), *_extras(session.settings, parts)),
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
) -> list[PendingEvent]:
    turns = _turns(session, (*covers, number))
    held = [part for turn in turns for part in turn.reply.work.held.values()]
    work = merged(number, session.turns[number].reply.work if turns else TurnWork(), (*held, *work_of(answer.parts)))
    answer = answer.model_copy(update={"parts": (*without_work(answer.parts), *work)})
    delays = [delay for delay in features_of(session).ask(Feature.delay, session, turns) if delay is not None]
    undo_s = session.settings.undo_s if answer.operator and undoable else 0
    # Replies go out one at a time, so none may pass one that is on its way.
    if not (delays or undo_s or session.sending):
        return _answer(session, number, answer, covers, faulty=faulty, delayed=True)
    later_round = any(turn.reply.rounds for turn in turns)  # A turn's delay is before its first round alone.
    decided = ReplyDecided(
        **dict(answer),
        undo_s=undo_s,
        delay_s=0 if later_round else max((delay.seconds for delay in delays), default=0),
        speed=first(delay.speed for delay in delays),
        covers=tuple(covers),
        faulty=faulty,
    )
    return [PendingEvent(decided, number, "operator" if answer.operator else "backend")]


def _answer(
    session: SessionState, number: int, answer: TurnAnswered, covers: Sequence[int], *, faulty: bool, delayed: bool
) -> list[PendingEvent]:
    events = [PendingEvent(TurnMerged(into=number), covered, "operator") for covered in covers]
    actor: Actor = "operator" if answer.operator else "backend"
    events += show_work(number, work_of(answer.parts), actor)
    turns, sent = _turns(session, (*covers, number)), answer.model_copy(update={"parts": without_work(answer.parts)})
    if only(CallPart, sent.parts):
        # A model that was asked for a fault may only be reading so far. The last round tells.
        sent, faulty = RoundSent(**dict(sent)), faulty and sent.decision not in _UNCHANGED
    elif turns and sent.decision in _UNCHANGED and any(r.decision not in _UNCHANGED for r in turns[-1].reply.rounds):
        sent = sent.model_copy(update={"decision": "edited"})
    events.append(PendingEvent(sent, number, actor))
    for feature in features_of(session).having(Feature.delivered):
        events += feature.delivered(turns, instructed=faulty, delayed=delayed)
    for feature in features_of(session).having(Feature.on_reply):
        events += feature.on_reply(session, number, answer.parts)
    return events


def _turns(session: SessionState, numbers: Sequence[int]) -> list[TurnState]:
    """The turn of an unprompted reply is not in the state yet."""
    return [session.turns[number] for number in numbers if number in session.turns]


def _extras(settings: Settings, parts: Parts) -> Parts:
    """All but the text, under the settings as they are now."""
    at_once = {"at_once": settings.edits == "apply"}
    kept = (part for part in extras_of(parts) if not isinstance(part, EditPart | ChangePart) or settings.edits != "off")
    return tuple(part.model_copy(update=at_once) if isinstance(part, EditPart | ChangePart) else part for part in kept)
