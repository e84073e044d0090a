"""What a backend is told: the message, and whatever it missed of the conversation as the participant saw it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import JsonValue

from oz_jupyter.model.notebook import limit
from oz_jupyter.model.parts import Cell, ContextPart, EditPart, data_of, only, text_of, worded
from oz_jupyter.model.state import SessionState, TurnState

# Characters. A long conversation must not overflow the context of the model that takes it over.
MAX_MISSED = 100_000
_EDITS_TOLD = 10
_UNKNOWN = "Its result was lost, so it may or may not have had its effect. Check before you repeat it."


@dataclass(frozen=True)
class Call:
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
    calls: tuple[Call, ...] = ()


@dataclass(frozen=True)
class Prompt:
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
    calls: tuple[Call, ...] = ()
    """Made for this message already, in an earlier attempt or by the operator."""
    number: int = 1
    """Which of the participant's messages in this chat it is."""
    notebook: dict[str, JsonValue] | None = None
    """What came with the message: `cells`, the `active` one's id, a `selection`, and what became of earlier `edits`."""


@dataclass(frozen=True)
class Memory:
    """What one agent believes each turn's reply was."""

    replies: Mapping[int, str] = field(default_factory=dict)
    last: int | None = None
    """The turn for which it last wrote anything."""

    def after(self, turn: int, written: str, told: Mapping[int, str]) -> "Memory":
        return Memory({**self.replies, **told, turn: written}, turn if written else self.last)


def prompt_for(session: SessionState, turn: TurnState, memory: Memory) -> tuple[Prompt, dict[int, str]]:
    """The prompt for an agent with that memory, and the replies that it puts right."""
    others = (each for each in session.turns.values() if each.chat == turn.chat and each is not turn)
    past = [each for each in others if each.visible and (each.status != "open" or each.number < turn.number)]
    wrong = [each for each in past if memory.replies.get(each.number) != worded(each.shown)]
    rejections = [attempt for attempt in turn.attempts if attempt.status == "rejected"]
    draft = next((attempt.draft for attempt in reversed(rejections) if attempt.draft), None)
    note = next((attempt.note for attempt in reversed(rejections) if attempt.note), None)
    prompt = Prompt(
        text=text_of(turn.prompt or ()),
        data=data_of(turn.prompt or ()),
        missed=_latest(wrong, memory.last),
        rejected=worded(draft) if draft else None,
        note=" ".join(filter(None, [turn.instruction, note])) or None,
        notebook=_notebook(session, turn),
        shown=text_of(turn.shown),
        history=_latest(past, None),
        calls=_calls(turn),
        number=1 + sum(each.prompt is not None and each.number < turn.number for each in past),
    )
    return prompt, {each.number: worded(each.shown) for each in wrong}


def _notebook(session: SessionState, turn: TurnState) -> dict[str, JsonValue] | None:
    shared = shared_with(session, turn)
    told: dict[str, JsonValue] = shared.model_dump(mode="json", exclude_defaults=True) if shared else {}
    recent = [each for each in session.edits.values() if each.status is None or each.settled_in >= turn.number - 1]
    edits: list[JsonValue] = [
        {"cell": each.part.cell, "status": each.status or "not accepted yet"} for each in recent[-_EDITS_TOLD:]
    ]
    return told | ({"edits": edits} if edits else {}) or None


def shared_with(session: SessionState, turn: TurnState) -> ContextPart | None:
    """With the edits that an earlier attempt has applied already."""
    shared = limit(next(iter(only(ContextPart, turn.prompt or turn.shared)), None), session.settings.context)
    made = [edit for edit in only(EditPart, turn.shown) if session.settled(turn).get(edit.id) in (None, "applied")]
    if shared is None or not made:
        return shared
    cells = {cell.id: cell for cell in shared.cells} | {
        edit.cell: Cell(id=edit.cell, type=edit.cell_type, source=edit.new) for edit in made
    }
    return shared.model_copy(update={"cells": tuple(cells.values())})


def _calls(turn: TurnState) -> tuple[Call, ...]:
    told = {"ok": "{}", "error": "It failed: {}", "interrupted": _UNKNOWN, "running": _UNKNOWN}
    began = (each for each in turn.calls if each.status != "denied")
    return tuple(Call(each.name, each.input, told[each.status].format(each.output)) for each in began)


def _latest(turns: list[TurnState], seen: int | None) -> tuple[Exchange, ...]:
    exchanges: list[Exchange] = []
    size = 0
    for turn in reversed(turns):
        prompt = worded(turn.prompt) if turn.prompt else None
        exchange = Exchange(prompt, worded(turn.shown), turn.number == seen, _calls(turn))
        size += len(prompt or "") + len(exchange.reply) + sum(len(call.output) for call in exchange.calls)
        if exchanges and size > MAX_MISSED:
            break
        exchanges.append(exchange)
    return tuple(reversed(exchanges))
