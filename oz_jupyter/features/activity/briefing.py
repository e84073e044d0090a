"""What an agent is given for its activity: a tool for plans, and an account of work that was cut short."""

import json
from dataclasses import replace
from itertools import takewhile
from typing import Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.parts import MAX_STEPS, CardPart, only
from oz_jupyter.core.prompt import Brief, Prompt, with_instruction
from oz_jupyter.core.record import Record
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tools import Tool
from oz_jupyter.core.views.work import shown_plan
from oz_jupyter.features.activity.cards import card_id, cards_of
from oz_jupyter.features.activity.vocabulary import PLAN_TOOL

_MOST_CARDS, _MOST_TEXT = 30, 300
_PLANNING = (
    f"The user sees your plan, and each file and command that you use. For a job of several steps, first call "
    f"{PLAN_TOOL}, and call it again each time that you finish a step."
)
_STOPPED = (
    "The user stopped the work on their last message, so do not go on with it unless they ask. Its changes to files "
    "may not have been kept: check before you rely on them. This is how far it had got: {}"
)
_SHOWN = "For this message, the user has already been shown this work: {}"


class PlannedStep(Record):
    """One step in a call of the plan tool."""

    step: str = Field(pattern=r"\S")
    status: Literal["pending", "in_progress", "completed"] = "pending"


class UpdatePlan(Record):
    """The plan tool's arguments. They are those of Codex's own tool, which some of its models have."""

    plan: list[PlannedStep] = Field(min_length=1, max_length=MAX_STEPS)


# Written out, since some model servers take no references in a schema.
_STEP: JsonValue = {
    "type": "object",
    "properties": {
        "step": {"type": "string", "description": "A few plain words."},
        "status": {"type": "string", "enum": ["pending", "in_progress", "completed"]},
    },
    "required": ["step", "status"],
}
_TOOL = Tool(
    name=PLAN_TOOL,
    description="Show the user your plan. Give all of its steps each time, with the status of each.",
    parameters={"type": "object", "properties": {"plan": {"type": "array", "items": _STEP}}, "required": ["plan"]},
    read_only=True,
)


def with_plan_tool(brief: Brief) -> Brief:
    """Return a brief with the plan tool, unless the application has one of that name or the agent writes no reply."""
    if not brief.drafts_turns or brief.label == "review" or any(tool.name == PLAN_TOOL for tool in brief.tools):
        return brief
    return replace(brief, instructions=(*brief.instructions, _PLANNING), tools=(*brief.tools, _TOOL))


def with_earlier_work(session: SessionState, work: Work, prompt: Prompt) -> Prompt:
    """Return the prompt with what was done for messages that were just stopped, and what others have shown for this."""
    turn = work.turn
    before = (other for other in reversed(session.turns.values()) if other.number < turn.number and other.visible)
    stopped = takewhile(lambda other: other.status == "stopped" and other.chat == turn.chat, before)
    if accounts := [account for other in stopped if (account := _account(session, other, unshown=True))]:
        prompt = with_instruction(prompt, _STOPPED.format(json.dumps(accounts[::-1], ensure_ascii=False)))
    if not turn.review.shadowed and (account := _account(session, turn, unshown=False)):
        prompt = with_instruction(prompt, _SHOWN.format(json.dumps(account, ensure_ascii=False)))
    return prompt


def _account(session: SessionState, turn: TurnState, *, unshown: bool) -> dict[str, JsonValue]:
    cards = {card.id: card for card in only(CardPart, tuple(turn.reply.work.shown.values()))}
    own = (attempt for attempt in turn.attempts if attempt.role == "generate" and attempt.status != "rejected")
    for attempt in own if unshown else ():
        for index, call in enumerate(attempt.tools.values()):
            cards |= {card.id: card for card in cards_of(session, call, card_id(attempt, index))}
    actions: list[JsonValue] = [
        {
            card.kind: card.subject[:_MOST_TEXT],
            "status": "stopped" if unshown and card.status == "running" else card.status,
            **({"output": card.output[-_MOST_TEXT:]} if card.output else {}),
        }
        for card in list(cards.values())[-_MOST_CARDS:]
    ]
    plan: list[JsonValue] = [step.model_dump() for step in shown_plan(turn)]
    return {key: value for key, value in (("plan", plan), ("actions", actions)) if value}
