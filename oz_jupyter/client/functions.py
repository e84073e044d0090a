"""Runs a notebook's functions as backends. Each call has a thread, so a busy cell holds up none."""

import asyncio
import inspect
import threading
import traceback
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

from oz_jupyter.client.attachments import Attachment, upload
from oz_jupyter.client.connection import Connection, open_socket, plain, recorded_host
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.settings.backend import FUNCTION
from oz_jupyter.core.settings.settings import KeyTrait
from oz_jupyter.core.storable import well_formed
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.session_files import SessionFiles
from oz_jupyter.server.protocol import FunctionCall, FunctionSaid, FunctionStop, FunctionTool, Lend

BackendFunction = Callable[..., object]
_OFFERED = (
    *("history", "persona", "data", "tools", "note", "notebook", "project", "page", "draft", "examples"),
    "attachments",
)

# Keeps a lender alive when its Study is dropped, until each of its functions has been replaced.
_hosts: dict[tuple[Path, str, str], "FunctionHost"] = {}


class FunctionHost:
    """Registers this process's functions with the engine, and runs them when it calls."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._functions: dict[tuple[str, str], BackendFunction] = {}
        self._stops: dict[str, threading.Event] = {}
        self._connection: Connection | None = None

    @contextmanager
    def hosting(self, session: str, settings: dict[str, object], taken: Collection[str]) -> Iterator[dict[str, object]]:
        """Yield the settings with a name in place of each function. `taken` are the names that other settings use.

        Functions are registered first, since a waiting turn goes to one the moment it is set. If the engine refuses the
        settings, the earlier functions are put back.
        """
        named, functions = dict(settings), dict[str, BackendFunction]()

        def name(function: object, slot: str) -> object:
            if isinstance(function, list):
                return [name(item, f"{slot} {at + 1}") for at, item in enumerate(function)]
            if isinstance(function, dict) and "backend" in function:  # A rule or a stage.
                return function | {"backend": name(function["backend"], slot)}
            if not callable(function):
                return function
            wanted = _wanted(function)
            own = str(getattr(function, "__name__", ""))
            if not own.isidentifier() or own in taken or functions.get(own, function) is not function:
                own = FUNCTION if slot == "backend" else slot
            functions[own] = function
            return {FUNCTION: own, "takes_note": "note" in wanted}

        for key in sorted(settings.keys() & FEATURES.settings_type.keys_with(KeyTrait.NAMES_BACKENDS)):
            named[key] = name(settings[key], key)
        hosts = {name: _hosts.get((self._folder, session, name)) for name in functions}
        earlier = {name: host._functions[session, name] for name, host in hosts.items() if host}
        self._register(session, functions)
        try:
            yield named
        except OzError:
            self._register(session, earlier)
            raise

    def in_use(self, session: str) -> bool:
        return any(key[:2] == (self._folder, session) for key in _hosts)

    def _register(self, session: str, functions: dict[str, BackendFunction]) -> None:
        for name, function in functions.items():
            if self._connection is None:
                if (socket := open_socket(recorded_host(self._folder), self._folder, opening=False)) is None:
                    raise OzError("The study is not running. Open it again with oz.Study(folder).")
                self._connection = Connection(self._folder, socket, self._receive, self._register_again)
            self._functions[session, name] = function
            self._connection.request(Lend, session=session, function=name)
            earlier, _hosts[self._folder, session, name] = _hosts.get((self._folder, session, name)), self
            if earlier and earlier is not self:
                earlier._unregister(session, name)

    def close(self) -> None:
        for key in [key for key, host in _hosts.items() if host is self]:
            del _hosts[key]
        for stop in list(self._stops.values()):
            stop.set()
        if self._connection:
            self._connection.close()
        self._connection, self._functions = None, {}

    def _unregister(self, session: str, name: str) -> None:
        self._functions.pop((session, name), None)
        if not self._functions and not self._stops:
            self.close()

    def _register_again(self) -> None:
        for session, name in list(self._functions):
            if self._connection:
                self._connection.tell(Lend(id=uuid4().hex, session=session, function=name))

    def _receive(self, frame: FunctionCall | FunctionStop) -> None:
        if isinstance(frame, FunctionStop):
            self._stops.get(frame.call, threading.Event()).set()
        elif connection := self._connection:
            stop = self._stops[frame.call] = threading.Event()
            threading.Thread(target=self._run, args=(connection, frame, stop), name="oz-function", daemon=True).start()

    def _run(self, connection: Connection, call: FunctionCall, stop: threading.Event) -> None:
        def say(text: str = "", **more: object) -> None:
            said = {"id": uuid4().hex, "call": call.call, "text": well_formed(text), "data": None, "error": None}
            connection.tell(FunctionSaid.model_validate(said | {"done": False} | more))

        try:
            function = self._functions[call.session, call.function]
            offered = _offer(connection, call)
            if call.prompt.attachments and "attachments" not in _wanted(function):
                say(blind=True)
            result = function(_first_argument(function, call), **{name: offered[name] for name in _wanted(function)})
            for piece in _pieces(result):
                if stop.is_set():
                    return
                if isinstance(piece, str):
                    say(piece)
                elif isinstance(piece, dict | list):
                    say(data=plain({"data": piece})["data"])
                elif isinstance(piece, Path):
                    say(attachment=upload(connection, call.session, piece)[0])
                else:
                    raise OzError(f"It gave {type(piece).__name__}, and must return or yield text, or a dict of data.")
            say(done=True)
        except BaseException as error:  # The researcher's code, which can raise anything.
            with suppress(OzError):
                say(error=well_formed(f"The function {call.function} failed. {_explain(error)}")[:2000])
        finally:
            del self._stops[call.call]


def _first_argument(function: BackendFunction, call: FunctionCall) -> str:
    """Return the message, or the draft for a reviewer that is written `def review(draft)`."""
    with suppress(ValueError):
        if call.prompt.draft is not None and next(iter(inspect.signature(function).parameters), None) == "draft":
            return call.prompt.draft
    return call.prompt.text


def _wanted(function: BackendFunction) -> list[str]:
    """Return the names of the optional arguments that the function takes."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some built-in functions have none.
        return []
    rest = list(signature.parameters.values())[1:]
    wanted = [parameter.name for parameter in rest if parameter.name in _OFFERED]
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in rest):
        wanted = [name for name in _OFFERED if name != next(iter(signature.parameters))]
    for parameter in rest:
        starred = parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        if parameter.default is parameter.empty and not starred and parameter.name not in _OFFERED:
            raise unknown("argument of a function backend:", parameter.name, _OFFERED)
    try:
        signature.bind("", **dict.fromkeys(wanted))
    except TypeError:
        raise OzError("A function backend takes the participant's message first, as in def reply(text): ...") from None
    return wanted


def _offer(connection: Connection, call: FunctionCall) -> dict[str, object]:
    def use(name: str, /, **arguments: object) -> str:
        return connection.request(FunctionTool, call=call.call, name=name, input=arguments).text or ""

    files = SessionFiles(connection.folder, call.session)
    said = [pair for past in call.prompt.history for pair in (("user", past.prompt), ("assistant", past.reply))]
    return {
        "history": [{"role": role, "content": text} for role, text in said if text],
        "persona": call.persona,
        "data": call.prompt.data,
        "tools": {name: partial(use, name) for name in call.tools},
        "note": call.prompt.note,
        "draft": call.prompt.draft,
        "examples": [(example.prompt, example.reply) for example in call.prompt.examples],
        "notebook": call.prompt.notebook,
        "project": call.prompt.project,
        "page": call.prompt.page,
        "attachments": [Attachment.of(files, part) for part in call.prompt.attachments],
    }


def _pieces(result: object) -> Iterator[object]:
    if inspect.iscoroutine(result):
        yield from _pieces(asyncio.run(result))
    elif isinstance(result, AsyncIterator):
        with asyncio.Runner() as runner, suppress(StopAsyncIteration):
            while True:
                yield runner.run(_next(result))
    elif isinstance(result, Iterator | tuple):
        yield from result
    else:
        yield result


async def _next(pieces: AsyncIterator[object]) -> object:
    return await anext(pieces)


def _explain(error: BaseException) -> str:
    if isinstance(error, OzError):
        return str(error)
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    return f"{type(error).__name__}: {error}" + (f" (in {own[0].name}, line {own[0].lineno})" if own else "")
