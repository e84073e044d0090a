"""What the rehearsal model answers: a directive in the message if there is one, else an improvised reply."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field

from pydantic import JsonValue

from oz_jupyter.backends.rehearsal.editing import ScriptedCall, asks_for_change, next_move, shell_call
from oz_jupyter.backends.rehearsal.replies import announce, improvise
from oz_jupyter.backends.rehearsal.structured import by_instruction
from oz_jupyter.core.parts import fenced
from oz_jupyter.core.settings.backend import REHEARSAL
from oz_jupyter.features.project.prompts import ABOUT_PROJECT
from oz_jupyter.features.stages.verdicts import REVIEW_INSTRUCTION

_DIRECTIVE = re.compile(r"\[\[(say|slow|fail|hang|tool|shell)(?:\s(.*?))?\]\](?!\])", re.DOTALL)
_TOOL = re.compile(r"\[\[tool\s+([\w.-]+)\s*")
_REVISE, _APPROVE = "Put it another way, and more briefly.\nVERDICT: REVISE", "That will do.\nVERDICT: APPROVE"
_PIECES = 24
_PIECE_GAP_S = 0.02
_LINE_GAP_S = 0.1


@dataclass(frozen=True)
class RehearsalRequest:
    """One call to the model."""

    message: str
    """The participant's own words."""
    system: str = ""
    rejected: str | None = None
    shown: str = ""
    results: tuple[str, ...] = ()
    """What the tools that the model just called gave back."""
    tools: tuple[str, ...] = ()
    """One that is offered in a namespace is written `NAMESPACE__NAME`."""
    texts: tuple[str, ...] = ()
    """Each text that was sent since the model last spoke, as it arrived."""
    asked: str = ""
    all_results: tuple[str, ...] = ()
    """The participant's last words, also after a tool call, and what every tool has given back since."""
    body: JsonValue = field(default=None, repr=False)
    key: str | None = field(default=None, repr=False)

    def offered(self, name: str) -> str | None:
        """Return the offered tool that `name` means, or None. Harnesses differ in case and in prefixes."""
        same = (tool for tool in self.tools if tool.lower() == name.lower())
        prefixed = (tool for tool in self.tools if tool.lower().endswith(f"__{name.lower()}"))
        return next(same, None) or next(prefixed, None)


@dataclass(frozen=True)
class Answer:
    """What the rehearsal model does for one request: text in pieces, a tool call, or an error status."""

    pieces: tuple[str, ...] = ()
    gap_s: float = 0.0
    call: ScriptedCall | None = None
    status: int = 200
    hang: bool = False
    """Fall silent after the pieces, until the caller gives up."""
    headers: Mapping[str, str] = field(default_factory=dict)
    model: str = REHEARSAL

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    async def stream(self) -> AsyncIterator[str]:
        """Yield the pieces, with a pause between them."""
        for index, piece in enumerate(self.pieces):
            if index:
                await asyncio.sleep(self.gap_s)
            yield piece
        if self.hang:
            await asyncio.Event().wait()


RehearsalScript = Callable[[RehearsalRequest], Answer | str]


def answer(script: RehearsalScript, request: RehearsalRequest) -> Answer:
    """Return the script's answer to a request. Plain text becomes an `Answer` in one piece."""
    given = script(request)
    return Answer((given,)) if isinstance(given, str) else given


def default_script(request: RehearsalRequest) -> Answer:
    if _is_editing(request):
        move = next_move(request.asked, request.offered, request.all_results)
        if isinstance(move, ScriptedCall):
            return Answer(call=move)
        return _paced(announce(move, request.system) if move else improvise(request.asked, request.system, None, ""))
    if request.results:
        return Answer((f"Here is what I found:\n\n{fenced(request.results[-1].strip())}",))
    if REVIEW_INSTRUCTION in request.system:
        first = any("This is review 1 " in text for text in request.texts)
        return Answer((_REVISE if first else _APPROVE,))
    # Only as far as the last closing, or each opening that never closes would read all the rest.
    directives = list(_DIRECTIVE.finditer(request.message, 0, request.message.rfind("]]") + 2))
    directed = _follow(directives[-1], request) if directives else None
    if not directed and (shaped := by_instruction(request.system, request.message)):
        return Answer((shaped,))
    return directed or _paced(improvise(request.message, request.system, request.rejected, request.shown))


def _is_editing(request: RehearsalRequest) -> bool:
    writes = ABOUT_PROJECT in request.system and REVIEW_INSTRUCTION not in request.system
    return writes and "[[" not in request.asked and asks_for_change(request.asked)


def _follow(directive: re.Match[str], request: RehearsalRequest) -> Answer | None:
    """Return the answer that a directive asks for, or None if it is malformed and so ordinary text."""
    word, argument = directive[1], directive[2] or ""
    number = int(argument) if re.fullmatch(r"[0-9]{1,5}", argument) else 0
    if word == "say":
        return Answer((argument,))
    if word == "slow" and number:
        lines = "\n".join(f"line {line}" for line in range(1, number + 1))
        return Answer(tuple(lines.splitlines(keepends=True)), _LINE_GAP_S)
    if word == "fail" and 400 <= number < 600:
        return Answer(status=number)
    if word == "hang":
        return Answer(hang=True)
    if word == "shell" and argument:
        return Answer(("Let me check.",), call=shell_call(argument, request.offered))
    if word == "tool" and (tool := _TOOL.match(directive.string, directive.start())):
        # The JSON may itself hold "]]", so it decides where the directive ends.
        rest = directive.string[tool.end() :]
        try:
            arguments = {} if rest.startswith("]]") else json.JSONDecoder().raw_decode(rest)[0]
        except (ValueError, RecursionError):
            return None
        return Answer(("Let me check.",), call=ScriptedCall(tool[1], arguments))
    return None


def _paced(text: str) -> Answer:
    words = re.findall(r"\s*\S+\s*", text)
    size = len(words) // _PIECES + 1
    return Answer(tuple("".join(words[at : at + size]) for at in range(0, len(words), size)), _PIECE_GAP_S)
