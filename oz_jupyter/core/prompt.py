"""What a backend is given to draft from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.core.parts import AttachmentPart
from oz_jupyter.core.tools import Tool


@dataclass(frozen=True)
class PastCall:
    """A call of an application tool. Any effect stands, whatever became of the draft."""

    name: str
    input: JsonValue
    output: str


@dataclass(frozen=True)
class Exchange:
    """An earlier turn. `prompt` is None for an unprompted reply, and `reply` is empty if none was shown."""

    prompt: str | None
    reply: str
    seen: bool = False
    """The agent's last words were a reply to it, so it needs telling only what became of them."""
    calls: tuple[PastCall, ...] = ()
    attachments: tuple[AttachmentPart, ...] = ()
    """The files that came with its message."""


@dataclass(frozen=True)
class OwnRequest:
    """What the participant's own product asked of its model."""

    api: Literal["chat", "responses", "messages"]
    body: dict[str, JsonValue]
    headers: dict[str, str]
    """Those that name the API's version and options."""


@dataclass(frozen=True)
class Prompt:
    """One message to draft a reply to, with all that the backend may know of it."""

    text: str
    data: JsonValue = None
    missed: tuple[Exchange, ...] = ()
    """Earlier turns that this agent did not see, or whose reply was not its draft."""
    rejected: str | None = None
    """The last draft for this message, if the operator turned it down."""
    note: str | None = None
    """What the operator wants instead."""
    shown: str = ""
    """The start of the reply, which the participant already has."""
    history: tuple[Exchange, ...] = ()
    """Every earlier turn as the participant saw it, for an agent that keeps no conversation of its own."""
    calls: tuple[PastCall, ...] = ()
    """Made for this message already, in an earlier attempt or by the operator."""
    number: int = 1
    """Which of the participant's messages in this chat it is."""
    notebook: dict[str, JsonValue] | None = None
    """What came with the message: `cells`, the `active` one's id, a `selection`, and what became of earlier `edits`."""
    draft: str | None = None
    """For a reviewer: the reply to judge."""
    examples: tuple[Exchange, ...] = ()
    """Replies that the operator wrote or corrected, to take the manner from."""
    project: dict[str, JsonValue] | None = None
    """Of the project: the files that were `edited`, the changes that are `not_in_project`, and `preview_errors`."""
    page: JsonValue = None
    """The state of the web page that holds the assistant, as the page gave it."""
    request: OwnRequest | None = None
    """For a model's API, which is sent this in place of the message and the history."""
    attachments: tuple[AttachmentPart, ...] = ()
    """The message's files, and the plots and tables of its cells. `Setup.read_attachment` gives their bytes."""


def with_instruction(prompt: Prompt, instruction: str | None, *, ahead: bool = False) -> Prompt:
    """Return the prompt with an instruction after those that it has, or `ahead` of them."""
    instructions = [instruction, prompt.note] if ahead else [prompt.note, instruction]
    return replace(prompt, note=" ".join(filter(None, instructions)) or None)


@dataclass(frozen=True)
class Memory:
    """What one agent believes each turn's reply was."""

    replies: Mapping[int, str] = field(default_factory=dict)
    last: int | None = None
    """The turn for which it last wrote anything."""

    def after(self, turn: int, written: str, told: Mapping[int, str]) -> "Memory":
        return Memory({**self.replies, **told, turn: written}, turn if written else self.last)


@dataclass(frozen=True)
class Brief:
    """What the agent in one slot is started with."""

    instructions: tuple[str, ...]
    tools: tuple[Tool, ...]
    label: str
    """Names its terminal for the operator."""
    warm: bool
    """It starts as the participant arrives, so that the first turn does not wait."""
    drafts_turns: bool = True
    """If not, it has no terminal to show, and is refused every permission."""
