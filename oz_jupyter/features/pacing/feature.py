"""Holds each reply until its time, and apologises for one that is late."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from random import Random
from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.columns import Column, TurnColumns, between
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.events.turns import NoticeShown, ReplyDecided
from oz_jupyter.core.feature import Attendance, Feature, ReplyDelay, Timer
from oz_jupyter.core.report import SetupTopic, span
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.core.written import Table, one_or_more, shorthand
from oz_jupyter.features.faults.feature import fault_of
from oz_jupyter.features.procedure.inclusion import Inclusion
from oz_jupyter.features.waits.feature import TurnWait

folds = Folds()
_Seconds = Annotated[float, Field(ge=0, le=3600, strict=True)]


class LogNormal(Table):
    """A skewed distribution of waits, in seconds."""

    median: Annotated[float, Field(gt=0, le=3600, strict=True)]
    """The median of the log-normal distribution, in seconds."""
    spread: Annotated[float, Field(ge=0, le=3, strict=True)] = 0.4
    """The standard deviation of the wait's natural logarithm."""


class Pacing(Table):
    """How long a reply waits, and how fast it appears."""

    wait_s: _Seconds | tuple[_Seconds, _Seconds] | LogNormal | Literal["manual"] = 0.0
    """The wait for the first word: 0 to 3600 seconds, a range such as [3, 12], {median = 8, spread = 0.4}, or "manual".

    `"manual"` draws on the unpaced replies by hand in the sessions that [count](data.md#who-counts), except those that
    a pause or an outage held up. It needs five, and pilots stand in until the study has them.
    """
    speed: Annotated[float, Field(ge=1, le=100_000, strict=True)] | None = None
    """How many characters of the reply appear each second.

    With none, the reply appears whole.
    """
    holding: Annotated[tuple[Annotated[str, Field(min_length=1, max_length=200)], ...], one_or_more(str)] = ()
    """What to say when the wait is over and no reply is ready.

    Each is said once.
    """
    holding_s: Annotated[float, Field(gt=0, le=3600, strict=True)] = 10.0
    """The seconds between two holding messages."""


class PacingSettings(Settings):
    """Turns pacing on."""

    pacing: Annotated[Pacing | None, shorthand(lambda given: None if given is False else given, Pacing | bool)] = None
    """Makes replies take equally long, whoever wrote them, such as {wait_s = 8, speed = 80}.

    See [Pacing](illusion.md#pacing).
    """


def pacing_of(settings: Settings) -> Pacing | None:
    """Return the pacing that these settings ask for."""
    return PacingSettings.of(settings).pacing


class TurnPaced(Body):
    """The wait that a turn aims at."""

    kind = "turn.paced"
    target_s: float


@dataclass(slots=True)
class TurnPace(Slice):
    """The wait that a turn aims at, and how many holding messages it has had."""

    kept = ("target_s",)

    target_s: float | None = None
    holdings: int = 0


@folds.on(TurnPaced)
def _paced(session: SessionState, body: TurnPaced, event: Event) -> None:
    TurnPace.of(turn_of(session, event)).target_s = body.target_s


@folds.on(NoticeShown)
def _notice_shown(session: SessionState, body: NoticeShown, event: Event) -> None:
    TurnPace.of(turn_of(session, event)).holdings += body.holding


@folds.on(ReplyDecided)
def _decided(session: SessionState, body: ReplyDecided, event: Event) -> None:
    turn = turn_of(session, event)
    if (outgoing := turn.reply.outgoing) and turn.due_since and (target_s := TurnPace.of(turn).target_s):
        aimed = turn.due_since + timedelta(seconds=target_s) + timedelta(seconds=body.delay_s)
        outgoing.starts_at = max(outgoing.starts_at, aimed)


def earliest(turn: TurnState) -> datetime | None:
    """Return the time before which pacing or a planned delay lets nothing of a turn's reply appear."""
    fault = fault_of(turn)
    seconds = (TurnPace.of(turn).target_s or 0) + (fault.seconds if fault and fault.kind == "delay" else 0)
    return turn.due_since + timedelta(seconds=seconds) if turn.due_since and seconds else None


_FEWEST_MANUAL = 5


def manual_waits(state: State) -> list[float]:
    """Return how long each unpaced reply by hand took. Pilots stand in until the study has enough of its own."""
    for rule in (Inclusion(), Inclusion.of("pilot")):
        waits = [
            (ready - turn.asked_at).total_seconds()
            for session, turn in rule.turns(state)
            if turn.reply.decision in ("written", "canned")
            and TurnPace.of(turn).target_s is None
            and not (fault_of(turn) or session.start.imported)
            if not TurnWait.of(turn).interrupted  # Or somebody else would be made to sit through that.
            if turn.asked_at and not turn.reply.rounds and (ready := turn.reply.decided_at or turn.reply.answered_at)
        ]
        if len(waits) >= _FEWEST_MANUAL:
            break
    return waits


def check_manual_waits(state: State, pacing: Pacing | None) -> None:
    """Refuse `wait_s = "manual"` in a study with too few replies by hand."""
    if pacing and pacing.wait_s == "manual" and (count := len(manual_waits(state))) < _FEWEST_MANUAL:
        raise OzError(
            f'wait_s = "manual" draws on replies that were written by hand with no pacing, and this study has '
            f"{count}. Run a manual session of {_FEWEST_MANUAL} turns first, or give seconds."
        )


def draw_wait_s(state: State, session: SessionState, pacing: Pacing, dice: Random) -> float | None:
    """Return the wait for one turn, or None if there is nothing to draw it from."""
    match pacing.wait_s:
        case "manual":
            # An exclusion can empty the pool in mid-session, which must not suddenly speed the replies up.
            pool = manual_waits(state) or [
                wait for turn in session.turns.values() if (wait := TurnPace.of(turn).target_s)
            ]
            return dice.choice(pool) if pool else None
        case LogNormal(median=median, spread=spread):
            return min(dice.lognormvariate(math.log(median), spread), 3600)
        case (shortest, longest):
            return dice.uniform(shortest, longest)
        case seconds:
            return seconds


_LATE_S = 0.5
"""A reply that is ready for its target gets no holding message."""


def _missed_s(turn: TurnState) -> float | None:
    took, target_s = between(turn.due_since, turn.reply.decided_at), TurnPace.of(turn).target_s
    return None if took is None or target_s is None else max(took - TurnWait.of(turn).queued_s - target_s, 0)


def _in_words(pacing: Pacing | None) -> str:
    if pacing is None:
        return "off"
    match pacing.wait_s:
        case "manual":
            wait = "a wait drawn from replies by hand"
        case LogNormal(median=median, spread=spread):
            wait = f"a log-normal wait (median {median:g} s, spread {spread:g})"
        case (low, high):
            wait = f"a wait of {span(low, high)} s"
        case seconds:
            wait = f"a wait of {seconds:g} s"
    return wait + (f" at {pacing.speed:g} characters a second" if pacing.speed else "")


_COLUMNS = TurnColumns(
    "paused",
    Column("target_s", "float", "The wait that `pacing` aimed at", lambda r: TurnPace.of(r.turn).target_s),
    Column("missed_s", "float", "By how much the reply was too late for that", lambda r: _missed_s(r.turn)),
)


class PacingFeature(Feature):
    settings = PacingSettings
    folds = folds
    turn_columns = (_COLUMNS,)

    def check_settings(self, state: State, settings: Settings) -> None:
        check_manual_waits(state, pacing_of(settings))

    def plan_turn(self, state: State, session: SessionState, number: int) -> list[Body]:
        pacing = pacing_of(session.settings)
        wait_s = draw_wait_s(state, session, pacing, state.random(session, number, "wait")) if pacing else None
        return [] if wait_s is None else [TurnPaced(target_s=round(wait_s, 3))]

    def forbids_streaming(self, session: SessionState, turn: TurnState) -> bool:
        return pacing_of(session.settings) is not None

    def delay(self, session: SessionState, turns: Sequence[TurnState]) -> ReplyDelay | None:
        return ReplyDelay(speed=pacing.speed) if (pacing := pacing_of(session.settings)) else None

    def timers(self, session: SessionState, attendance: Attendance) -> Iterator[Timer]:
        """The next holding message, for the oldest message that waits."""
        if (pacing := pacing_of(session.settings)) is None or session.sending:
            return
        turn = next((turn for turn in session.waiting if turn.asked_at), None)
        if turn is None or turn.asked_at is None or turn.reply.shown or turn.reply.work.shown or turn.reply.rounds:
            return
        if (pace := TurnPace.of(turn)).target_s is not None and pace.holdings < len(pacing.holding):
            late = timedelta(seconds=pace.target_s + _LATE_S + pace.holdings * pacing.holding_s)
            yield Timer(turn.asked_at + late, partial(delivery.hold_on, turn, pacing.holding[pace.holdings]))

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "delivery":
            yield f"Pacing was {' or '.join(dict.fromkeys(_in_words(pacing_of(settings)) for settings in used))}."
