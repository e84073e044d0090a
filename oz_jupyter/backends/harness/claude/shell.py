"""Claude Code's shell, which runs the commands that the gate allowed and no other.

Shell mode passes no hook, and a "!" typed just as a message is pasted must not turn the message into a command. So an
allowed command is saved under a random name, and the shell runs only a line that holds such a name. That also keeps
Claude Code from overruling the operator with checks of its own.
"""

import secrets
import shlex

from oz_jupyter.backends.harness.access import KEY_VARIABLE
from oz_jupyter.backends.harness.claude.config import PLAN_TOKEN
from oz_jupyter.runner.environment import Environment

_SCRIPT = """#!/bin/sh
unset {hidden}
for allowed in {folder}/*; do
    case $1 in *"${{allowed##*/}}"*) test -f "$allowed" && exec bash -c "$1" ;; esac
done
echo 'The shell is off in this terminal.' >&2
exit 1
"""
_HIDDEN = (KEY_VARIABLE, PLAN_TOKEN, "ANTHROPIC_BASE_URL", "CLAUDE_SECURESTORAGE_CONFIG_DIR", "GIT_DIR")


class Shell:
    """Installs the shell script, and keeps the commands that it may run."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._folder = environment.runtime / "allowed"
        self._any_saved = environment.adopted
        # Not beside the commands: a temporary folder may forbid programs.
        self.path = environment.folder / "shell"

    async def install(self) -> None:
        script = _SCRIPT.format(hidden=" ".join(_HIDDEN), folder=shlex.quote(str(self._folder)))
        await self._environment.write(self.path, script, executable=True)

    async def allow(self, command: str) -> str:
        """Save an allowed command, and return the line that runs it."""
        self._any_saved = True
        await self._environment.write(saved := self._folder / secrets.token_hex(8), command)
        return shlex.join(["bash", str(saved)])

    async def forget(self) -> None:
        if self._any_saved:
            self._any_saved = False
            await self._environment.remove(self._folder, "*")
