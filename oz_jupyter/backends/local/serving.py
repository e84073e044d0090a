"""Gets an agent a local model: from a running server, or from a llama-server that a study's agents share."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from oz_jupyter.backends.contract import BackendError, Setup, Waiting
from oz_jupyter.backends.keys import DUMMY_KEY, read_key
from oz_jupyter.backends.local.discovery import find_running, first_model, not_found
from oz_jupyter.backends.local.gguf import find_gguf, is_file, is_hub_id
from oz_jupyter.backends.local.llama import CONTEXT, LlamaServer, find_llama_server
from oz_jupyter.core.settings.backend import LOCAL

_NOTICE_S = 5
_LINGER_S = 5


@dataclass(frozen=True)
class LocalModel:
    """A local model that is ready to be called."""

    url: str
    model: str
    key: str = field(repr=False)
    context: int | None = None
    """In tokens, where that is known."""
    server: LlamaServer | None = None
    """If Oz started it. Once that has ended, the agent is gone."""


class _Shared:
    def __init__(self, gguf: Path, sockets: Path) -> None:
        self.server = LlamaServer(gguf, sockets)
        self.starting = asyncio.create_task(self.server.start())
        self._place = (sockets, gguf)
        self._users = 0
        self._lingering: asyncio.Task[None] | None = None
        self._needed = asyncio.Event()

    @property
    def usable(self) -> bool:
        return not self.server.ended.done() and not (self.starting.done() and self.starting.exception())

    @contextmanager
    def used(self) -> Iterator[None]:
        self._users += 1
        self._needed.set()
        try:
            yield
        finally:
            self._users -= 1
            if not self._users:
                self._needed = asyncio.Event()
                self._lingering = asyncio.create_task(self._linger(self._needed))

    async def _linger(self, needed: asyncio.Event) -> None:
        """Close the server unless it is needed again soon. A reset should not mean loading gigabytes again."""
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(needed.wait(), _LINGER_S)
        finally:
            if not needed.is_set():
                if _shared.get(self._place) is self:
                    del _shared[self._place]
                self.starting.cancel()
                await asyncio.gather(self.starting, return_exceptions=True)
                await self.server.close()


_shared: dict[tuple[Path, Path], _Shared] = {}


@asynccontextmanager
async def local_model(setup: Setup) -> AsyncIterator[LocalModel]:
    """Yield a local model, for the `local` kind or a harness whose url is "local". Raises `OzError`."""
    backend, model = setup.backend, setup.backend.model
    key = read_key(backend.key_env) if backend.key_env else DUMMY_KEY
    if backend.url and backend.url != LOCAL:
        url = backend.url.rstrip("/")
        if not (name := model or await asyncio.to_thread(first_model, url, key)):
            raise BackendError(f"No server with a model answers at {url}. Start it, and load a model.")
        yield LocalModel(url, name, key)
    elif not (model and (is_file(model) or model.upper().endswith("GGUF"))) and (
        found := await asyncio.to_thread(find_running, model)
    ):
        yield LocalModel(*found, key)
    elif model and (is_file(model) or is_hub_id(model)):
        async with _started(model, setup) as server:
            yield LocalModel(server.url, server.model, server.key, CONTEXT, server)
    else:
        raise await asyncio.to_thread(not_found, model)


@asynccontextmanager
async def _started(model: str, setup: Setup) -> AsyncIterator[LlamaServer]:
    find_llama_server()
    slow = Waiting(f"Fetching and loading {model}. The first time can take minutes.")
    notice = asyncio.get_running_loop().call_later(_NOTICE_S, setup.notify, slow)
    try:
        gguf = await _in_background(lambda: find_gguf(model, setup.study))
        shared = _shared.get(place := (setup.sockets, gguf))
        if shared is None or not shared.usable:
            shared = _shared[place] = _Shared(gguf, setup.sockets)
        with shared.used():
            await asyncio.shield(shared.starting)
            notice.cancel()
            yield shared.server
    finally:
        notice.cancel()


def _in_background(find: Callable[[], Path]) -> asyncio.Future[Path]:
    """Run `find` on a daemon thread. Python would wait at exit for a download on one of the loop's own threads."""
    result: Future[Path] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(find())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="oz-model", daemon=True).start()
    return asyncio.wrap_future(result)
