"""One program in a tmux session of its own: starting it, typing into it, and learning at once that it has ended."""

import asyncio
import glob
import os
import select
import shlex
import signal
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import FileIO
from pathlib import Path

from oz_jupyter.files.home import write_private
from oz_jupyter.runner.tmux import TmuxError, TmuxServer, before_typing, kill_process_tree, signal_group

_GRACE_S = 2.0
_HANG_UP_S = 0.5
_SHELL_S = 10
_LAST_LINES = 12


@dataclass(frozen=True)
class Launch:
    """A command to start in a pane, with its variables and folder."""

    command: Sequence[str]
    variables: Mapping[str, str] = field(repr=False)
    """All of the program's variables. They may hold a key, so they go in no command line."""
    directory: Path
    afterwards: Sequence[str] = ()
    """A command for whoever ends the session to run, even after a crash. It is kept on disk, with the environment."""


@dataclass(frozen=True)
class Paste:
    """Text to paste into a pane."""

    text: str


@dataclass(frozen=True)
class Key:
    """A key to press in a pane."""

    name: str
    """As tmux names it, such as `Enter` or `C-l`."""
    undoes: str | None = None
    """Press it only if a line on the screen starts with this sign, or whoever is attached may just have typed it."""


class Pane:
    """One program in tmux. A shell waits for it and writes its exit code to a pipe, so nothing has to poll."""

    def __init__(self, server: TmuxServer, name: str) -> None:
        self._server = server
        self._name = name
        self._id = ""
        self._leader: int | None = None
        self._starting: asyncio.Future[None] | None = None
        self._pasting: asyncio.Future[bool] | None = None
        self._loop = asyncio.get_running_loop()
        self.ended: asyncio.Future[int | None] = self._loop.create_future()
        """The exit code, or None if the terminal was taken from under the program."""

    async def start(self, launch: Launch, *, cleared: bool = False) -> None:
        """Start the program. Any session of the same name is ended first, unless the caller has `cleared` it."""
        # A thread cannot be cancelled, so `close` waits for this one.
        self._starting = asyncio.ensure_future(asyncio.to_thread(self._start, launch, cleared))
        await asyncio.shield(self._starting)

    async def adopt(self) -> bool:
        """Take over the program that an earlier process started under this name, if it still runs."""
        self._starting = asyncio.ensure_future(asyncio.to_thread(self._adopt))
        await asyncio.shield(self._starting)
        return self._leader is not None

    async def send(self, *strokes: Paste | Key, if_column: int | None = None) -> bool:
        """Type into the program's own pane, wherever the focus is, in one call to tmux.

        With `if_column`, nothing is typed unless the cursor is in that column. Returns whether it was typed.
        """
        await self._settle(self._pasting)
        self._pasting = asyncio.ensure_future(asyncio.to_thread(self._send, strokes, if_column))
        return await asyncio.shield(self._pasting)

    async def last_output(self) -> str:
        """Return the last lines of the screen, to explain a failure. Empty if the pane is gone."""
        if not self._id:
            return ""
        try:
            lines = await asyncio.to_thread(self._server.run, "capture-pane", "-p", "-J", "-S", "-50", "-t", self._id)
        except TmuxError:
            return ""
        worded = [line.strip() for line in lines if any(map(str.isalnum, line)) and not line.startswith("Pane is dead")]
        return "\n".join(worded[-_LAST_LINES:])

    async def close(self) -> None:
        """End the program, by force if need be, and its tmux session."""
        if self._starting is None:
            return
        await self._settle(self._starting)
        await self._settle(self._pasting)
        # First a chance to finish writing a transcript or a renewed login.
        if self._leader and not self.ended.done():
            signal_group(self._leader, signal.SIGTERM)
            await asyncio.wait([self.ended], timeout=_GRACE_S)
        if self._leader and not self.ended.done():
            await asyncio.to_thread(kill_process_tree, self._leader)
            await asyncio.wait([self.ended], timeout=_GRACE_S)
        await asyncio.to_thread(self._server.end_session, self._name)

    @staticmethod
    async def _settle(work: asyncio.Future[None] | asyncio.Future[bool] | None) -> None:
        if work:
            with suppress(TmuxError, OSError):
                await asyncio.shield(work)

    def _file(self, suffix: str) -> Path:
        return self._server.file(self._name, suffix)

    def _adopt(self) -> None:
        if self._file("exit").exists() and (found := self._server.first_pane(self._name)):
            reader = FileIO(os.open(self._file("exit"), os.O_RDONLY | os.O_NONBLOCK))
            self._id, self._leader = found
            threading.Thread(target=self._watch, args=(reader, self._leader), name=self._name, daemon=True).start()

    def _start(self, launch: Launch, cleared: bool) -> None:
        if not cleared:
            self._server.end_session(self._name)
        if launch.afterwards:
            write_private(self._file("after"), "\n".join([*_exports(launch), shlex.join(launch.afterwards)]))
        script, pipe = self._file("sh"), self._file("exit")
        write_private(script, _launcher(launch, pipe))
        os.mkfifo(pipe, 0o600)
        reader = FileIO(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))
        try:
            # Until the shell has opened its end, ours keeps the pipe from looking finished.
            with pipe.open("wb"):
                command = ["/usr/bin/env", "-i", "/bin/sh", str(script)]
                self._id, self._leader = self._server.new_session(self._name, command)
                waiting = select.poll()
                waiting.register(reader, select.POLLIN)
                if not waiting.poll(_SHELL_S * 1000):
                    raise TmuxError(f"tmux made a session, but its shell did not start in {_SHELL_S} s.")
        except BaseException:
            reader.close()
            raise
        threading.Thread(target=self._watch, args=(reader, self._leader), name=self._name, daemon=True).start()

    def _watch(self, reader: FileIO, leader: int) -> None:
        # A thread, since macOS's event loop is not told when a named pipe closes.
        with reader:
            os.set_blocking(reader.fileno(), True)
            code = reader.readall().strip()
        # After a hang-up, a program may need a moment to end its own children.
        deadline = time.monotonic() + (0 if code else _HANG_UP_S)
        with suppress(OSError):
            while time.monotonic() < deadline:
                os.killpg(leader, 0)
                time.sleep(0.01)
        signal_group(leader, signal.SIGKILL)
        with suppress(RuntimeError):  # The event loop has closed.
            self._loop.call_soon_threadsafe(self.ended.set_result, int(code) if code else None)

    def _send(self, strokes: Sequence[Paste | Key], if_column: int | None) -> bool:
        commands = before_typing(self._id)
        for stroke in strokes:
            if isinstance(stroke, Key):
                press = f"send-keys -t {self._id} {stroke.name}"
                needed = f"#{{||:#{{session_attached}},#{{C/r:^[{stroke.undoes}]}}}}"
                commands.append(f"if-shell -F -t {self._id} '{needed}' '{press}'" if stroke.undoes else press)
            else:
                commands.append(f"set-buffer -b {self._name} -- {_quoted(stroke.text)}")
                commands.append(f"paste-buffer -p -r -d -b {self._name} -t {self._id}")
        # A file, since a command line is short and shows in the process list.
        keys = self._file("keys")
        keys.write_text("\n".join(commands) + "\n", encoding="ascii")
        # Pasting into a dead pane crashes some versions of tmux, and with it every other agent.
        wanted = "#{==:#{pane_dead},0}"
        if if_column is not None:
            wanted = f"#{{&&:{wanted},#{{==:#{{cursor_x}},{if_column}}}}}"
        try:
            typing = f"source-file {_quoted(glob.escape(str(keys)))}"
            return not self._server.run("if-shell", "-F", "-t", self._id, wanted, typing, "display-message -p no")
        finally:
            keys.unlink(missing_ok=True)


def _launcher(launch: Launch, pipe: Path) -> str:
    return "\n".join(
        [
            f"exec 9>{shlex.quote(str(pipe))}",
            'command -p rm -f -- "$0"',
            "echo >&9",
            # The shell outlives these signals, to report what they did to the program.
            "trap : INT QUIT TERM",
            *_exports(launch),
            f"cd {shlex.quote(str(launch.directory))} && {shlex.join(launch.command)} 9>&-",
            "echo $? >&9\n",
        ]
    )


def _exports(launch: Launch) -> list[str]:
    return [f"export {name}={shlex.quote(value)}" for name, value in launch.variables.items()]


def _quoted(text: str) -> str:
    """Return text for a tmux command, with every byte in octal so that tmux interprets none of it."""
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'
