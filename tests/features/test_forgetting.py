"""A withdrawal takes from memory all that erasure takes from the log, whichever feature holds it."""

import sqlite3
from contextlib import closing
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from oz_jupyter.core.events.sessions import SessionEnded
from oz_jupyter.core.folds.fold import fold
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.format import COLUMNS, from_row, to_event

# It has every kind of event of its release.
SAMPLE = max(Path(__file__).parents[1].glob("releases/*/study/log.sqlite"))


def withdrawn_state(*, erased):
    """The sample's state once everybody has withdrawn, folded from whole events or from erased ones."""
    with closing(sqlite3.connect(f"{SAMPLE.as_uri()}?immutable=1", uri=True)) as db:
        rows = db.execute(f"SELECT {COLUMNS} FROM events ORDER BY seq").fetchall()
    state = FEATURES.new_state()
    for row in rows:
        fold(state, last := to_event(from_row((*row[:-1], None) if erased and row[2] else row)))
    for name in state.sessions:
        fold(
            state, replace(last, seq=state.position + 1, session=name, turn=None, body=SessionEnded(status="withdrawn"))
        )
    return state


def reachable(root):
    seen, todo = {}, [root]
    while todo:
        if id(value := todo.pop()) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, dict):
            todo += [*value.keys(), *value.values()]
        elif isinstance(value, list | tuple | set | frozenset):
            todo += value
        elif isinstance(value, BaseModel):
            todo += vars(value).values()
        elif is_dataclass(value) and not isinstance(value, type):
            todo += [getattr(value, field.name) for field in fields(value)]
    return list(seen.values())


def texts(state):
    return {value for value in reachable(state) if isinstance(value, str)}


def test_no_text_is_left_that_the_erased_log_does_not_have():
    forgotten = withdrawn_state(erased=False)
    # An agent's version is logged outside the content, but it takes the erased settings to say whose it is.
    versions = {version for session in forgotten.sessions.values() for version in session.pool.versions}
    assert texts(forgotten) - texts(withdrawn_state(erased=True)) <= versions


def test_the_sample_reaches_the_state_of_every_feature():
    reached = {type(value).__name__ for value in reachable(withdrawn_state(erased=False)) if isinstance(value, Slice)}
    owned = {
        kind.__name__ for kind in Slice.__subclasses__() if set(kind.kept) != {field.name for field in fields(kind)}
    }
    assert len(owned) > 10 and owned - reached == set()
