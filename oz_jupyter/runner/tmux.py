"""A study's private tmux server. Every call here blocks, so keep them off the event loop."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from oz_jupyter.core.errors import OzError

_START_S = 20
_START_TRIES = 3
_AFTERWARDS_S = 30
_OPTIONS = (
    # A dead pane keeps its last output for the operator.
    ("set", "-g", "remain-on-exit", "on"),
    # Otherwise whoever attaches would copy variables of theirs into the session.
    ("set", "-g", "update-environment", ""),
    ("set", "-g", "default-shell", "/bin/sh"),
    ("set", "-s", "escape-time", "10"),
    # No program may write to the clipboard of whoever is attached.
    ("set", "-s", "set-clipboard", "off"),
    ("set", "-g", "status-left", ""),
    ("set", "-g", "status-right", "To leave the agent running: Ctrl-b, then d "),
    ("set", "-g", "status-right-length", "50"),
    # There is no shell to bring a suspended program back.
    ("bind", "-n", "C-z", "display-message", "An agent cannot be suspended. To leave it running: Ctrl-b, then d"),
)


class TmuxError(OzError):
    """tmux is missing, or refused a command."""


def find_tmux() -> str:
    """Return the path of tmux, or raise `TmuxError` with how to install it."""
    if found := shutil.which("tmux"):
        return found
    if sys.platform == "win32":
        raise TmuxError("A harness needs tmux, which Windows does not have. Run Oz inside WSL.")
    cure = "brew install tmux" if sys.platform == "darwin" else "sudo apt-get install tmux"
    raise TmuxError(f"A harness needs tmux, which is not installed. Run: {cure}")


def signal_group(leader: int, number: int) -> None:
    # macOS answers EPERM for a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def kill_process_tree(leader: int) -> None:
    """Kill a process group, and the descendants that have left it."""
    import psutil

    # Stopped first, so that none starts another or loses its parent while they are being found.
    signal_group(leader, signal.SIGSTOP)
    with suppress(psutil.Error):
        for process in psutil.Process(leader).children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
    signal_group(leader, signal.SIGKILL)


def before_typing(pane: str) -> list[str]:
    """Return the tmux commands that end scrolling and copying to other panes, so that keys reach only this pane."""
    return [f"copy-mode -q -t {pane}", f"set -p -t {pane} synchronize-panes off"]


class TmuxServer:
    """One study's tmux server, which starts with its first session and exits with its last."""

    def __init__(self, sockets: Path) -> None:
        self.folder = sockets
        self.socket = sockets / "tmux"

    def run(self, *arguments: str) -> list[str]:
        """Run a tmux command, and return the lines of its output. Raises `TmuxError`."""
        from libtmux import Server

        find_tmux()
        done = Server(socket_path=self.socket).cmd(*arguments)
        if done.returncode:
            raise TmuxError(f"tmux said: {' '.join(done.stderr) or 'nothing, and failed'}.")
        return done.stdout

    def new_session(self, name: str, command: list[str]) -> tuple[str, int]:
        """Run `command` in a new session. Returns the pane's id, and the leader of its process group."""
        options = [word for option in _OPTIONS for word in (*option, ";")]
        session = ["new-session", "-d", "-s", name, "-n", "agent", "-x", "120", "-y", "40"]
        session += ["-P", "-F", "#{pane_id} #{pane_pid}"]
        line = [find_tmux(), "-u", "-S", str(self.socket), "-f", os.devnull, "start-server", ";", *options, *session]
        # Not through libtmux: a server keeps the environment of the call that starts it, and libtmux passes on ours.
        variables = {"PATH": os.defpath, "HOME": str(self.folder), "SHELL": "/bin/sh"}
        variables |= {key: os.environ[key] for key in ("LANG", "LC_ALL", "LC_CTYPE") if key in os.environ}
        # A server that is just exiting, because its last session closed, drops the call.
        for _ in range(_START_TRIES):
            try:
                done = subprocess.run(
                    [*line, *command, ";", "set", "-F", "-t", f"={name}:", "@oz_pane", "#{pane_id}"],
                    env=variables,
                    cwd="/",
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    timeout=_START_S,
                )
            except subprocess.TimeoutExpired:
                raise TmuxError(f"tmux did not answer in {_START_S} s. Close the study and open it again.") from None
            if done.stdout.startswith("%"):
                pane, leader = done.stdout.split()
                return pane, int(leader)
        raise TmuxError(f"tmux could not start a session: {done.stderr.strip()}. Oz needs tmux 3.2 or later.")

    def sessions(self) -> list[str]:
        """Return the names of the sessions."""
        return self._list("list-sessions", "-F", "#{session_name}")

    def end_session(self, name: str) -> None:
        """End a session and whatever runs in its panes, if there is one."""
        # tmux only hangs up, which a stuck program ignores.
        for pid in filter(None, self._list("list-panes", "-s", "-t", f"={name}:", "-F", "#{?pane_dead,,#{pane_pid}}")):
            kill_process_tree(int(pid))
        self._list("kill-session", "-t", f"={name}")
        afterwards = self.file(name, "after")
        if afterwards.exists():
            with suppress(subprocess.TimeoutExpired):
                quiet = subprocess.DEVNULL
                command = ["/bin/sh", str(afterwards)]
                subprocess.run(command, env={}, stdin=quiet, stdout=quiet, stderr=quiet, timeout=_AFTERWARDS_S)
        self.remove_files(name)

    def remove_files(self, name: str) -> None:
        for suffix in ("sh", "exit", "keys", "mark", "after"):
            self.file(name, suffix).unlink(missing_ok=True)
        for suffix in ("link", "run"):
            shutil.rmtree(self.file(name, suffix), ignore_errors=True)

    def clear(self, keep: Collection[str] = ()) -> None:
        """End every other session, and tidy up after those that went with their tmux server."""
        lost = {path.stem for suffix in ("after", "link") for path in self.folder.glob(f"*.{suffix}")}
        for name in {*self.sessions(), *lost} - set(keep):
            self.end_session(name)
        if not keep:
            self._list("kill-server")

    def file(self, name: str, suffix: str) -> Path:
        """Return the path of one of a session's own files, which are removed when it ends."""
        return self.folder / f"{name}.{suffix}"

    def first_pane(self, name: str) -> tuple[str, int] | None:
        """Return the pane's id and leader, as `new_session` did, or None if that pane's program has ended."""
        form = "#{?#{==:#{pane_id},#{@oz_pane}},#{?pane_dead,,#{pane_id} #{pane_pid}},}"
        for line in filter(None, self._list("list-panes", "-s", "-t", f"={name}:", "-F", form)):
            pane, leader = line.split()
            return pane, int(leader)
        return None

    def own_pane(self, name: str) -> str:
        """Return the id of the pane that `new_session` made, even if somebody has moved it."""
        return self.run("show-options", "-v", "-t", f"={name}:", "@oz_pane")[0]

    def attach_command(self, name: str) -> list[str]:
        """Return the command that opens a session in the caller's terminal."""
        return [find_tmux(), "-u", "-S", str(self.socket), "attach-session", "-t", f"={name}"]

    def _list(self, *arguments: str) -> list[str]:
        """Run a tmux command, and return no lines if there is no tmux, no server or no such session."""
        if not self.socket.exists():
            return []
        try:
            return self.run(*arguments)
        except TmuxError:
            return []
