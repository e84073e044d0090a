"""One socket's view of an agent's terminal, and its hold on the keyboard."""

import asyncio
import base64
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from oz_jupyter.engine.engine import Engine
from oz_jupyter.engine.scrub import Scrubber
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, KeysPressed
from oz_jupyter.model.record import Record
from oz_jupyter.model.rules import keyboard
from oz_jupyter.model.seats import Seat
from oz_jupyter.model.settings.assistant import Post
from oz_jupyter.model.state.session import AgentState, SessionState
from oz_jupyter.model.storable import well_formed
from oz_jupyter.runner.terminal_view import AttachedTerminal
from oz_jupyter.runner.tmux import TmuxError, TmuxServer
from oz_jupyter.server.protocol import Holding, Screen

Send = Callable[[Sequence[Record]], Awaitable[None]]

FORGOTTEN_S = 20.0
"""A participant's message waits no longer than this for a keyboard that is held but not used."""
_LOOK_S = 0.2
_MEASURE_S = 2.0


class Terminal:
    def __init__(self, engine: Engine, seat: Seat, session: SessionState, post: Post, send: Send) -> None:
        self._ledger = engine.ledger
        self._seat = seat
        self._session = session
        self._post = post
        self._send = send
        self._server = TmuxServer(engine.home.sockets())
        self._name = engine.home.agent_name(session.id, post)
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

            def take() -> list[Fact]:
                facts = keyboard.take(self._session, self._seat, self._post)
                self._held = self._session.agents[self._post]
                return facts

            self._pressed_at = asyncio.get_running_loop().time()
            await self._ledger.apply(self._session.id, take)
        await self._send([Holding(on=self._holding)])

    async def press(self, keys: str) -> None:
        keyboard.check(self._session, self._seat, self._post)
        if not self._holding or self._view is None:
            raise OzError("The terminal is read-only until you take the keyboard.")
        self._pressed_at = asyncio.get_running_loop().time()
        self._unlogged += keys
        # Letters are logged together, with the key that acts on them and before it does.
        if not keyboard.is_text(keys):
            facts = self._pressed()
            await self._ledger.apply(self._session.id, lambda: facts if self._session.status == "open" else [])
        if self._holding and self._view:
            await asyncio.to_thread(self._view.press, well_formed(keys).encode())

    @property
    def _holding(self) -> bool:
        return self._held is self._session.agents[self._post] and self._session.keyboard == self._post

    def _pressed(self) -> list[Fact]:
        keys, self._unlogged = keyboard.spell(Scrubber(self._session).text(self._unlogged)), ""
        return [Fact(KeysPressed(post=self._post, keys=keys), actor="operator")] if keys else []

    def _let_go(self) -> asyncio.Task[None]:
        session, held, facts = self._session, self._held, self._pressed()
        self._held = None
        return self._ledger.record(
            session.id, lambda: [*facts, *(keyboard.release(session) if held is session.agents[self._post] else [])]
        )

    async def _mind_keyboard(self) -> None:
        loop, session = asyncio.get_running_loop(), self._session
        while True:
            await asyncio.sleep(_LOOK_S)
            if self._held is None:
                continue
            trusted = self._seat.may_run_code(session.settings.permissions, isolated=self._held.isolated)
            in_the_way = session.work and self._held.status == "ready" and loop.time() - self._pressed_at > FORGOTTEN_S
            if in_the_way or not trusted or self._held is not session.agents[self._post]:
                await self.hold(False)

    async def _show(self) -> None:
        while True:
            if self._session.agents[self._post].terminal:
                try:
                    await self._stream()
                except TmuxError as error:
                    # While an agent starts, its terminal is not there yet.
                    if self._session.agents[self._post].status == "ready":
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
