"""Any command-line agent: messages are pasted into its terminal, and it answers through a small `oz` command."""

import asyncio
import os
import shlex
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel

from oz_jupyter.backends.contract import AgentGoneError, BackendError, Report
from oz_jupyter.backends.envelope import seal
from oz_jupyter.backends.harness import mcp
from oz_jupyter.backends.harness.access import KEY_VARIABLE
from oz_jupyter.backends.harness.agent import HarnessAgent
from oz_jupyter.backends.harness.draft_builder import DraftBuilder
from oz_jupyter.backends.harness.terminal import commands as terminal_commands
from oz_jupyter.backends.harness.terminal.commands import REPORTS, CommandHandler
from oz_jupyter.backends.harness.terminal.program import command_in, find_program, sees_this_computer
from oz_jupyter.backends.keys import cure
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.files.home import read_json
from oz_jupyter.runner.pane import Key, Paste
from oz_jupyter.runner.places.plan import Program

STILL_S = 1.5
"""For how long a screen must not change before a program that never says `oz ready` counts as ready."""
BLANK_S = 8.0
STOP_S = 2.0
_BEFORE_ENTER_S = 0.2
_POLL_S = 0.03
_FILE = "terminal.json"


class _Progress(BaseModel):
    """What Oz must know to adopt a terminal agent after a restart."""

    number: int = 0
    numbers_replies: bool = False
    unanswered: bool = False


class TerminalAgent(HarnessAgent):
    """Drives any command-line program: pastes each message, and waits for its `oz reply`."""

    drops_unanswered = True
    takes_images = False

    @property
    def title(self) -> str:
        return Path(self._setup.backend.command[0]).name

    def _program(self) -> Program:
        return find_program(self._setup)

    async def _prepare(self, instructions: str) -> tuple[list[str], dict[str, str]]:
        environment, setup = self._environment, self._setup
        if taken := {tool.name for tool in setup.tools} & {tool.name for tool in REPORTS}:
            raise AgentGoneError(f"A terminal agent has its own tool called {min(taken)}. Rename the application's.")
        self._commands = CommandHandler(setup, self._access.redact)
        if environment.adopted:
            self._load_progress()
        guides = [instructions, terminal_commands.GUIDE, *([terminal_commands.TOOLS_GUIDE] if setup.tools else [])]
        self._instructions = "\n\n".join(guides)
        address = await environment.listen_unix("oz", self._commands.serve)
        tools = mcp.LazyToolServer([*REPORTS, *setup.tools], self._commands.call, environment.secret)
        self._cleanup.push_async_callback(tools.close)
        port = await environment.listen("tools", tools.carry)
        if environment.adopted:
            return [], {}
        self._save_progress()
        script = environment.runtime / "script.py"
        await environment.write(script, files(__package__).joinpath(script.name).read_text(encoding="utf-8"))
        command = shlex.join([environment.python, "-I", "-S", str(script), str(address)])
        await environment.write(
            environment.runtime / "bin" / "oz", f'#!/bin/sh\nexec {command} "$@"\n', executable=True
        )
        await environment.write(environment.folder / "instructions.md", self._instructions)
        await environment.write(environment.folder / "persona.md", setup.persona)
        environment.command = await command_in(environment, setup)
        access = self._access
        variables = {
            "OZ_INSTRUCTIONS": str(environment.folder / "instructions.md"),
            "OZ_PERSONA": str(environment.folder / "persona.md"),
            "OZ_MCP_URL": f"http://127.0.0.1:{port}/{environment.secret}",
            "OZ_MODEL": access.model,
            "OZ_MODEL_URL": access.url,
            KEY_VARIABLE: access.key,
            access.key_env or KEY_VARIABLE: access.key,
        }
        return [], {name: value for name, value in variables.items() if value}

    def _variables(self) -> dict[str, str]:
        variables = super()._variables()
        # Its own tools are not gated, so there is no call to keep git from.
        del variables["GIT_DIR"]
        path = os.environ.get("PATH", os.defpath) if sees_this_computer(self._setup) else self._environment.path
        return variables | {"PATH": f"{self._environment.runtime / 'bin'}:{path}"}

    async def _await_ready(self) -> None:
        if self._environment.adopted:
            return
        clock = asyncio.get_running_loop().time
        screen, began, changed = "", clock(), clock()
        while clock() < (min(changed + STILL_S, began + 4 * BLANK_S) if screen else began + BLANK_S):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._commands.ready.wait(), 0.1)
                return
            if (now := await self._pane.last_output()) != screen:
                screen, changed = now, clock()

    async def draft(self, prompt: Prompt, report: Report) -> str:
        self._prompt = prompt
        return await super().draft(prompt, report)

    async def _deliver(self, builder: DraftBuilder) -> None:
        commands = self._commands
        commands.number += 1
        line = builder.line
        if commands.number == 1:  # A model has no other way to learn its instructions.
            line = seal(replace(self._prompt, note=f"{self._instructions}\n\n{self._prompt.note or ''}".strip()))
        before = await self._pane.last_output()
        await self._pane.send(Paste(f"Message {commands.number}. {line}"))
        await self._await_paste(before)
        commands.builder, builder.accepted = builder, True
        self._save_progress()
        await self._pane.send(Key("Enter"))

    async def _await_paste(self, before: str) -> None:
        """Wait until the paste has been read. Some programs take an Enter that comes sooner for a new line."""
        clock = asyncio.get_running_loop().time
        screen, began, changed = before, clock(), clock()
        while clock() < (began + 1 if screen == before else min(changed + _BEFORE_ENTER_S, began + 3)):
            await asyncio.sleep(_POLL_S)
            if (now := await self._pane.last_output()) != screen:
                screen, changed = now, clock()

    async def _await_end(self, builder: DraftBuilder) -> None:
        await builder.ended.wait()
        self._save_progress()

    async def _halt(self) -> None:
        commands, builder = self._commands, self._commands.builder
        if not (builder and builder.running):
            return
        commands.ready.clear()
        await self._pane.send(Key("C-c"))
        signs = [asyncio.create_task(sign.wait()) for sign in (builder.ended, commands.ready)]
        try:
            stopped, _ = await asyncio.wait(signs, timeout=STOP_S, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for sign in signs:
                sign.cancel()
        if not (stopped or commands.numbers_replies):
            raise AgentGoneError(
                f"{self.title} did not say that it had stopped, and a late answer could pass for the next one. "
                "The next draft starts it again."
            )
        builder.end()
        self._save_progress()

    def _result(self, builder: DraftBuilder) -> str:
        if builder.failure is None:
            return super()._result(builder)
        failure = self._access.redact(builder.failure).strip()[:600] or "It gave no reason."
        advice = cure(failure, self._access.source.url, self._access.key_env)
        raise BackendError(f"{self.title} could not answer: {failure}\n{advice}")

    def _save_progress(self) -> None:
        commands = self._commands
        unanswered = bool(commands.builder and commands.builder.running)
        progress = _Progress(number=commands.number, numbers_replies=commands.numbers_replies, unanswered=unanswered)
        (self._setup.folder / _FILE).write_text(progress.model_dump_json(), encoding="ascii")

    def _load_progress(self) -> None:
        progress = read_json(_Progress, self._setup.folder / _FILE)
        if progress is None or progress.unanswered:
            raise AgentGoneError("It is still at work on a message, whose answer could pass for the next one.")
        self._commands.number, self._commands.numbers_replies = progress.number, progress.numbers_replies
