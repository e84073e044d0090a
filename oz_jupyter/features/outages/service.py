"""Notices time in which the server was down, asleep or unable to write, so that no participant pays for it."""

import asyncio
import os
from contextlib import suppress
from datetime import UTC, datetime

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.features.outages.feature import LastOutage, Outage

_BEAT_S = 0.5
_SHORTEST_S = 2.0
"""A shorter silence is only a busy computer."""


class Heartbeat(Service):
    """Beats while any block or turn is being timed. A file's date holds the last beat, for the next run."""

    def __init__(self, engine: EngineApi) -> None:
        super().__init__(engine)
        self._event_store = event_store = engine.event_store
        self._file = engine.home.heartbeat
        self._position = event_store.state.position
        self._timed = {session.id for session in event_store.state.loaded() if _is_timed(session)}
        self._outages: dict[str, list[Outage]] = {}
        self._alarm: asyncio.TimerHandle | None = None
        self._beat = event_store.now()
        if since := max(filter(None, [event_store.last_run_ended, self._last_beat_on_disk()]), default=None):
            self._lose(since, self._beat)
        self._unsubscribe = event_store.subscribe(None, self._follow)
        event_store.owed = self._owed

    async def resume(self) -> None:
        self.start()

    def start(self) -> None:
        """Begin to beat, if anything is being timed."""
        if self._timed and self._alarm is None:
            self._alarm = asyncio.get_running_loop().call_later(_BEAT_S, self._tick)

    def stop(self) -> None:
        """The time that closing takes is lost to the participant too."""
        self._unsubscribe()
        if self._alarm:
            self._alarm.cancel()

    def _owed(self, name: str | None) -> list[PendingEvent]:
        """Return the outages that a session has yet to log. On waking, a time-out may well come before a beat."""
        self._check()
        if name not in self._outages or name is None:
            return []
        logged = LastOutage.of(self._event_store.state.sessions[name]).since
        self._outages[name] = [outage for outage in self._outages[name] if logged is None or outage.since > logged]
        return [PendingEvent(outage) for outage in self._outages[name]]

    def _follow(self) -> None:
        state = self._event_store.state
        if not self._timed:
            self._beat = self._event_store.now()
        for name in state.changed.since(self._position):
            (self._timed.add if _is_timed(state.sessions[name]) else self._timed.discard)(name)
        self._position = state.position
        self.start()

    def _tick(self) -> None:
        self._alarm = None
        self._check()
        if not self._event_store.warning:
            with suppress(OSError):  # The next run then goes by the last event, and gives more time back.
                self._file.touch()
                os.utime(self._file, (self._beat.timestamp(),) * 2)
        self.start()

    def _check(self) -> None:
        now = self._event_store.now()
        if (now - self._beat).total_seconds() >= _SHORTEST_S:
            self._lose(self._beat, now)
            for name in self._timed:
                self._event_store.record(name, list)
        elif self._event_store.warning:
            return  # No beat counts while the log cannot be written.
        self._beat = now

    def _lose(self, since: datetime, until: datetime) -> None:
        for name in self._timed if until > since else ():
            self._outages.setdefault(name, []).append(Outage(since=since, seconds=(until - since).total_seconds()))

    def _last_beat_on_disk(self) -> datetime | None:
        with suppress(OSError):
            return datetime.fromtimestamp(self._file.stat().st_mtime, UTC)
        return None


def _is_timed(session: SessionState) -> bool:
    return session.status == "open" and bool(session.open_turns or session.phase.timed)
