"""One client's WebSocket: a hello that opens a seat, then requests in and frames out."""

import asyncio
import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Literal, Protocol

from pydantic import TypeAdapter, ValidationError
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from oz_jupyter.core.commands import MAX_TEXT, Declare, Request, SessionCommand
from oz_jupyter.core.errors import LeakError, OzError
from oz_jupyter.core.phrase import message_of
from oz_jupyter.core.record import Record, explain
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.views.backstage import Drafting
from oz_jupyter.core.views.curtain import Chat
from oz_jupyter.features.language.words import IN_ENGLISH, Words, phrase, study_words, words_of
from oz_jupyter.features.notebook.messages import Mirror
from oz_jupyter.log.store import WriteError
from oz_jupyter.server.classroom import NoPartError
from oz_jupyter.server.feeds import BackstageFeed, Feed, GreetingFeed, feed_for
from oz_jupyter.server.handlers.base import Handler, Served
from oz_jupyter.server.handlers.registry import HANDLERS
from oz_jupyter.server.limits import check_nesting
from oz_jupyter.server.patches import Patches
from oz_jupyter.server.protocol import Ack, Backstage, ClientMessage, Denied, Hello, Ping, Pong, Refused
from oz_jupyter.server.wakeups import Wakeups

_HELLO_S = 10
_TRIES = 5
_TRY_AGAIN = phrase("went_wrong")
_log = logging.getLogger(__name__)


class ServedWithSockets(Served, Protocol):
    """A study that keeps track of its sockets."""

    sockets: set["SeatSocket"]


class DeniedError(OzError):
    """A hello opens nothing. With `retry`, it may later."""

    def __init__(self, message: str, *, retry: bool = False) -> None:
        super().__init__(message)
        self.retry = retry


@cache
def _messages() -> TypeAdapter[ClientMessage]:
    return TypeAdapter(ClientMessage)


class SeatSocket(WebSocketHandler, ABC):
    """One client's socket. A subclass says which seat a hello opens."""

    token = ""
    study: Served
    seat: Seat
    feed: Feed | None = None
    wakeups: Wakeups
    gone = False
    _handlers: Sequence[Handler] = ()
    _leave: Sequence[Callable[[], object]] = ()
    _patches: Patches | None = None

    @cached_property
    def _tasks(self) -> set[asyncio.Task[None]]:
        return set()

    @abstractmethod
    async def admit(self, hello: Hello) -> tuple[ServedWithSockets, Seat]:
        """The study and seat that a hello opens. Raises an `OzError` that is safe to show whoever sent it."""

    async def ration(self, message: ClientMessage, size: int) -> None:
        """Refuses or holds back a request that is past the seat's rate. An owner has none."""

    def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)
        self._impatience = asyncio.get_running_loop().call_later(_HELLO_S, self.close)
        self._leave = [self._impatience.cancel]

    def on_close(self) -> None:
        self.gone = True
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
            if self.feed is None:
                await self._greet(message)
            elif not self.gone:
                answer = await self._answer(message)
                await self._send([*self.feed.pending(), *answer])

    async def _greet(self, message: str | bytes) -> None:
        self._impatience.cancel()
        try:
            hello = Hello.model_validate_json(message)
            study, holder = await self.admit(hello)
            self.study = study
            self.seat = self.study.classroom.part_of(holder, hello)
            await self._load(self.seat.session or hello.watch)
        except (ValidationError, OzError) as error:
            reason = message_of(error) if isinstance(error, OzError) else UNAVAILABLE
            retry = isinstance(error, NoPartError) or (isinstance(error, DeniedError) and error.retry)
            await self._send([Denied.saying(reason, retry=retry)])
            self.close()
            return
        engine, seat, self.token = self.study.engine, self.seat, hello.seat
        if seat.role == "participant" and seat.session:
            await engine.expect(seat.session)
        elif seat.role == "visitor":
            await engine.refresh_design()
        feed = await self._feed_for(seat, hello)
        if self.gone:
            return
        self.feed, self._patches = feed, Patches() if hello.patches else None
        panel = feed if isinstance(feed, BackstageFeed) and seat.session is None else None
        self.wakeups = Wakeups(engine.event_store, seat.session, lists=panel is not None)
        if panel and panel.watching:
            self.wakeups.watch(panel.watching)
        study.sockets.add(self)
        leave = [lambda: study.sockets.discard(self), self.wakeups.close]
        self._handlers = [kind(self, hello) for kind in HANDLERS]
        if seat.role == "participant" and seat.session:
            leave.append(engine.attend(seat.session))
        if holder.role == "student" and holder.name and hello.view:
            leave.append(study.classroom.attend(holder.name))
        self._leave = [*leave, *(handler.close for handler in self._handlers)]
        self.start(self._pump(self.feed, self.wakeups.changed))
        await self._send(self.feed.pending())

    async def _load(self, session: str | None) -> None:
        try:
            await self.study.engine.load(session if session and self.seat.sees(session) else None)
        except OzError as error:  # Its files are damaged. The message has paths, which are not for a participant.
            self.study.engine.announce(str(error))
            raise DeniedError(UNAVAILABLE if self.seat.role == "participant" else str(error)) from None

    async def _feed_for(self, seat: Seat, hello: Hello) -> Feed:
        if seat.role == "visitor":
            return GreetingFeed(self.study.enrolment.welcome(seat))
        if hello.view and (seat.role in ("student", "instructor") or (seat.role == "owner" and hello.board)):
            return await self.study.classroom.feed(seat)
        # With no run named, this may be a later one, to which an old position means nothing.
        unpinned = seat.run and hello.run is None
        return feed_for(self.study.engine, seat, hello.model_copy(update={"position": 0}) if unpinned else hello)

    async def _answer(self, raw: str | bytes) -> list[Record]:
        try:
            check_nesting(raw)
            message = _messages().validate_json(raw)
            await self.ration(message, len(raw))
            return await self._carry_out(message)
        except Exception as error:  # Even after our own fault, closing would only make the client send it again.
            return [self._refusal(_id_in(raw), error)]

    def _refusal(self, request: str | None, error: Exception) -> Refused:
        participant = self.seat.role in ("participant", "visitor")
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            if (first["loc"], first["type"]) == (("send", "text"), "string_too_long"):
                reason: str = phrase("message_too_long", limit=MAX_TEXT)
            else:
                reason = UNAVAILABLE if participant else str(explain(error))
        elif isinstance(error, OzError):
            reason = _TRY_AGAIN if participant and isinstance(error, WriteError) else message_of(error)
        else:
            _log.error("A request failed", exc_info=error)
            reason = _TRY_AGAIN if participant else "Oz failed on this request. The server's log has the details."
        cause: Literal["leak"] | None = "leak" if isinstance(error, LeakError) else None
        return Refused(id=request, message=self._words().translated(reason), cause=cause)

    def _words(self) -> Words:
        state, seat = self.study.engine.state, self.seat
        if seat.role == "participant" and seat.session:
            return words_of(state.sessions[seat.session].settings)
        return study_words(state.design) if seat.role == "visitor" else IN_ENGLISH

    async def _carry_out(self, message: ClientMessage) -> list[Record]:
        if isinstance(message, Ping):
            return [Pong()]
        if isinstance(message, SessionCommand | Declare):
            return await self._run_command(message)
        for handler in self._handlers:
            if isinstance(message, handler.requests) and handler.allows(message):
                return await handler.handle(message)
        raise OzError(UNAVAILABLE)

    async def _run_command(self, command: SessionCommand | Declare) -> list[Record]:
        engine, participant = self.study.engine, self.seat.role == "participant"
        if isinstance(command, Declare) or not participant:
            return [Ack(id=command.id, turn=await engine.execute(self.seat, command))]
        for handler in self._handlers:
            command = await handler.prepare(command)
        if not command.automatic:
            await engine.execute(self.seat, command)
        elif not await self._insist(command):
            return []
        for handler in self._handlers:
            handler.done(command)
        return [Ack(id=command.id)]

    async def _insist(self, command: SessionCommand) -> bool:
        """For work that no person would send again. On a full disk, hanging up has the page keep it, in order."""
        for _ in range(_TRIES):
            with suppress(WriteError):
                await self.study.engine.execute(self.seat, command)
                return True
            await asyncio.sleep(1)
        self.hang_up()
        return False

    def start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def post(self, frame: Record) -> None:
        self.start(self.tell([frame]))

    def answer_later(self, request: Request, answer: Coroutine[None, None, Record]) -> None:
        async def tell() -> None:
            try:
                frame = await answer
            except Exception as error:  # Whatever it is, the client must stop waiting.
                frame = self._refusal(request.id, error)
            await self.tell([frame])

        # Closed even if the socket goes before it has begun.
        self.start(tell()).add_done_callback(lambda _: answer.close())

    async def tell(self, frames: Sequence[Record]) -> None:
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
            await (written[0] if len(written) == 1 else asyncio.gather(*written))

    def _encode(self, frame: Record) -> str:
        if self._patches and isinstance(frame, Chat | Backstage | Drafting | Mirror):
            return self._patches.encode(frame)
        empty = {name for name, value in frame if value is None} if isinstance(frame, Ack) else None
        return frame.model_dump_json(exclude=empty)


def _id_in(raw: str | bytes) -> str | None:
    """The id of a request that may be malformed, so that its sender can stop waiting."""
    try:
        found = json.loads(raw).get("id")
    except (ValueError, AttributeError, RecursionError):
        return None
    return found if isinstance(found, str) and found.isascii() and len(found) <= 64 else None
