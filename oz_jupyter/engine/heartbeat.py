"""Notices time in which the server was down, asleep or unable to write, so that no participant pays for it."""

import asyncio
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from oz_jupyter.engine.ledger import Ledger
from oz_jupyter.model.events import Fact
from oz_jupyter.model.events.course import Outage
from oz_jupyter.model.state.session import SessionState

_BEAT_S = 0.5
_SHORTEST_S = 2.0
"""A shorter silence is only a busy computer."""


class Heartbeat:
    """Beats while any block or turn is being timed. A file's date holds the last beat, for the next run."""

    def __init__(self, ledger: Ledger, file: Path, last_event: datetime | None) -> None:
        self._ledger = ledger
        self._file = file
        self._position = ledger.state.position
        self._timed = {name for name, session in ledger.state.sessions.items() if _is_timed(session)}
        self._outages: dict[str, list[Outage]] = {}
        self._alarm: asyncio.TimerHandle | None = None
        self._beat = ledger.now()
        if since := max(filter(None, [last_event, self._last_beat_on_disk()]), default=None):
            self._lose(since, self._beat)
        self._unsubscribe = ledger.subscribe(None, self._follow)
        ledger.owed = self._owed

    def start(self) -> None:
        """Begin to beat, if anything is being timed."""
        if self._timed and self._alarm is None:
            self._alarm = asyncio.get_running_loop().call_later(_BEAT_S, self._tick)

    def close(self) -> None:
        self._unsubscribe()
        if self._alarm:
            self._alarm.cancel()

    def _owed(self, name: str | None) -> list[Fact]:
        """Return the outages that a session has yet to log. On waking, a time-out may well come before a beat."""
        self._check()
        if name not in self._outages or name is None:
            return []
        logged = self._ledger.state.sessions[name].course.outage_since
        self._outages[name] = [each for each in self._outages[name] if logged is None or each.since > logged]
        return [Fact(each) for each in self._outages[name]]

    def _follow(self) -> None:
        state = self._ledger.state
        if not self._timed:
            self._beat = self._ledger.now()
        for name in state.changed.since(self._position):
            (self._timed.add if _is_timed(state.sessions[name]) else self._timed.discard)(name)
        self._position = state.position
        self.start()

    def _tick(self) -> None:
        self._alarm = None
        self._check()
        if not self._ledger.warning:
            with suppress(OSError):  # The next run then goes by the last event, and gives more time back.
                self._file.touch()
                os.utime(self._file, (self._beat.timestamp(),) * 2)
        self.start()

    def _check(self) -> None:
        now = self._ledger.now()
        if (now - self._beat).total_seconds() >= _SHORTEST_S:
            self._lose(self._beat, now)
            for name in self._timed:
                self._ledger.record(name, list)
        elif self._ledger.warning:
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
    block = session.course.block
    return session.status == "open" and bool(session.open_turns or (block and block.started_at))
