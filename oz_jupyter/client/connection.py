"""The Python client's socket to whichever process runs the study. It reconnects by itself."""

import json
import math
import os
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Annotated

from pydantic import Field, JsonValue, TypeAdapter
from pydantic_core import PydanticSerializationError, to_json
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from oz_jupyter.core.commands import Request
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import build
from oz_jupyter.files.home import JUPYTER_LINK, StudyHome, read_json
from oz_jupyter.files.registry import Control, read_record
from oz_jupyter.server.protocol import MAX_FRAME, Ack, Denied, FunctionCall, FunctionStop, Hello, Position, Refused

PATIENCE_S = 20.0
"""How long a call waits for a server that has gone to come back."""
_RETRY_S = 0.1
_ServerFrame = Ack | Refused | Denied | Position | FunctionCall | FunctionStop
_FRAMES: TypeAdapter[_ServerFrame] = TypeAdapter(Annotated[_ServerFrame, Field(discriminator="type")])


class LostError(OzError):
    """The connection is closed, or the engine has stopped."""


def open_socket(control: Control | None, folder: Path, *, opening: bool) -> ClientConnection | None:
    """Return a socket with an owner's seat, or None if that host does not run the study. `opening` asks it to."""
    if control is None:
        return None
    hello = Hello(seat=control.key, study=StudyHome.of(folder).key, view=False, open=str(folder) if opening else None)
    socket = None
    with suppress(OSError, WebSocketException, ValueError):
        call = connect(
            control.url,
            proxy=None,
            compression=None,
            open_timeout=PATIENCE_S,  # Jupyter starts its host on the first call.
            close_timeout=1,
            ping_interval=None,
            max_size=None,
        )
        socket = call.__enter__()  # It outlives this function.
        socket.send(hello.model_dump_json())
        answer = _FRAMES.validate_json(socket.recv())
        if not isinstance(answer, Denied):
            return socket
        if not answer.retry:
            socket.close()
            raise OzError(answer.message)
    if socket:
        socket.close()
    return None


def recorded_host(folder: Path) -> Control | None:
    record = read_record(StudyHome.of(folder))
    return record.control if record else None


def jupyter_host() -> Control | None:
    link = os.environ.get(JUPYTER_LINK)
    return read_json(Control, Path(link)) if link else None


class Connection:
    """Sends requests to a study's engine and waits for the answers, from any thread."""

    def __init__(
        self,
        folder: Path,
        socket: ClientConnection,
        on_call: Callable[[FunctionCall | FunctionStop], None] | None = None,
        on_return: Callable[[], None] | None = None,
    ) -> None:
        """Both callbacks run on the listening thread; `on_return` after each reconnection."""
        self._on_call = on_call
        self._on_return = on_return
        self.folder = folder
        self.closed = False
        self._socket: ClientConnection | None = socket
        self._lost_at = 0.0
        self._answers: dict[str | None, SimpleQueue[Ack | Refused | None]] = {}
        threading.Thread(target=self._listen, name="oz-client", daemon=True).start()

    def request(self, kind: type[Request], /, **fields: object) -> Ack:
        """Send a request, and return the answer. If the socket drops, the request is sent again and counts once."""
        answer = self.attempt(build(kind, {"id": uuid.uuid4().hex, **plain(fields)}), math.inf)
        assert answer is not None
        return answer

    def attempt(self, request: Request, seconds: float) -> Ack | None:
        """Send a request, and return the answer, or None if none came within `seconds`."""
        frame = _encode(request)
        deadline, sent_on = time.monotonic() + seconds, None
        queue = self._answers.setdefault(request.id, SimpleQueue())
        try:
            while (left := deadline - time.monotonic()) > 0:
                self.require()
                if (socket := self._socket) and socket is not sent_on:
                    sent_on = socket
                    with suppress(OSError, WebSocketException):
                        socket.send(frame)
                with suppress(Empty):
                    answer = queue.get(timeout=min(left, 1))
                    if isinstance(answer, Refused):
                        raise OzError(answer.message)
                    if answer:
                        return answer
            return None
        finally:
            del self._answers[request.id]

    def tell(self, request: Request) -> None:
        """Send a request once, if there is a socket, without waiting for the answer."""
        if socket := self._socket:
            with suppress(OSError, WebSocketException):
                socket.send(_encode(request))

    def require(self) -> None:
        """Raise `LostError` if no answer can be expected."""
        if self.closed:
            raise LostError("This study object is closed. Open the study again with oz.Study(folder).")
        if self._socket is None and time.monotonic() - self._lost_at > PATIENCE_S:
            raise LostError(
                f"The process that ran the study in {self.folder} has stopped. What it acknowledged is saved. "
                "Start it again, or run oz.Study(folder) again to carry on here."
            )

    def close(self) -> None:
        self.closed = True
        self._wake()
        if socket := self._socket:
            socket.close_socket()  # No closing handshake: the garbage collector may call this on any thread.

    def _wake(self) -> None:
        for queue in list(self._answers.values()):
            queue.put(None)

    def _listen(self) -> None:
        while not self.closed:
            if self._socket:
                self._receive(self._socket)
                self._lost_at, self._socket = time.monotonic(), None
            else:
                time.sleep(_RETRY_S if time.monotonic() - self._lost_at < PATIENCE_S else 1)
                # It only attaches. Taking the study over would keep the restarted server from getting it back.
                with suppress(OzError):
                    self._socket = open_socket(recorded_host(self.folder), self.folder, opening=False)
                if self._socket and self._on_return:
                    self._on_return()
            self._wake()
        self.close()

    def _receive(self, socket: ClientConnection) -> None:
        with suppress(OSError, WebSocketException):
            for raw in socket:
                frame = _FRAMES.validate_json(raw)
                if isinstance(frame, Ack | Refused) and (queue := self._answers.get(frame.id)):
                    queue.put(frame)
                elif isinstance(frame, FunctionCall | FunctionStop) and self._on_call:
                    self._on_call(frame)


def _encode(request: Request) -> str:
    frame = request.model_dump_json()
    if len(frame.encode()) > MAX_FRAME:
        raise OzError(f"That is too large to send. The limit is {MAX_FRAME // 2**20} MB; put large data in a file.")
    return frame


def plain(fields: dict[str, object]) -> dict[str, JsonValue]:
    """Return the fields as JSON values, with NumPy's and pandas' types turned into Python's own."""

    def fallback(value: object) -> object:
        convert: Callable[[], object] | None = getattr(value, "tolist", None)
        if convert is None:
            raise TypeError(f"a {type(value).__name__} is not text, a number, a list or a dict")
        return _without_missing(convert())

    try:
        written = to_json(_without_missing(fields), fallback=fallback, inf_nan_mode="null")
        values: dict[str, JsonValue] = json.loads(written)
    except (PydanticSerializationError, TypeError, ValueError, RecursionError) as error:
        cause = str(error).rpartition("Error: ")[2]
        raise OzError(f"That cannot be stored, so nothing was done: {cause}.") from None
    return values


def _without_missing(value: object) -> object:
    """Replace pandas' NA and NaT with None. The serialiser would take NaT for a datetime."""
    if isinstance(value, dict):
        return {key: _without_missing(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_without_missing(item) for item in value]
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def deadline_after(timeout: float | None) -> float:
    """Return when a wait of that many seconds ends, by `time.monotonic`."""
    if not isinstance(timeout, Real | None):
        raise OzError(f"The timeout is a number of seconds, and {timeout!r} is not one.")
    return time.monotonic() + (math.inf if timeout is None else timeout)
