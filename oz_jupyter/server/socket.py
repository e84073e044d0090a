"""One client's WebSocket: a hello that opens a seat, then requests in and frames out."""

import asyncio
import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Protocol

from pydantic import TypeAdapter, ValidationError
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from oz_jupyter.engine.engine import Engine
from oz_jupyter.log.store import WriteError
from oz_jupyter.model.commands import MAX_TEXT, Command, HandIn, Note, Proceed, Track
from oz_jupyter.model.errors import LeakError, OzError
from oz_jupyter.model.record import Record, explain
from oz_jupyter.model.seats import UNAVAILABLE, Seat
from oz_jupyter.model.views.backstage import Backstage, Drafting
from oz_jupyter.model.views.curtain import Chat
from oz_jupyter.server.class_protocol import ClassMessage
from oz_jupyter.server.digester import Digester
from oz_jupyter.server.feeds import BackstageFeed, Feed, feed_for
from oz_jupyter.server.front import Front
from oz_jupyter.server.later import carry_out
from oz_jupyter.server.lending import Lending
from oz_jupyter.server.limits import check_nesting
from oz_jupyter.server.lobby import Lobby, LobbyFeed
from oz_jupyter.server.patches import Patches
from oz_jupyter.server.protocol import (
    Ack,
    AwaitEvents,
    AwaitTurn,
    Claim,
    ClientMessage,
    Denied,
    Enrol,
    Execute,
    Fetch,
    FunctionMessage,
    FunctionSaid,
    FunctionTool,
    GetLink,
    Grade,
    Hello,
    Hold,
    Import,
    Introduce,
    Lend,
    Look,
    Mirror,
    Ping,
    Pong,
    Press,
    Recover,
    Refused,
    Revoke,
    RunAgain,
    Share,
    TerminalMessage,
    Watch,
)
from oz_jupyter.server.school import NoPartError, School
from oz_jupyter.server.terminal import Terminal
from oz_jupyter.server.waits import wait_out

_HELLO_S = 10
_TRIES = 5
_TRY_AGAIN = "That did not go through. Please try again."
_log = logging.getLogger(__name__)


class Served(Protocol):
    """What a socket needs of the study that it is connected to."""

    engine: Engine
    lobby: Lobby
    school: School
    digester: Digester
    sockets: set["SeatSocket"]

    def administer(self, request: GetLink | Revoke | Share) -> Ack: ...


class DeniedError(OzError):
    def __init__(self, message: str, *, retry: bool = False) -> None:
        super().__init__(message)
        self.retry = retry


@cache
def _messages() -> TypeAdapter[ClientMessage]:
    return TypeAdapter(ClientMessage)


class SeatSocket(WebSocketHandler, ABC):
    token = ""
    _study: Served
    _seat: Seat
    _feed: Feed | None = None
    _leave: Sequence[Callable[[], object]] = ()
    _gone = False
    _front: Front | None = None
    _patches: Patches | None = None
    _lending: Lending | None = None
    _terminal: tuple[Terminal, asyncio.Task[None]] | None = None

    @cached_property
    def _tasks(self) -> set[asyncio.Task[None]]:
        return set()

    @abstractmethod
    async def admit(self, hello: Hello) -> tuple[Served, Seat]:
        """The study and seat that a hello opens. Raises an `OzError` that is safe to show whoever sent it."""

    async def ration(self, message: ClientMessage, size: int) -> None:
        """Refuses or holds back a request that is past the seat's rate. An owner has none."""

    def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)
        self._impatience = asyncio.get_running_loop().call_later(_HELLO_S, self.close)
        self._leave = [self._impatience.cancel]

    def on_close(self) -> None:
        self._gone = True
        for leave in self._leave:
            leave()
        self._leave = ()
        for task in self._tasks:
            task.cancel()

    def hang_up(self) -> None:
        """At once, without waiting for the other end to agree."""
        self.close()
        self.on_close()

    async def on_message(self, message: str | bytes) -> None:
        # Tornado reads the next message only after this returns, which keeps a client's commands in order.
        with suppress(WebSocketClosedError):
            if self._feed is None:
                await self._greet(message)
            elif not self._gone:
                answer = await self._answer(message)
                await self._send([*self._feed.pending(), *answer])

    async def _greet(self, message: str | bytes) -> None:
        self._impatience.cancel()
        try:
            hello = Hello.model_validate_json(message)
            self._study, holder = await self.admit(hello)
            self._seat = self._study.school.part_of(holder, hello)
        except (ValidationError, OzError) as error:
            reason = str(error) if isinstance(error, OzError) else UNAVAILABLE
            retry = isinstance(error, NoPartError) or (isinstance(error, DeniedError) and error.retry)
            await self._send([Denied(message=reason, retry=retry)])
            self.close()
            return
        engine, seat, changed, self.token = self._study.engine, self._seat, asyncio.Event(), hello.seat
        if seat.role == "participant" and seat.session:
            await engine.expect(seat.session)
        elif seat.role == "visitor":
            await engine.refresh_design()
        feed = await self._feed_for(seat, hello)
        if self._gone:
            return
        self._feed, self._patches = feed, Patches() if hello.patches else None
        self._study.sockets.add(self)
        self._leave = [
            lambda: self._study.sockets.discard(self),
            engine.ledger.subscribe(seat.session, changed.set),
        ]
        if seat.role == "participant" and seat.session:
            self._front = Front(engine, seat.session, self._post, hello.clock)
            self._leave = [*self._leave, engine.attend(seat.session), self._front.close]
        if holder.role == "student" and holder.name and hello.view:
            self._leave = [*self._leave, self._study.school.attend(holder.name)]
        if seat.role in ("operator", "owner") and hello.view and not hello.board:
            self._introduce(hello.name)
            self._leave = [*self._leave, partial(engine.seat_operator, self, None)]
        self._start(self._pump(self._feed, changed))
        await self._send(self._feed.pending())

    async def _feed_for(self, seat: Seat, hello: Hello) -> Feed:
        if seat.role == "visitor":
            return LobbyFeed(self._study.lobby.welcome(seat))
        if hello.view and (seat.role in ("student", "instructor") or (seat.role == "owner" and hello.board)):
            return await self._study.school.feed(seat)
        # With no run named, this may be a later one, to which an old position means nothing.
        unpinned = seat.run and hello.run is None
        return feed_for(self._study.engine, seat, hello.model_copy(update={"position": 0}) if unpinned else hello)

    async def _answer(self, raw: str | bytes) -> list[Record]:
        participant = self._seat.role in ("participant", "visitor")
        try:
            check_nesting(raw)
            message = _messages().validate_json(raw)
            await self.ration(message, len(raw))
            return await self._carry_out(message)
        except ValidationError as error:
            first = error.errors()[0]
            if (first["loc"], first["type"]) == (("send", "text"), "string_too_long"):
                reason = f"The message is too long. The limit is {MAX_TEXT:,} characters."
            else:
                reason = UNAVAILABLE if participant else str(explain(error))
        except WriteError as error:
            reason = _TRY_AGAIN if participant else str(error)
        except LeakError as error:
            return [Refused(id=_id_in(raw), message=str(error), cause="leak")]
        except OzError as error:
            reason = str(error)
        except Exception:  # Our own fault. Closing the socket would only make the client send it again.
            _log.exception("A request failed")
            reason = _TRY_AGAIN if participant else "Oz failed on this request. The server's log has the details."
        return [Refused(id=_id_in(raw), message=reason)]

    async def _carry_out(self, message: ClientMessage) -> list[Record]:
        match message:
            case Ping():
                return [Pong()]
            case Watch() if isinstance(self._feed, BackstageFeed):
                self._feed.watch(message.session)
                return []
            case Enrol() if self._seat.role == "visitor":
                return [await self._study.lobby.enrol(self._seat, message)]
            case Grade() | Import() | RunAgain() if self._seat.may(type(message)):
                self._answer_later(carry_out(self._study.engine, message, self._study.digester.catch_up))
                return []
            case Recover() if self._front:
                return [await self._front.recover(message)]
            case Fetch() if self._front:
                return [await self._front.fetch(message)]
            case GetLink() | Revoke() | Share() if self._seat.may(type(message)):
                return [self._study.administer(message)]
            case AwaitTurn() | AwaitEvents() if self._seat.may(type(message)):
                self._answer_later(wait_out(self._study.engine.ledger, message))
                return []
            case Look() | Hold() | Press() if isinstance(self._feed, BackstageFeed):
                await self._use_terminal(message)
                return []
            case Introduce() if self in self._study.engine.operators:
                self._introduce(message.name)
                return []
            case Claim() if self._front:
                return [await self._front.claim(message)]
            case Execute() if self._front:
                self._answer_later(self._front.execute(message))
                return []
            case Lend() | FunctionSaid() | FunctionTool() if self._seat.may(type(message)):
                return self._serve_function(message)
        if isinstance(message, ClassMessage):
            return [await self._study.school.carry_out(self._seat, message)]
        if not isinstance(message, Command):
            raise OzError(UNAVAILABLE)
        message = self._front.masked(message) if self._front else message
        if self._front and isinstance(message, Proceed | HandIn):
            message = await self._front.with_latest_work(message)
        if self._front and isinstance(message, Track | HandIn | Note):
            if not await self._insist(message):
                return []
            turn = None
        else:
            turn = await self._study.engine.execute(self._seat, message)
        if isinstance(message, Track) and self._front:
            self._front.observe(message)
        return [Ack(id=message.id, turn=None if self._seat.role == "participant" else turn)]

    async def _insist(self, command: Command) -> bool:
        """For work that no person would send again. On a full disk, hanging up has the page keep it, in order."""
        for _ in range(_TRIES):
            with suppress(WriteError):
                await self._study.engine.execute(self._seat, command)
                return True
            await asyncio.sleep(1)
        self.hang_up()
        return False

    def _introduce(self, name: str | None) -> None:
        name = self._seat.name if self._seat.run else " ".join((name or "").split()) or None
        self._seat = self._seat.model_copy(update={"name": name, "at_panel": True})
        if isinstance(self._feed, BackstageFeed):
            self._feed.reseat(self._seat)
        self._study.engine.seat_operator(self, self._seat)

    async def _use_terminal(self, message: TerminalMessage) -> None:
        engine = self._study.engine
        if isinstance(message, Look):
            if self._terminal:
                self._terminal[1].cancel()
                await asyncio.wait([self._terminal[1]])
                self._terminal = None
            if message.session is not None and not self._gone:
                if not self._seat.sees(message.session) or message.session not in engine.state.sessions:
                    raise OzError(UNAVAILABLE)
                terminal = Terminal(
                    engine, self._seat, engine.state.sessions[message.session], message.post, self._tell
                )
                self._terminal = terminal, self._start(terminal.run())
        elif self._terminal is None or self._gone:
            raise OzError("No terminal is open in this panel.")
        elif isinstance(message, Hold):
            await self._terminal[0].hold(message.on)
        else:
            await self._terminal[0].press(message.keys)

    def _serve_function(self, message: FunctionMessage) -> list[Record]:
        lenders = self._study.engine.lenders
        if self._lending is None:
            self._lending = Lending(self._post)
            self._leave = [*self._leave, partial(lenders.remove, self._lending), self._lending.close]
        if isinstance(message, Lend):
            lenders.add(message.session, message.function, self._lending)
            return [Ack(id=message.id)]
        if isinstance(message, FunctionTool):
            self._answer_later(self._lending.use(message))
        else:
            self._lending.hear(message)
        return []

    def _start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _post(self, frame: Record) -> None:
        self._start(self._tell([frame]))

    def _answer_later(self, answer: Coroutine[None, None, Record]) -> None:
        async def tell() -> None:
            await self._tell([await answer])

        # Closed even if the socket goes before it has begun.
        self._start(tell()).add_done_callback(lambda _: answer.close())

    async def _tell(self, frames: Sequence[Record]) -> None:
        with suppress(WebSocketClosedError):
            await self._send(frames)

    async def _pump(self, feed: Feed, changed: asyncio.Event) -> None:
        with suppress(WebSocketClosedError):
            while await changed.wait():
                changed.clear()
                await self._send(feed.pending())

    async def _send(self, frames: Sequence[Record]) -> None:
        # All are written before any is awaited, so that two senders cannot interleave.
        written = [self.write_message(self._encode(frame)) for frame in frames]
        if written:
            await asyncio.gather(*written)

    def _encode(self, frame: Record) -> str:
        if self._patches and isinstance(frame, Chat | Backstage | Drafting | Mirror):
            return self._patches.encode(frame)
        return frame.model_dump_json(exclude_none=isinstance(frame, Ack))


def _id_in(raw: str | bytes) -> str | None:
    """The id of a request that may be malformed, so that its sender can stop waiting."""
    try:
        found = json.loads(raw).get("id")
    except (ValueError, AttributeError, RecursionError):
        return None
    return found if isinstance(found, str) and found.isascii() and len(found) <= 64 else None
