"""Finds a study's agents from outside, as `ps` would."""

from contextlib import suppress

import psutil

from oz_jupyter.files.home import StudyHome
from oz_jupyter.runner.tmux import TmuxError, TmuxServer


def tmux_of(folder):
    return TmuxServer(StudyHome.of(folder).sockets())


def processes(folder, name=""):
    """Everything that runs in the panes of the tmux sessions whose names start so."""
    found = []
    with suppress(TmuxError):
        for line in tmux_of(folder).run("list-panes", "-a", "-F", "#{session_name} #{pane_pid}"):
            if line.startswith(name):
                with suppress(psutil.NoSuchProcess):
                    leader = psutil.Process(int(line.split()[1]))
                    found += [leader, *leader.children(recursive=True)]
    return found


def alive(found):
    def living(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(living, found))


def kill(found):
    assert found
    for process in reversed(found):
        with suppress(psutil.NoSuchProcess):
            process.kill()
