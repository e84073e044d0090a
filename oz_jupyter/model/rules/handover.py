"""What a backend is told: the message, and whatever it missed of the conversation as the participant saw it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import JsonValue

from oz_jupyter.model.inclusion import Inclusion
from oz_jupyter.model.notebook import limit
from oz_jupyter.model.parts import Cell, ContextPart, EditPart, Parts, data_of, fenced, only, text_of, worded
from oz_jupyter.model.state.session import SessionState, Work
from oz_jupyter.model.state.study import State
from oz_jupyter.model.state.turn import TurnState

# Characters. A long conversation must not overflow the context of the model that takes it over.
MAX_MISSED = 100_000
_EDITS_TOLD = 10
_EXAMPLES = 5
_LONGEST_EXAMPLE = 4000
_OPERATORS = ("written", "canned", "edited", "replaced")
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
    draft: str | None = None
    """For a reviewer: the reply to judge."""
    examples: tuple[Exchange, ...] = ()
    """Replies that the operator wrote or corrected, to take the manner from."""


@dataclass(frozen=True)
class Memory:
    """What one agent believes each turn's reply was."""

    replies: Mapping[int, str] = field(default_factory=dict)
    last: int | None = None
    """The turn for which it last wrote anything."""

    def after(self, turn: int, written: str, told: Mapping[int, str]) -> "Memory":
        return Memory({**self.replies, **told, turn: written}, turn if written else self.last)


def prompt_for(session: SessionState, work: Work, memory: Memory) -> tuple[Prompt, dict[int, str]]:
    """The prompt for an agent with that memory, and the replies that it puts right."""
    turn, flow, reviewing = work.turn, work.turn.flow, work.attempt.role == "review"
    # A draft at shadow may be written after the reply, and must know no more than the operator did.
    others = (each for each in session.turns.values() if each.chat == turn.chat and each is not turn and each.visible)
    past = [each for each in others if each.number < turn.number or (each.status != "open" and not turn.shadowed)]
    wrong = [each for each in past if memory.replies.get(each.number) != worded(each.shown)]
    rejections = [each for each in turn.attempts if each.status == "rejected" and each.role == work.attempt.role]
    draft = next((attempt.draft for attempt in reversed(rejections) if attempt.draft), None)
    note = next((attempt.note for attempt in reversed(rejections) if attempt.note), None)
    carried = flow.carry.draft if flow and flow.carry else None
    if flow and flow.feedback is not None and not reviewing:
        draft, note = carried, f"Revise it. {flow.feedback}"
    gist = turn.gist and f"Write out this gist as the reply, adding no claim of your own: {turn.gist}"
    fault = turn.fault.instruction if turn.fault else None
    if reviewing and flow:
        review = f"This is review {flow.rounds.get(flow.stage, 0) + 1} of this reply."
        instructions = [review, note, fault and f"Let this pass, since it is meant: {fault}"]
    else:
        secretly = fault and f"For this reply only, and without ever saying so: {fault}"
        instructions = [turn.instruction, gist, secretly, note]
    prompt = Prompt(
        text=text_of(turn.prompt or ()),
        data=data_of(turn.prompt or ()),
        missed=_latest(wrong, memory.last),
        rejected=worded(draft) if draft and not reviewing else None,
        draft=_for_review(carried or ()) if reviewing else None,
        note=" ".join(filter(None, instructions)) or None,
        notebook=_notebook(session, turn),
        shown="" if turn.shadowed else text_of(turn.shown),
        history=_latest(past, None),
        calls=_calls(turn),
        number=1 + sum(each.prompt is not None and each.number < turn.number for each in past),
    )
    return prompt, {each.number: worded(each.shown) for each in wrong}


def prompt_again(turn: TurnState, session: SessionState, memory: Memory) -> tuple[Prompt, dict[int, str]]:
    """For a rerun: the message as it was, after the conversation as it really went, with nothing of its reply."""
    past = [each for each in session.turns.values() if each.chat == turn.chat and each.block == turn.block]
    past = [each for each in past if each.number < turn.number and each.visible]
    wrong = [each for each in past if memory.replies.get(each.number) != worded(each.shown)]
    shared = next(iter(only(ContextPart, turn.prompt or ())), None)
    prompt = Prompt(
        text=text_of(turn.prompt or ()),
        data=data_of(turn.prompt or ()),
        missed=_latest(wrong, memory.last),
        history=_latest(past, None),
        number=1 + sum(each.prompt is not None for each in past),
        notebook=shared.model_dump(mode="json", exclude_defaults=True) if shared else None,
    )
    return prompt, {each.number: worded(each.shown) for each in wrong}


def examples_for(state: State, session: SessionState, turn: TurnState) -> list[tuple[str, Exchange]]:
    """The latest, each with its session."""
    if session.settings.examples is None:
        return []
    left_out = Inclusion.of("pilot").left_out(state)
    found = [
        (each.seq, source.id, Exchange(worded(each.prompt), worded(each.shown)))
        for source in state.sessions.values()
        if source is session or (source.shares_with(session) and source.id not in left_out)
        for each in source.turns.values()
        if each.prompt and each.decision in _OPERATORS and not each.fault and each.seq < turn.seq
    ]
    short = [each for each in found if len(each[2].prompt or "") + len(each[2].reply) < _LONGEST_EXAMPLE]
    return [(source, exchange) for _, source, exchange in sorted(short, key=lambda each: each[0])[-_EXAMPLES:]]


def _for_review(parts: Parts) -> str:
    edits = (f"It also sets a cell to:\n{fenced(part.new)}" for part in only(EditPart, parts))
    return "\n\n".join([worded(parts), *edits])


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
