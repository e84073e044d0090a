"""The `script` kind: rules or a list of replies, from a file."""

import asyncio
import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field, JsonValue

from oz_jupyter.backends.contract import BackendError, Report, Setup, Text
from oz_jupyter.core.errors import OzError, in_item
from oz_jupyter.core.names import name_key
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.settings.patterns import SEARCHED, Pattern, search
from oz_jupyter.core.written import Table, Texts, parse
from oz_jupyter.files.paths import path_in
from oz_jupyter.files.text import read_text, read_toml


class ScriptRule(Table):
    """A rule of a script: when it applies, the tool to call if any, and the reply."""

    when: Texts = ()
    pattern: Pattern | None = None
    reply: str
    tool: str | None = None
    input: dict[str, JsonValue] = Field(default_factory=dict)

    def match(self, text: str) -> dict[str, str] | None:
        """Return the pattern's named groups if the rule applies, and else None."""
        spaced = _spaced(text)
        if self.when and not any(_has_phrase(spaced, _spaced(phrase)) for phrase in self.when):
            return None
        found = search(self.pattern or "", text[:SEARCHED])
        return found.groupdict("") if found else None


class ReplyScript(Table):
    """The contents of a script file."""

    rules: tuple[ScriptRule, ...] = ()
    """Start each rule with a line [[rules]], in two pairs of brackets."""
    replies: tuple[str, ...] = ()
    default: str | None = None

    def has_reply(self, text: str) -> bool:
        """Return whether the script answers this as a chat's first message."""
        return (
            bool(self.replies) or self.default is not None or any(rule.match(text) is not None for rule in self.rules)
        )

    def check_written(self) -> None:
        if not (self.rules or self.replies or self.default):
            raise OzError("It holds no reply.")


def read_script(study: Path, file: str) -> ReplyScript:
    """Return the script in a file of the study, or raise `OzError` with the mistake."""
    path = path_in(study, file)
    if path.suffix.lower() not in (".toml", ".txt", ".md"):
        raise OzError(f"A script is a .toml file of rules, or a .txt or .md file of replies, and {path} is neither.")
    try:
        written = read_toml(path) if path.suffix.lower() == ".toml" else {"replies": _listed(read_text(path))}
    except OSError as error:
        raise OzError(
            f"Cannot read the script {path}: {error.strerror}. Paths start from the study's folder."
        ) from None
    try:
        return parse(ReplyScript, written)
    except OzError as error:
        raise OzError(f"{path}: {in_item(error, 'rules', 'rule')}{error}") from None


class ScriptAgent:
    """An agent that answers from a script file."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup

    async def start(self) -> str | None:
        return None

    async def draft(self, prompt: Prompt, report: Report) -> str:
        # Read each time, so that a pilot can be put right between two messages.
        script = await asyncio.to_thread(read_script, self._setup.study, self._setup.backend.file or "")
        reply = await self._reply(script, prompt)
        report(Text(reply))
        return reply

    async def interrupt(self) -> bool:
        return True

    async def close(self) -> None:
        """Do nothing, since no process was started."""

    async def _reply(self, script: ReplyScript, prompt: Prompt) -> str:
        for rule in script.rules:
            if (values := rule.match(prompt.text)) is None:
                continue
            if rule.tool:
                arguments = {
                    key: _fill(value, values) if isinstance(value, str) else value for key, value in rule.input.items()
                }
                result = await self._setup.call_tool(rule.tool, arguments)
                if result.outcome != "ok":
                    raise BackendError(f"The script's call of {rule.tool} gave no result: {result.output}")
                values["result"] = result.output
            return _fill(rule.reply, values)
        if prompt.number <= len(script.replies):
            return script.replies[prompt.number - 1]
        if script.default is None:
            raise BackendError("The script has no reply to this message. Answer by hand, or give the script a default.")
        return script.default


def _listed(text: str) -> JsonValue:
    pieces = re.split(r"^[ \t]*-{3,}[ \t]*$", text, flags=re.MULTILINE)
    return [piece.strip() for piece in (pieces if len(pieces) > 1 else text.split("\n")) if piece.strip()]


def _spaced(text: str) -> str:
    return " ".join(name_key(text).replace("’", "'").split())


def _has_phrase(text: str, phrase: str) -> bool:
    """Return whether the text has the phrase: as whole words, in languages that put spaces between words."""
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])", text))


def _fill(template: str, values: Mapping[str, str]) -> str:
    """Replace each `{name}` that has a value. Other braces stay, since replies hold code."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)
