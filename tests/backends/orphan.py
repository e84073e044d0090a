"""An engine that is killed outright, and so leaves its agent running in tmux."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from oz_jupyter.core.tools import Tool
from tests.backends.driver import Driver, always
from tests.harness_fixtures import Background


@contextmanager
def doomed_engine(driver, *messages):
    """Starts `driver`'s agent in another process, and drafts each message. Leaving the block kills that process."""
    setup = driver.setup
    given = {"root": str(setup.study), "sockets": str(setup.sockets), "name": setup.name, "messages": messages}
    given["backend"] = setup.backend.model_dump(mode="json", exclude={"name"})
    given["tools"] = [tool.model_dump() for tool in setup.tools]
    command = [sys.executable, "-m", __name__, json.dumps(given)]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdin=subprocess.PIPE) as engine:
        try:
            yield
        finally:
            engine.kill()


def main(root, sockets, name, messages, backend, tools):
    driver = Driver(Background(), Path(root), Path(sockets), name, tools=[Tool(**tool) for tool in tools], **backend)
    driver.allow = always
    driver.start()
    for message in messages:
        driver.draft(message)
    sys.stdin.read()


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
