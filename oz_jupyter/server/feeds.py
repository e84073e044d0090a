"""What each kind of seat is still owed. A feed keeps a position and no queue, so a slow client costs no memory."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Protocol

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record
from oz_jupyter.core.rules.decide import unqualified
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.state.outline import is_managed
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.views.backstage import Drafting, session_view, toolkit, toolkit_changed
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.core.views.turn_view import turn_view
from oz_jupyter.engine.engine import Engine
from oz_jupyter.features.notebook.messages import Mirror
from oz_jupyter.features.notebook.service.session import SessionNotebook
from oz_jupyter.server.protocol import Backstage, Hello, Position, Presence


class Feed(Protocol):
    """What one socket is still owed."""

    def pending(self) -> Sequence[Record]: ...


def feed_for(engine: Engine, seat: Seat, hello: Hello) -> Feed:
    """Return the feed for a seat."""
    if not hello.view:
        return GreetingFeed(Position(position=engine.state.position if seat.role == "owner" else 0))
    if seat.role == "participant":
        assert seat.session is not None
        return ChatFeed(engine.state.sessions[seat.session], hello.position, engine.event_store.now)
    return BackstageFeed(engine, seat, hello)


class ChatFeed:
    """Sends nothing when only the backstage changed: even an empty frame would tell."""

    def __init__(self, session: SessionState, position: int, now: Callable[[], datetime]) -> None:
        self._session = session
        self._now = now
        self._position = position
        self._greeted = False

    def pending(self) -> Sequence[Record]:
        if self._greeted and self._position == self._session.cursor.position:
            return []
        chat = curtain(self._session, self._position, self._now())
        self._greeted, self._position = True, chat.position
        return [chat]


class GreetingFeed:
    """One frame and no more: for a client that shows no panel, and for a visitor, who learns nothing of the inside."""

    def __init__(self, frame: Record) -> None:
        self._owed = [frame]

    def pending(self) -> Sequence[Record]:
        owed, self._owed = self._owed, []
        return owed


class BackstageFeed:
    """What an operator's or observer's panel is still owed."""

    def __init__(self, engine: Engine, seat: Seat, hello: Hello) -> None:
        self._engine = engine
        self._seat = seat
        self.watching = seat.session or (
            hello.watch if hello.watch in engine.state.sessions and seat.sees(hello.watch) else None
        )
        self._turns_from = hello.position if 0 <= hello.position <= engine.state.position else 0
        self._sessions_from = 0
        self._design = engine.state.design
        self._owed = True
        self._warning: str | None = None
        self._drafting: Drafting | None = None
        self._counted = -1
        self._present: Presence | None = None
        self._mirrored: tuple[str, int, str] | None = None

    def reseat(self, seat: Seat) -> None:
        self._seat = seat

    def watch(self, session: str) -> None:
        if not self._seat.sees(session) or session not in self._engine.state.sessions:
            raise OzError(UNAVAILABLE)
        self.watching, self._turns_from, self._owed, self._drafting = session, 0, True, None
        self._mirrored = None

    def pending(self) -> Sequence[Record]:
        frames: list[Record] = [*self._changes()]
        drafting = self._engine.drafting(self.watching) if self.watching else None
        if drafting and drafting != self._drafting:
            frames.append(drafting)
        self._drafting = drafting
        return [*frames, *self._mirror(), *self._presence()]

    def _presence(self) -> list[Presence]:
        engine, seat = self._engine, self._seat
        if self._counted == engine.presence:
            return []
        self._counted = engine.presence
        own = self._own
        running = (engine.context(session) for session in own or engine.state.sessions if seat.sees(session))
        colleagues = engine.operators.seeing(*own) if own else engine.operators.all()
        before, self._present = (
            self._present,
            Presence(
                participants=[
                    context.session.id for context in running if context and (context.present or context.simulated)
                ],
                operators=sorted({colleague.who for colleague in colleagues}),
                namesakes=max(0, sum(not colleague.name and colleague.who == seat.who for colleague in colleagues) - 1),
            ),
        )
        return [] if before == self._present else [self._present]

    @property
    def _own(self) -> Sequence[str]:
        """Empty for a seat in the whole study. Any other's work must not grow with the number of sessions."""
        return self._seat.run or ([self._seat.session] if self._seat.session else [])

    def _mirror(self) -> list[Mirror]:
        context = self._engine.context(self.watching or "")
        if context is None:
            return []
        session, live, before = context.session, context.service(SessionNotebook).live, self._mirrored
        visible = session.settings.notebook_context if session.status == "open" else "chat"
        # Within "chat", even the rhythm of empty frames would tell of typing.
        self._mirrored = None if visible == "chat" else (session.id, live.version, visible)
        if before == self._mirrored:
            return []
        shared, host = live.notebook.within(visible) if live.lead else None, live.lead and live.lead.host
        return [Mirror(session=session.id, host=host, notebook=live.notebook.name if shared else "", shared=shared)]

    def _listed(self, session: SessionState) -> bool:
        """Nobody waits in an import, and a class has its own board."""
        return bool(self._seat.run) or session.id == self.watching or not is_managed(session)

    def _changes(self) -> list[Backstage]:
        state, context = self._engine.state, self._engine.context(self.watching or "")
        notice = None if self._seat.run else self._engine.notice or unqualified(state, self._seat)
        warning = self._engine.event_store.warning or notice or (context.trouble if context else None)
        if state.design is not self._design:
            self._design, self._sessions_from = state.design, 0  # Every session's choice of backends has changed.
        sessions = [name for name in state.changed.since(self._sessions_from, self._own) if self._seat.sees(name)]
        sessions = [session for session in sessions if self._listed(state.sessions[session])]
        watched = state.sessions[self.watching] if self.watching else None
        if watched and self._owed and watched.id not in sessions:
            sessions.append(watched.id)  # Its line in the list may have come from its outline.
        new_toolkit = watched is not None and (self._owed or toolkit_changed(state, watched) > self._turns_from)
        if not (sessions or self._owed or new_toolkit or warning != self._warning):
            return []
        turns = [watched.turns[n] for n in sorted(watched.changes.turns.since(self._turns_from))] if watched else []
        frame = Backstage(
            study=self._engine.study,
            role=self._seat.role,
            position=state.position,
            now=self._engine.event_store.now(),
            warning=warning,
            sessions=[session_view(state, state.sessions[session], self._seat) for session in sessions],
            watching=self.watching,
            fresh=self._turns_from == 0,
            turns=[turn_view(watched, turn) for turn in turns if watched],
            toolkit=toolkit(state, watched, self._seat) if watched and new_toolkit else None,
        )
        self._sessions_from = self._turns_from = state.position
        self._owed, self._warning = False, warning
        return [frame]
