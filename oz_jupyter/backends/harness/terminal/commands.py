"""Handles a terminal agent's `oz` command, and the MCP tools that do the same."""

import asyncio
import json
from collections.abc import Awaitable, Callable

from pydantic import JsonValue, TypeAdapter

from oz_jupyter.backends.contract import Setup, TypedReply
from oz_jupyter.backends.envelope import unseal
from oz_jupyter.backends.harness.draft_builder import DraftBuilder
from oz_jupyter.core.tools import Tool, ToolResult

GUIDE = """\
These instructions hold for the whole conversation. A line from the participant has a number before its opening, as \
in `Message 7.` They do not see this terminal. Answer by calling the `reply` tool if you have one, and otherwise by \
running this, with the message's number:
oz reply --to 7 <<'END'
Your whole answer, in Markdown
END
If you cannot answer, use `fail` in the same way, with the reason."""
TOOLS_GUIDE = "`oz tool` lists the application's tools, and `oz tool NAME JSON` calls one."

_USAGE = """\
oz ready                             say that you are waiting for a message
oz message [--json]                  print the participant's exact words
oz reply [--to N] [--more] [TEXT]    answer, from standard input if there is no TEXT; --more leaves the answer open
oz fail [--to N] [REASON]            give the turn up
oz tool [NAME [JSON]]                list the application's tools, or call one"""
_NOT_WANTED = "Nobody is waiting for an answer to that message, so it was not sent. Wait for the next one."
_WORDS = TypeAdapter(list[str])
_TEXT = TypeAdapter(str)


def _report_tool(name: str, description: str, **more: JsonValue) -> Tool:
    number: JsonValue = {"type": "integer", "description": "The number of the message."}
    properties: JsonValue = {"to": number, "text": {"type": "string"}, **more}
    return Tool(name=name, description=description, parameters={"properties": properties, "required": ["to", "text"]})


REPORTS = (
    _report_tool("reply", "Send your answer. With `more`, only its next piece.", more={"type": "boolean"}),
    _report_tool("fail", "Say why you cannot answer. The person does not see this."),
)


class CommandHandler:
    """Carries out what a terminal agent asks for, by its `oz` command or by MCP."""

    def __init__(self, setup: Setup, redact: Callable[[str], str]) -> None:
        self._setup = setup
        self._redact = redact
        self.ready = asyncio.Event()
        self.number = 0
        self.builder: DraftBuilder | None = None
        self.numbers_replies = False
        """It has said which message it answers, and from then on it must, so a late answer is known for one."""
        self._unasked = ""

    async def call(self, name: str, arguments: JsonValue) -> ToolResult:
        if name not in ("reply", "fail"):
            return await self._use_tool(name, arguments)
        given = arguments if isinstance(arguments, dict) else {}
        to, text = given.get("to"), given.get("text")
        if type(to) is not int or not isinstance(text, str):
            return ToolResult("error", "Give the number of the message as `to`, and your words as `text`.")
        return self._report(name, text, to, given.get("more") is True)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Answer one run of the `oz` command."""

        async def hear() -> bytes:
            return await reader.readexactly(int(await reader.readline()))

        async def read_input() -> str:
            writer.write(b'{"wants_input": true}\n')
            return _TEXT.validate_json(await hear())

        async def unless_hung_up(work: Awaitable[ToolResult]) -> ToolResult:
            tasks = (working := asyncio.ensure_future(work), asyncio.ensure_future(reader.read(1)))
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                return working.result() if working.done() else ToolResult("error", "")
            finally:
                for task in tasks:
                    task.cancel()

        words = _WORDS.validate_json(await hear())
        match words:
            case ["reply" | "fail" as verb, *rest]:
                result = await self._parse_report(verb, rest, read_input)
            case ["tool", name, *rest] if len(rest) <= 1:
                result = await unless_hung_up(self._parse_call(name, rest[0] if rest else "{}"))
            case _:
                result = self._look_up(words)
        failed = result.outcome != "ok"
        output = f"oz: {result.output}\n" if failed else result.output
        writer.write(json.dumps({"code": int(failed), "output": output}).encode() + b"\n")
        await writer.drain()

    def _look_up(self, words: list[str]) -> ToolResult:
        if words == ["ready"]:
            self.ready.set()
            return ToolResult("ok", "")
        if words == ["tool"]:
            return ToolResult("ok", json.dumps([tool.model_dump() for tool in self._setup.tools]) + "\n")
        if words not in (["message"], ["message", "--json"]):
            return ToolResult("error", f"Here, oz takes only these:\n{_USAGE}")
        if not (self.builder and self.builder.running):
            return ToolResult("error", "No message is waiting for an answer.")
        text, background = unseal(self.builder.line)
        whole = json.dumps({"number": self.number, "text": text, **background}) + "\n"
        return ToolResult("ok", whole if "--json" in words else text)

    async def _parse_report(self, verb: str, words: list[str], read_input: Callable[[], Awaitable[str]]) -> ToolResult:
        # Before the input, which may be slow to come: it is for the message that was open when the command began.
        to, more, number = None, False, self.number
        while words and words[0] in ("--to", "--more", "--"):
            flag, *words = words
            if flag == "--":
                break
            if flag == "--more":
                more = True
            elif words and words[0].isascii() and words[0].isdigit() and len(words[0]) < 10:
                to, words = int(words[0]), words[1:]
            else:
                return ToolResult("error", f"--to takes the number of a message.\n{_USAGE}")
        text = " ".join(words) if words else await read_input()
        if number != self.number and to is None:
            return ToolResult("error", _NOT_WANTED)
        result = self._report(verb, text if words or more else text.removesuffix("\n"), to, more)
        return ToolResult("ok", "") if result.outcome == "ok" else result

    def _report(self, verb: str, text: str, to: int | None, more: bool) -> ToolResult:
        builder, last = self.builder, verb == "fail" or not more
        if builder and builder.running and to is None and self.numbers_replies:
            return ToolResult("error", "Say which message this answers, with --to and its number.")
        self.numbers_replies |= to is not None
        if not (builder and builder.running and to in (None, self.number)):
            self._unasked += text
            if last:
                self._setup.notify(TypedReply(self._redact(self._unasked)))
                self._unasked = ""
            return ToolResult("error", _NOT_WANTED)
        if verb == "fail":
            builder.failure = text
        else:
            builder.add(text)
        if last:
            self._unasked = ""
            builder.end()
        return ToolResult("error", _NOT_WANTED) if builder.abandoned else ToolResult("ok", "Sent.")

    async def _parse_call(self, name: str, written: str) -> ToolResult:
        try:
            arguments = json.loads(written)
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            return ToolResult("error", """A tool's arguments are one JSON object, such as '{"city": "Oslo"}'.""")
        return await self._use_tool(name, arguments)

    async def _use_tool(self, name: str, arguments: JsonValue) -> ToolResult:
        if name not in (names := [tool.name for tool in self._setup.tools]):
            return ToolResult("error", f"There is no tool {name!r}. There are: {', '.join(names) or 'none'}.")
        if self.builder and self.builder.running and self.builder.abandoned:
            return ToolResult("denied", _NOT_WANTED)
        return await self._setup.call_tool(name, arguments)
