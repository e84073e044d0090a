"""Holds each reply until its time, and apologises for one that is late."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial

from oz_jupyter.core.columns import Column, TurnColumns, between
from oz_jupyter.core.events.base import Body
from oz_jupyter.core.feature import Attendance, Feature, ReplyDelay, Timer
from oz_jupyter.core.report import SetupTopic, span
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.pacing import events
from oz_jupyter.features.pacing.events import TurnPaced
from oz_jupyter.features.pacing.settings import LogNormal, Pacing, PacingSettings, pacing_of
from oz_jupyter.features.pacing.state import TurnPace, folds
from oz_jupyter.features.pacing.waits import check_manual_waits, draw_wait_s
from oz_jupyter.features.waits.state import TurnWait

_LATE_S = 0.5
"""A reply that is ready for its target gets no holding message."""


def _missed_s(turn: TurnState) -> float | None:
    took, target_s = between(turn.asked_at, turn.reply.decided_at), TurnPace.of(turn).target_s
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
    events = events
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
        if turn is None or turn.asked_at is None or turn.reply.shown:
            return
        if (pace := TurnPace.of(turn)).target_s is not None and pace.holdings < len(pacing.holding):
            late = timedelta(seconds=pace.target_s + _LATE_S + pace.holdings * pacing.holding_s)
            yield Timer(turn.asked_at + late, partial(delivery.hold_on, turn, pacing.holding[pace.holdings]))

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "delivery":
            yield f"Pacing was {' or '.join(dict.fromkeys(_in_words(pacing_of(settings)) for settings in used))}."
