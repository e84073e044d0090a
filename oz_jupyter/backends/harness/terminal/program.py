"""Works out what to run in a terminal backend's place, from its `command`."""

import os
import shutil
from pathlib import Path

from oz_jupyter.backends.contract import AgentGoneError, Setup
from oz_jupyter.runner.environment import Environment
from oz_jupyter.runner.places.plan import SYSTEM_PATH, Program

_LARGEST = 2**20
# A terminal that is left to edit lines cuts them at 4,096 bytes, and on macOS at 1,024. A small image has no stty.
# The program gets the foreground to itself, or Ctrl-C would also end the place's command, such as bwrap.
_LAUNCH = """
import os, signal, sys, termios
mode = termios.tcgetattr(0)
mode[3] &= ~termios.ICANON
mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
termios.tcsetattr(0, termios.TCSANOW, mode)
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
for number in (signal.SIGTTOU, signal.SIGTSTP):
    signal.signal(number, signal.SIG_IGN)
group = os.getpgrp()
try:
    os.setpgid(0, 0)
    os.tcsetpgrp(0, os.getpid())
except OSError:
    os.setpgid(0, group)
try:
    os.execvp(sys.argv[1], sys.argv[1:])
except OSError as error:
    sys.exit(f"{sys.argv[1]} cannot be run in this place: {error.strerror}")
"""


def sees_this_computer(setup: Setup) -> bool:
    return setup.backend.runs_in.kind in ("local", "wrapper")


def find_program(setup: Setup) -> Program:
    name, *arguments = setup.backend.command
    kind, own = setup.backend.runs_in.kind, _study_files(setup)
    for path in own.values():
        if not path.is_file():
            raise AgentGoneError(f"The command names {path}, which is not a file. Paths start from the study's folder.")
    if name in own and not os.access(own[name], os.X_OK):
        raise AgentGoneError(f'{name} may not be run. Use chmod +x, or name what runs it: ["python3", "{name}"]')
    program = str(own.get(name, name))
    if name not in own and (sees_this_computer(setup) or kind == "sandbox"):
        # A sandbox is shown the system whole, but of a virtual environment it would get one file.
        system = shutil.which(name, path=SYSTEM_PATH) if kind == "sandbox" else None
        if not (found := system or shutil.which(os.path.expanduser(name))):  # noqa: PTH111
            raise AgentGoneError(
                f"The program {name} is not on the PATH where Oz runs. Install it, or write its path, "
                f'such as "./{Path(name).name}" for a file in the study\'s folder.'
            )
        program = str(Path(found).absolute())
    return Program(Path(name).name, (program, *(str(own.get(word, word)) for word in arguments)))


async def command_in(environment: Environment, setup: Setup) -> list[str]:
    """Return the command to run, after copying the study's files that it names to a place that cannot see them."""
    copies: dict[str, str] = {}
    for path in () if sees_this_computer(setup) else _study_files(setup).values():
        try:
            text = path.read_bytes().decode() if path.stat().st_size <= _LARGEST else None
        except UnicodeDecodeError:
            text = None
        if text is None:
            raise AgentGoneError(
                f"Oz copies only text files of up to 1 MB to a sandbox or host. Install {path.name} there."
            )
        copy = environment.folder / "program" / path.as_posix().removeprefix(f"{setup.study.absolute()}/").lstrip("/")
        await environment.write(copy, text, executable=True)
        copies[str(path)] = str(copy)
    return [environment.python, "-I", "-S", "-c", _LAUNCH, *(copies.get(word, word) for word in environment.command)]


def _study_files(setup: Setup) -> dict[str, Path]:
    name, *arguments = setup.backend.command
    words = [word for word in arguments if word.startswith("./")]
    words += [name] if "/" in name and not name.startswith(("/", "~")) else []
    return {word: Path(os.path.normpath(setup.study.absolute() / word)) for word in words}
