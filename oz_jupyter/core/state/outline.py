"""A session that stays on disk until somebody asks about it, and what is known of it meanwhile."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Generic, TypeVar, cast

from pydantic import JsonValue

from oz_jupyter.core.events.sessions import SessionStarted
from oz_jupyter.core.record import Record
from oz_jupyter.core.state.session import SessionState, SessionStatus

T = TypeVar("T", covariant=True)
Loader = Callable[[], Generator[None, None, SessionState]]
"""Folds a session's events. It yields often, so that an event loop can do other work in between."""


class Outline(Record):
    """What is stored about a session, so that a study can open without reading its events."""

    start: SessionStarted
    started_at: datetime
    status: SessionStatus
    ended_at: datetime | None
    facts: dict[str, JsonValue]
    view: str | None
    """Its line in the operator's list as JSON, if it has one."""


@dataclass(frozen=True)
class SessionFact(Generic[T]):
    """A plain value that rules ask of every session in a study. Asking loads none of them."""

    name: str
    compute: Callable[[SessionState], T]

    def __call__(self, session: SessionState) -> T:
        outline = outline_of(session)
        return cast(T, outline.facts[self.name]) if outline else self.compute(session)


is_managed = SessionFact("managed", lambda session: session.control.managed)


class StoredSession(SessionState):
    """A session that has only its outline. It loads itself as soon as any other field is read."""

    __slots__ = ("_loader", "_steps", "outline")
    outline: Outline | None
    _loader: Loader
    _steps: Generator[None, None, SessionState] | None

    @classmethod
    def of(cls, name: str, outline: Outline, features: object, loader: Loader) -> "StoredSession":
        session = cls.__new__(cls)
        session.id, session.features, session.start, session.status = name, features, outline.start, outline.status
        session.started_at, session.ended_at = outline.started_at, outline.ended_at
        session.outline, session._loader, session._steps = outline, loader, None
        return session

    def __getattr__(self, name: str) -> object:
        if name == "outline":  # A copy of a loaded session has none.
            return None
        if self.outline is None or name not in SessionState.__slots__:
            raise AttributeError(name)
        load(self)
        return getattr(self, name)

    def loading(self) -> Iterator[None]:
        """Load it, a step for each item. Several callers at once share the work."""
        while self.outline:
            steps = self._steps or self._loader()
            self._steps = None  # After an error, the next caller starts afresh.
            try:
                next(steps)
            except StopIteration as done:
                for field in fields(SessionState):
                    setattr(self, field.name, getattr(done.value, field.name))
                self.outline = None
            else:
                self._steps = steps
                yield


def outline_of(session: SessionState) -> Outline | None:
    """Return a session's outline while it is not loaded, and else None."""
    return session.outline if isinstance(session, StoredSession) else None


def load(session: SessionState) -> None:
    """Load a session now, unless it is loaded."""
    if isinstance(session, StoredSession):
        for _ in session.loading():
            pass
