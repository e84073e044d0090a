"""Sleeps until a session's next timer, and applies it."""

import asyncio

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.feature import Attendance, Timer
from oz_jupyter.core.rules.timers import next_timer
from oz_jupyter.engine.session_context import SessionContext


class Scheduler:
    """One session's alarm. `core/rules/timers.py` and the session's services say what is due."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self._alarm: asyncio.TimerHandle | None = None
        self._attendance = Attendance(watched=False, alone_since=None, absent_since=None)

    @property
    def is_set(self) -> bool:
        """Whether anything is due."""
        return self._alarm is not None

    def reschedule(self) -> None:
        """Set the alarm again. Call it after each change, of the state or of who is connected."""
        context, before = self._context, self._attendance
        now, watchers = context.event_store.now(), context.watchers()
        attended = any(seat.role != "observer" for seat in watchers)  # An observer cannot send a held draft.
        self._attendance = Attendance(
            watched=bool(watchers),
            alone_since=None if attended else before.alone_since or now,
            absent_since=None if context.present else before.absent_since or now,
        )
        if self._alarm:
            self._alarm.cancel()
        self._alarm = None
        if not context.closing and (timer := self._next()):
            self._alarm = asyncio.get_running_loop().call_later((timer.at - now).total_seconds(), self._ring)

    def _next(self) -> Timer | None:
        context = self._context
        timers = [
            next_timer(context.session, self._attendance),
            *(timer for service in context.services for timer in service.timers()),
        ]
        return min(filter(None, timers), key=lambda timer: timer.at, default=None)

    def _ring(self) -> None:
        event_store = self._context.event_store

        def rule() -> list[PendingEvent]:
            timer = self._next()
            return timer.rule() if timer and timer.at <= event_store.now() else []

        event_store.record(self._context.session.id, rule).add_done_callback(lambda _: self.reschedule())
