"""Claude Code's shell, which runs one command for each that the gate allowed.

Shell mode passes no hook, and a "!" typed just as a message is pasted must not turn the message into a command.
"""

import secrets
import shlex

from oz_jupyter.backends.harness.access import KEY_VARIABLE
from oz_jupyter.backends.harness.claude_config import PLAN_TOKEN
from oz_jupyter.runner.site import Site

_SCRIPT = """#!/bin/sh
unset {secrets}
for ticket in {tickets}/*; do
    # Only one of two commands can remove the same ticket.
    if command -p rm -- "$ticket" 2>/dev/null; then
        exec bash -c "$1"
    fi
done
echo 'The shell is off in this terminal.' >&2
exit 1
"""


class Shell:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._tickets = site.runtime / "tickets"
        self._issued = site.adopted
        # Not beside the tickets: a temporary folder may forbid programs.
        self.path = site.folder / "shell"

    async def install(self) -> None:
        hidden = f"{KEY_VARIABLE} {PLAN_TOKEN} ANTHROPIC_BASE_URL CLAUDE_SECURESTORAGE_CONFIG_DIR"
        script = _SCRIPT.format(secrets=hidden, tickets=shlex.quote(str(self._tickets)))
        await self._site.write(self.path, script, executable=True)

    async def allow_one(self) -> None:
        self._issued = True
        await self._site.write(self._tickets / secrets.token_hex(8), "")

    async def allow_none(self) -> None:
        if self._issued:
            self._issued = False
            await self._site.remove(self._tickets, "*")
