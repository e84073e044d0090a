"""One socket's view of an agent's terminal, and its hold on the keyboard."""

import asyncio
import base64
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.agents import AgentState
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.storable import well_formed
from oz_jupyter.engine.engine import Engine
from oz_jupyter.engine.redaction import Redactor
from oz_jupyter.features.terminal.feature import Hold, Holding, Keyboard, KeysPressed, Look, Press, Screen
from oz_jupyter.features.terminal.keyboard import check_keyboard, is_text, release_keyboard, spell, take_keyboard
from oz_jupyter.runner.terminal_view import AttachedTerminal
from oz_jupyter.runner.tmux import TmuxError, TmuxServer
from oz_jupyter.server.feeds import BackstageFeed
from oz_jupyter.server.handlers.base import Handler

SendFrames = Callable[[Sequence[Record]], Awaitable[None]]

FORGOTTEN_S = 20.0
"""A participant's message waits no longer than this for a keyboard that is held but not used."""
_LOOK_S = 0.2
_MEASURE_S = 2.0


class Terminal:
    """One agent's terminal, as one socket sees it."""

    def __init__(self, engine: Engine, seat: Seat, session: SessionState, slot: AgentSlot, send: SendFrames) -> None:
        self._event_store = engine.event_store
        self._seat = seat
        self._session = session
        self._slot = slot
        self._send = send
        self._server = TmuxServer(engine.home.sockets())
        self._name = engine.home.agent_name(session.id, slot)
        self._view: AttachedTerminal | None = None
        self._held: AgentState | None = None
        """The agent whose keyboard this socket has. Its successor may be less isolated, so a hold ends with it."""
        self._unlogged = ""
        self._pressed_at = 0.0

    async def run(self) -> None:
        """Until it is cancelled, through every restart of the agent."""
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._mind_keyboard())
                group.create_task(self._show())
        finally:
            self._let_go()

    async def hold(self, on: bool) -> None:
        if not on:
            await self._let_go()
        elif not self._holding:

            def take() -> list[PendingEvent]:
                events = take_keyboard(self._session, self._seat, self._slot)
                self._held = self._session.pool.agents[self._slot]
                return events

            self._pressed_at = asyncio.get_running_loop().time()
            await self._event_store.apply(self._session.id, take)
        await self._send([Holding(on=self._holding)])

    async def press(self, keys: str) -> None:
        check_keyboard(self._session, self._seat, self._slot)
        if not self._holding or self._view is None:
            raise OzError("The terminal is read-only until you take the keyboard.")
        self._pressed_at = asyncio.get_running_loop().time()
        self._unlogged += keys
        # Letters are logged together, with the key that acts on them and before it does.
        if not is_text(keys):
            events = self._pressed()
            await self._event_store.apply(self._session.id, lambda: events if self._session.status == "open" else [])
        if self._holding and self._view:
            await asyncio.to_thread(self._view.press, well_formed(keys).encode())

    @property
    def _holding(self) -> bool:
        return self._held is self._session.pool.agents[self._slot] and Keyboard.of(self._session).slot == self._slot

    def _pressed(self) -> list[PendingEvent]:
        keys, self._unlogged = spell(Redactor(self._session).text(self._unlogged)), ""
        return [PendingEvent(KeysPressed(post=self._slot, keys=keys), actor="operator")] if keys else []

    def _let_go(self) -> asyncio.Task[None]:
        session, held, events = self._session, self._held, self._pressed()
        self._held = None
        return self._event_store.record(
            session.id,
            lambda: [*events, *(release_keyboard(session) if held is session.pool.agents[self._slot] else [])],
        )

    async def _mind_keyboard(self) -> None:
        loop, session = asyncio.get_running_loop(), self._session
        while True:
            await asyncio.sleep(_LOOK_S)
            if self._held is None:
                continue
            trusted = self._seat.may_run_code(session.settings.permissions, isolated=self._held.isolated)
            in_the_way = session.work and self._held.status == "ready" and loop.time() - self._pressed_at > FORGOTTEN_S
            if in_the_way or not trusted or self._held is not session.pool.agents[self._slot]:
                await self.hold(False)

    async def _show(self) -> None:
        while True:
            if self._session.pool.agents[self._slot].terminal:
                try:
                    await self._stream()
                except TmuxError as error:
                    # While an agent starts, its terminal is not there yet.
                    if self._session.pool.agents[self._slot].status == "ready":
                        await self._send([Screen(problem=str(error))])
                        await asyncio.sleep(_MEASURE_S)
            await asyncio.sleep(_LOOK_S)

    async def _stream(self) -> None:
        opening = asyncio.ensure_future(asyncio.to_thread(AttachedTerminal, self._server, self._name))
        try:
            self._view = view = await asyncio.shield(opening)
            await self._send([Screen(columns=view.columns, rows=view.rows)])
            # Somebody who attaches from their own terminal gives the window their size.
            while await asyncio.to_thread(view.measure) == (view.columns, view.rows):
                with suppress(TimeoutError):
                    async with asyncio.timeout(_MEASURE_S):
                        while data := await view.read():
                            await asyncio.shield(self._send([Screen(data=base64.b64encode(data).decode())]))
                        return
        finally:
            self._view = None
            with suppress(TmuxError):
                await asyncio.to_thread((await opening).close)


class TerminalHandler(Handler):
    """Shows a backstage panel one terminal at a time."""

    requests = (Look, Hold, Press)
    _shown: tuple[Terminal, asyncio.Task[None]] | None = None

    def allows(self, request: Record) -> bool:
        return isinstance(self.connection.feed, BackstageFeed)

    async def handle(self, request: Look | Hold | Press) -> list[Record]:
        if isinstance(request, Look):
            await self._look(request)
        elif self._shown is None or self.connection.gone:
            raise OzError("No terminal is open in this panel.")
        elif isinstance(request, Hold):
            await self._shown[0].hold(request.on)
        else:
            await self._shown[0].press(request.keys)
        return []

    async def _look(self, request: Look) -> None:
        connection, sessions = self.connection, self.engine.state.sessions
        if self._shown:
            self._shown[1].cancel()
            await asyncio.wait([self._shown[1]])
            self._shown = None
        if request.session is not None and not connection.gone:
            if not connection.seat.sees(request.session) or request.session not in sessions:
                raise OzError(UNAVAILABLE)
            terminal = Terminal(self.engine, connection.seat, sessions[request.session], request.post, connection.tell)
            self._shown = terminal, connection.start(terminal.run())
