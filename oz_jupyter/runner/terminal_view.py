"""An agent's terminal as a stream of bytes, and the way to press keys in it."""

import asyncio
import os
import signal
import subprocess
from contextlib import suppress

from oz_jupyter.runner.tmux import TmuxError, TmuxServer, before_typing, find_tmux

_CHUNK = 2**16
_KEYS_A_LINE = 200


class AttachedTerminal:
    """Shows an agent's terminal through a tmux client.

    Nothing is ever written to that client, since its prefix key would open a shell outside any sandbox.
    """

    def __init__(self, server: TmuxServer, name: str) -> None:
        """Attach to the agent of this name. Blocks."""
        try:
            from ptyprocess import PtyProcess
        except ImportError:
            raise TmuxError("Showing a terminal needs ptyprocess. Run: pip install ptyprocess") from None
        self._server = server
        self._pane = server.own_pane(name)
        self.columns, self.rows = self.measure()
        command = [*server.attach_command(name), "-f", "ignore-size"]
        variables = {"TERM": "xterm-256color", "PATH": os.defpath, "HOME": str(server.folder)}
        self._client: PtyProcess = PtyProcess.spawn(
            command, cwd="/", env=variables, dimensions=(self.rows, self.columns)
        )
        os.set_blocking(self._client.fd, False)

    def measure(self) -> tuple[int, int]:
        """Return the columns and rows that show the whole window, with tmux's status line. Blocks."""
        size = self._server.run("display-message", "-p", "-t", self._pane, "#{window_width} #{window_height}")
        if len(numbers := "".join(size).split()) != 2:
            raise TmuxError("The agent's terminal has closed.")
        return int(numbers[0]), int(numbers[1]) + 1

    async def read(self) -> bytes:
        """Return the next output, or none once the session has gone. Unread output is dropped and redrawn later."""
        loop, fd = asyncio.get_running_loop(), self._client.fd
        readable = asyncio.Event()
        loop.add_reader(fd, readable.set)
        try:
            while await readable.wait():
                readable.clear()
                with suppress(BlockingIOError):
                    return os.read(fd, _CHUNK)
        except OSError:  # How Linux says that the other end has closed.
            pass
        finally:
            loop.remove_reader(fd)
        return b""

    def press(self, keys: bytes) -> None:
        """Send keys straight into the agent's pane, wherever the focus is. Blocks."""
        lines = before_typing(self._pane)
        for at in range(0, len(keys), _KEYS_A_LINE):
            lines.append(f"send-keys -t {self._pane} -H {keys[at : at + _KEYS_A_LINE].hex(' ')}")
        # On standard input, since a command line shows in the process list.
        command = [find_tmux(), "-S", str(self._server.socket), "source-file", "-"]
        try:
            subprocess.run(command, input="\n".join([*lines, ""]).encode(), capture_output=True, timeout=10, check=True)
        except subprocess.SubprocessError:
            raise TmuxError("The agent's terminal has closed, so the keys went nowhere.") from None

    def close(self) -> None:
        """End the tmux client, and leave the agent running. Blocks."""
        with suppress(OSError):
            self._client.kill(signal.SIGKILL)
        self._client.delayafterclose = 0.01
        self._client.close()
