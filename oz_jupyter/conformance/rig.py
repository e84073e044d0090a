"""A real study with one session, and a scripted model for its backend to call."""

import asyncio
import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import JsonValue

from oz_jupyter.backends.rehearsal.server import RehearsalServer
from oz_jupyter.client.session import Session
from oz_jupyter.client.study import Study

T = TypeVar("T")
PATIENCE_S = 60

TOOLS = '''\
from pathlib import Path

import oz_jupyter as oz


@oz.read_only
def price(item: str) -> str:
    """What an item costs."""
    return f"{item} costs 12 crowns"


def order(item: str) -> str:
    """Buy an item."""
    Path("ordered").write_text(item)
    return "It is on its way"
'''


@contextmanager
def scripted_model() -> Iterator[RehearsalServer]:
    """Yield a rehearsal server that runs on its own thread, so that a test can stay synchronous."""

    async def serve() -> RehearsalServer:
        return RehearsalServer(record=True)

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    server = asyncio.run_coroutine_threadsafe(serve(), loop).result()
    try:
        yield server
    finally:
        asyncio.run_coroutine_threadsafe(server.close(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def until(condition: Callable[[], T | None], timeout: float = PATIENCE_S) -> T:
    """Wait for the condition, and return its first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s: {condition}"
        time.sleep(0.02)
    return value


class Rig:
    """What a conformance test works with: a study, its session and the scripted model."""

    def __init__(self, folder: Path, study: Study, model: RehearsalServer, session: Session) -> None:
        self.folder = folder
        self.study = study
        self.model = model
        self.session = session

    def ask(self, text: str) -> str:
        return self.session.send(text).wait_reply(PATIENCE_S)

    def logged(self, kind: str) -> list[dict[str, JsonValue]]:
        return [event.body.plain() for event in self.study._follower.source.events() if event.kind == kind]

    def await_logged(self, kind: str, count: int = 1) -> dict[str, JsonValue]:
        return until(lambda: self.logged(kind)[count - 1 :])[0]

    def last_request(self) -> str:
        """Return the last request that the model got, as JSON."""
        return json.dumps(self.model.requests[-1].body, ensure_ascii=False)
