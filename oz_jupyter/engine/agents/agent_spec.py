"""What an agent is started with."""

from oz_jupyter.core.record import Record
from oz_jupyter.core.rules.prompts import brief_for
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.settings.design import Material
from oz_jupyter.core.settings.settings import AgentSlot, KeyTrait
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.tools import Tool


class AgentSpec(Record):
    """All that an agent is started with. When any of it changes, the agent is replaced."""

    post: AgentSlot
    """Its slot. The name is part of the hash by which a restarted engine finds the agent's folder."""
    backend: Backend
    persona: str
    chat: int
    epoch: int
    seed: str | None
    materials: tuple[Material, ...]
    tools: tuple[Tool, ...]


def spec_for(session: SessionState, slot: AgentSlot) -> AgentSpec | None:
    """Return what the agent in a slot should be started with, or None if there should be none."""
    settings = session.settings
    backend = settings.at(slot)
    if session.status != "open" or not session.phase.chatting or backend.kind in ("human", "check"):
        return None
    routed = settings.in_use(KeyTrait.ROUTES) & settings.keys_with(KeyTrait.NAMES_BACKENDS)
    if slot == "fallback" and settings.backend.kind == "human" and not routed:
        return None
    brief = brief_for(session, slot)
    return AgentSpec.model_construct(
        post=slot,
        backend=backend,
        epoch=session.pool.epoch,
        persona="\n\n".join(filter(None, brief.instructions)),
        chat=session.chat,
        seed=settings.workspace,
        materials=session.phase.materials,
        tools=brief.tools,
    )
