"""Fixtures for tests that run a real harness: the installed programs, and a model for them to call."""

import asyncio
import threading
from pathlib import Path

import pytest

from oz_jupyter.backends.harness.releases import RELEASES
from oz_jupyter.backends.rehearsal.server import RehearsalServer

INSTALLED = Path(__file__).resolve().parent.parent / ".cache" / "oz-home" / "harnesses"


@pytest.fixture
def harnesses(oz_home):
    """pi, Claude Code and Codex, in this test's own OZ_HOME."""
    oz_home.mkdir(parents=True, exist_ok=True)
    (oz_home / "harnesses").symlink_to(INSTALLED)
    if not all(release.installed for release in RELEASES.values()):
        pytest.fail("The harnesses are not installed. Run: OZ_HOME=.cache/oz-home oz install pi claude codex")
    return oz_home / "harnesses"


class Background:
    """An event loop in a thread, so that a test can stay synchronous."""

    def __init__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def submit(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def run(self, coroutine):
        return self.submit(coroutine).result(120)

    def close(self):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


@pytest.fixture
def model():
    """A running rehearsal model: `.url`, `.requests`, and a `.script` to set, from a Request to text or an Answer."""

    async def serve():
        return RehearsalServer(record=True)

    background = Background()
    server = background.run(serve())
    yield server
    background.run(server.close())
    background.close()
