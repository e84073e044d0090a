"""Brings a state up to date with a log. A session that is at rest stays on disk until it is read."""

import heapq
from collections.abc import Generator, Iterable, Iterator
from functools import cache, partial
from operator import attrgetter

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of
from oz_jupyter.core.folds.fold import fold_stored
from oz_jupyter.core.state.outline import Outline, StoredSession
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.edition import EDITION
from oz_jupyter.log.format import to_event
from oz_jupyter.log.gc_pause import gc_paused
from oz_jupyter.log.reading import OWN, Head, LogReader


@gc_paused()
def catch_up(state: State, log: LogReader, *, commands: bool) -> None:
    """Fold what is new. With `commands`, also note those that only reported keystrokes, so that none counts twice."""
    last, heads = log.heads(state.position)
    resting = {name: head for name, head in heads.items() if _rests(state, name, head)}
    waiting = list(reversed(resting.items()))

    def place(before: int) -> None:
        """Sessions keep the order in which they began."""
        while waiting and waiting[-1][1].first < before:
            name, head = waiting.pop()
            outline = Outline.model_validate_json(head.filed.outline or "")
            loader = partial(_load, state, log, name, head.last, commands=commands)
            state.sessions[name] = StoredSession.of(name, outline, state.features, loader)
            state.changed.touch(name, head.first)
            for feature in features_of(state).having(Feature.restore):
                feature.restore(state, state.sessions[name])

    if among := heads.keys() - resting.keys():
        for event in _to_fold(log, state.position, last, among, commands=commands):
            place(event.seq)
            fold_stored(state, event)
    place(last + 1)
    state.position = last


def study_alone(log: LogReader) -> State:
    """Return the state of a log without its sessions."""
    study = FEATURES.new_state()
    catch_up_study(study, log, log.heads()[0])
    return study


def catch_up_study(study: State, log: LogReader, until: int) -> None:
    """Fold the study's own new events into a state that has no sessions."""
    for stored in log.stored(study.position, until, among=[OWN]):
        fold_stored(study, log.event(stored))
    study.position = until


def fold_alone(study: State, alone: State, events: Iterable[Event], until: int) -> None:
    """Fold one session's new events, and the designs between them, into a state `alone` that has only that session."""
    for _ in _folding_alone(study, alone, events, until):
        pass


def _folding_alone(study: State, alone: State, events: Iterable[Event], until: int) -> Iterator[None]:
    designs = [event for event in study.designs if alone.position < event.seq <= until]
    for event in heapq.merge(designs, events, key=attrgetter("seq")):
        fold_stored(alone, event)
        yield
    alone.position = until


def _rests(state: State, name: str, head: Head) -> bool:
    stored = head.settled and head.filed.outline and head.filed.edition == EDITION
    return bool(stored) and name not in state.sessions


def _load(study: State, log: LogReader, name: str, last: int, *, commands: bool) -> Generator[None, None, SessionState]:
    alone = features_of(study).new_state()
    alone.private_paths = study.private_paths
    yield from _folding_alone(study, alone, _to_fold(log, 0, last, [name], commands=commands), last)
    for feature in features_of(study).having(Feature.rejoin):
        feature.rejoin(study, alone.sessions[name])
    return alone.sessions[name]


def _to_fold(log: LogReader, after: int, until: int, among: Iterable[str], *, commands: bool) -> Iterator[Event]:
    unfolded = FEATURES.unfolded
    for stored in log.stored(after, until, without=() if commands else unfolded, among=set(among)):
        yield to_event(stored, _blank(stored.kind)) if stored.kind in unfolded else log.event(stored)


@cache
def _blank(kind: str) -> Body:
    """Return a body with no fields, which will do for an event that changes no state."""
    return FEATURES.body_class(kind).model_construct()
