"""A study's frames, each current as of the call."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from numbers import Integral
from os import PathLike
from typing import Protocol, get_args

import pandas as pd

from oz_jupyter.analysis.columns import (
    AUTOMATION,
    CELLS,
    DRAFTS,
    EVENTS,
    SESSIONS,
    TURNS,
    CellRow,
    DraftRow,
    TurnRow,
    frame,
)
from oz_jupyter.files.design import folder_path
from oz_jupyter.log.reading import LogReader
from oz_jupyter.model.errors import OzError, unknown
from oz_jupyter.model.events import Event, Purpose
from oz_jupyter.model.evidence import leading, standings
from oz_jupyter.model.fold import fold
from oz_jupyter.model.notebook import replay
from oz_jupyter.model.state import SessionState, State

Include = str | Iterable[str]


class Source(Protocol):
    def events(self, after: int = 0) -> Iterator[Event]: ...


class Follower:
    """The state of a source, brought up to date by folding only what is new."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._state = State()
        self._lock = threading.RLock()

    @contextmanager
    def now(self) -> Iterator[State]:
        with self._lock:
            for event in self.source.events(self._state.position):
                fold(self._state, event)
            yield self._state


class Frames:
    """Practice and bot sessions are left out of each frame unless `include` names them."""

    def __init__(self, source: Source) -> None:
        self._follower = Follower(source)

    def turns(self, *, include: Include = ()) -> pd.DataFrame:
        """One row for each turn, in order."""
        with self._follower.now() as state:
            return turns_frame(_chosen(state, include))

    def drafts(self, *, include: Include = ()) -> pd.DataFrame:
        """One row for each attempt at a draft, and for each review or check of one."""
        with self._follower.now() as state:
            turns = [(session, turn) for session in _chosen(state, include) for turn in session.turns.values()]
            turns.sort(key=lambda each: each[1].seq)
            return frame(DRAFTS, [DraftRow(session, turn, each) for session, turn in turns for each in turn.attempts])

    def automation(self) -> pd.DataFrame:
        """One row for each kind of request, by the settings of the latest session that has `promote`."""
        with self._follower.now() as state:
            latest = leading(state)
            return frame(AUTOMATION, standings(state, latest) if latest else [])

    def sessions(self, *, include: Include = ()) -> pd.DataFrame:
        """One row for each session."""
        with self._follower.now() as state:
            return frame(SESSIONS, _chosen(state, include))

    def events(self, *, include: Include = ()) -> pd.DataFrame:
        """One row for each event in the log."""
        events = list(self._follower.source.events())
        with self._follower.now() as state:
            wanted = {None, *(session.id for session in _chosen(state, include))}
        return frame(EVENTS, [event for event in events if event.session in wanted])

    def cells(self, seq: int | None = None, *, include: Include = ()) -> pd.DataFrame:
        """One row for each cell of each session's notebook, replayed from the log, or as far as event `seq`."""
        if not isinstance(seq, Integral | None):
            raise OzError(f"seq is the number of an event, from events(), and {seq!r} is not one.")
        notebooks = replay(takewhile(lambda event: seq is None or event.seq <= seq, self._follower.source.events()))
        with self._follower.now() as state:
            known = [(session, notebooks[session.id]) for session in _chosen(state, include) if session.id in notebooks]
        rows = [
            CellRow(session, each.name, at, cell)
            for session, each in known
            for at, cell in enumerate(each.cells.values(), 1)
        ]
        return frame(CELLS, rows)


def read(folder: str | PathLike[str]) -> Frames:
    """A study's frames with no engine. Changes no data, and works on a read-only folder."""
    return Frames(LogReader(folder_path(folder)))


def turns_frame(sessions: Iterable[SessionState]) -> pd.DataFrame:
    rows = [TurnRow(session, turn) for session in sessions for turn in session.turns.values()]
    return frame(TURNS, sorted(rows, key=lambda row: row.turn.seq))


def _chosen(state: State, include: Include) -> list[SessionState]:
    several = isinstance(include, Iterable) and not isinstance(include, str)
    purposes = ["study", "pilot", *(include if several else [include])]
    for purpose in purposes:
        if purpose not in get_args(Purpose):
            raise unknown("purpose", purpose, get_args(Purpose))
    return [session for session in state.sessions.values() if session.purpose in purposes]
