"""What a backend is told: the message, and whatever it missed of the conversation as the participant saw it."""

from dataclasses import replace

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.parts import AttachmentPart, ContextPart, PageStatePart, data_of, only, text_of, worded
from oz_jupyter.core.prompt import Brief, Exchange, Memory, PastCall, Prompt, with_instruction
from oz_jupyter.core.rules.levels import first_slot
from oz_jupyter.core.settings.context import Context, outputs_of, within_context
from oz_jupyter.core.settings.reply_schema import schema_instruction
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState

# Characters. A long conversation must not overflow the context of the model that takes it over.
MAX_MISSED = 100_000
_UNKNOWN = "Its result was lost, so it may or may not have had its effect. Check before you repeat it."


def brief_for(session: SessionState, slot: AgentSlot) -> Brief:
    """Return what the agent in a slot is started with."""
    settings = session.settings
    shape = () if settings.reply_schema is None else (schema_instruction(settings.reply_schema),)
    brief = Brief((settings.persona, *shape), (), label=slot, warm=slot == first_slot(session))
    for feature in features_of(session).having(Feature.brief):
        brief = feature.brief(session, slot, brief)
    return brief


def prompt_for(session: SessionState, work: Work, memory: Memory) -> tuple[Prompt, dict[int, str]]:
    """Return the prompt for an agent with that memory, and the replies that it puts right."""
    turn, shadowed = work.turn, work.turn.review.shadowed
    # A draft at shadow may be written after the reply, and must know no more than the operator did.
    others = (other for other in session.turns.values() if other is not turn and other.visible)
    others = (other for other in others if session.phase.carries_over(other, turn))
    past = [other for other in others if other.number < turn.number or (other.status != "open" and not shadowed)]
    rejections = [tried for tried in turn.since_round if tried.status == "rejected" and tried.role == work.attempt.role]
    draft, note = (
        first(tried.draft for tried in reversed(rejections)),
        first(tried.note for tried in reversed(rejections)),
    )
    if (pipeline := turn.pipeline) and pipeline.feedback is not None and work.attempt.role == "generate":
        draft, note = pipeline.carry.draft if pipeline.carry else None, f"Revise it. {pipeline.feedback}"
    prompt, told = opening_prompt(turn, past, memory, session.settings.context)
    shown = "" if shadowed else text_of(turn.reply.shown)
    prompt = replace(prompt, rejected=worded(draft) if draft else None, shown=shown, calls=_calls(turn))
    writing = work.attempt.role == "generate"
    gist = turn.review.gist and f"Write out this gist as the reply, adding no claim of your own: {turn.review.gist}"
    prompt = with_instruction(prompt, gist if writing else note)
    for feature in features_of(session).having(Feature.amend_prompt):
        prompt = feature.amend_prompt(session, work, prompt)
    return with_instruction(prompt, note if writing else None), told


def opening_prompt(
    turn: TurnState, past: list[TurnState], memory: Memory, context: Context
) -> tuple[Prompt, dict[int, str]]:
    """Return a prompt with only the message and the turns in `past`, and the replies that it puts right."""
    wrong = [other for other in past if memory.replies.get(other.number) != worded(other.reply.shown)]
    shared = shared_with(turn, context)
    outputs = outputs_of(shared, turn.prompt or ()) if "attachments" in turn.settings.features else ()
    prompt = Prompt(
        text=text_of(turn.prompt or ()),
        data=data_of(turn.prompt or ()),
        missed=_latest(wrong, memory.last),
        history=_latest(past, None),
        number=1
        + sum(other.prompt is not None and other.number < turn.number for other in past if other.chat == turn.chat),
        notebook=shared.model_dump(mode="json", exclude_defaults=True) if shared else None,
        page=next((part.state for part in only(PageStatePart, turn.prompt or ()) if context != "chat"), None),
        attachments=(*_attached(turn), *outputs),
    )
    return prompt, {other.number: worded(other.reply.shown) for other in wrong}


def shared_with(turn: TurnState, context: Context) -> ContextPart | None:
    """Return what came with a turn of the notebook, as far as `context` allows."""
    return within_context(next(iter(only(ContextPart, turn.prompt or turn.shared)), None), context)


def _attached(turn: TurnState) -> tuple[AttachmentPart, ...]:
    return tuple(part for part in only(AttachmentPart, turn.prompt or ()) if part.cell is None)


def _calls(turn: TurnState) -> tuple[PastCall, ...]:
    told = {"ok": "{}", "error": "It failed: {}", "interrupted": _UNKNOWN, "running": _UNKNOWN}
    began = (call for call in turn.calls if call.status != "denied")
    return tuple(PastCall(call.name, call.input, told[call.status].format(call.output)) for call in began)


def _latest(turns: list[TurnState], seen: int | None) -> tuple[Exchange, ...]:
    exchanges: list[Exchange] = []
    size = 0
    for turn in reversed(turns):
        prompt = worded(turn.prompt) if turn.prompt else None
        exchange = Exchange(prompt, worded(turn.reply.whole), turn.number == seen, _calls(turn), _attached(turn))
        size += len(prompt or "") + len(exchange.reply) + sum(len(call.output) for call in exchange.calls)
        if exchanges and size > MAX_MISSED:
            break
        exchanges.append(exchange)
    return tuple(reversed(exchanges))
