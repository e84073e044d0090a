"""A study's state, and the only way to change it: decide, commit, fold, publish."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Event, PendingEvent
from oz_jupyter.core.events.turns import TurnAsked, TurnOpened
from oz_jupyter.core.folds.fold import fold
from oz_jupyter.core.rules.next_step import next_step
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.log.store import Entry, Store, WriteError
from oz_jupyter.log.writer import Writer

Rule = Callable[[], list[PendingEvent]]
ChangeListener = Callable[[], None]
_RETRY_S = 1.0
_log = logging.getLogger(__name__)


class EventStore:
    """Commits events, folds them into the state, and tells its listeners."""

    def __init__(self, store: Store, state: State) -> None:
        self.state = state
        self.warning: str | None = None
        """Why the log cannot be written, for as long as it cannot."""
        self.writer = Writer(store, self._committed)
        self.last_run_ended = store.last_time
        """When the last event before this run was logged."""
        self.now = store.clock.now
        self._locks: dict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._listeners: dict[str | None, set[ChangeListener]] = defaultdict(set)
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing = False
        self.owed: Callable[[str | None], list[PendingEvent]] = lambda _: []
        """What a session has to log before any rule may look at it."""

    def subscribe(self, session: str | None, listener: ChangeListener) -> Callable[[], None]:
        """Call `listener` after each change to a session, or with None to any. Returns the way to stop."""
        self._listeners[session].add(listener)
        return lambda: self._listeners[session].discard(listener)

    def publish(self, session: str | None) -> None:
        sessions = list(self._listeners) if session is None else [session, None]
        for listener in [listener for other in sessions for listener in self._listeners[other]]:
            try:
                listener()
            except Exception:  # The change is committed, and every other listener must still hear of it.
                _log.exception("A listener failed")

    async def apply(self, session: str | None, rule: Rule, command: str | None = None) -> None:
        """Commit what `rule` decides, and what follows from it. No other rule runs for the session in between."""
        async with self._locks[session]:
            await self._commit(Entry(session, self.owed(session)))
            await self._commit(Entry(session, rule(), command))
            try:
                while session in self.state.sessions and await self._follow_up(self.state.sessions[session]):
                    pass
            except WriteError:
                # The rule's own events are safe, so its caller is told of success.
                self.record(session, list)

    def record(self, session: str | None, rule: Rule) -> asyncio.Task[None]:
        """Like `apply`, for what has already happened and cannot be refused: it waits out a full disk.

        What an agent reports after its session was withdrawn is dropped, since it would outlast the erasure.
        """

        def unless_withdrawn() -> list[PendingEvent]:
            known = self.state.sessions.get(session or "")
            return [] if known and known.status == "withdrawn" else rule()

        task = asyncio.create_task(self._insist(session, unless_withdrawn))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        """Commit all that is still to be recorded. Whoever opened the store closes it."""
        self._closing = True
        while self._tasks:
            await asyncio.wait(self._tasks)
        await self.writer.drained()

    async def _follow_up(self, session: SessionState) -> bool:
        events = next_step(self.state, session)
        if any(event.body.exclusive for event in events):
            async with self._locks[None]:  # Decided again, since another session may be about to decide the same.
                await self._commit(Entry(session.id, next_step(self.state, session)))
        else:
            await self._commit(Entry(session.id, events))
        return bool(events)

    async def _insist(self, session: str | None, rule: Rule) -> None:
        while True:
            if self.warning:
                if self._closing:
                    return
                await asyncio.sleep(_RETRY_S)
            try:
                await self.apply(session, rule)
            except WriteError:
                continue
            return

    async def _commit(self, entry: Entry) -> None:
        if not entry.events:
            return
        self._check_turns(entry)
        try:
            await self.writer.append(entry)
        except WriteError as error:
            self._warn(str(error))
            raise
        self._warn(None)

    def _check_turns(self, entry: Entry) -> None:
        """An event about a turn that does not exist could never be folded, and would make the log unreadable."""
        turns = session.turns if (session := self.state.sessions.get(entry.session or "")) else {}
        opened = {None, *(event.turn for event in entry.events if isinstance(event.body, TurnAsked | TurnOpened))}
        for event in entry.events:
            if event.turn not in opened and event.turn not in turns:
                raise OzError(f"Session {entry.session!r} has no turn {event.turn}.")

    def _committed(self, events: list[Event]) -> None:
        for event in events:
            fold(self.state, event)
        self.publish(None if any(event.body.study_wide for event in events) else events[0].session)

    def _warn(self, warning: str | None) -> None:
        if warning != self.warning:
            self.warning = warning
            self.publish(None)
