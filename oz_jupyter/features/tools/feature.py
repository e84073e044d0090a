"""How application tools join the core."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature, SessionViewPart
from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.report import SetupTopic, distinct
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import AgentSlot, Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tools import Tool
from oz_jupyter.features.tools import events
from oz_jupyter.features.tools.commands import commands
from oz_jupyter.features.tools.settings import ToolSettings
from oz_jupyter.features.tools.state import OfferedTools, folds


class ToolsToolkit(SessionViewPart):
    tools: list[Tool]

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        return cls(tools=list(OfferedTools.of(session).tools))


class ToolsFeature(Feature):
    settings = ToolSettings
    events = events
    folds = folds
    commands = commands
    toolkit = ToolsToolkit
    service = "oz_jupyter.features.tools.service.session:ToolsService"

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        return replace(brief, tools=(*OfferedTools.of(session).tools, *brief.tools))

    def leftovers(self, state: State, session: SessionState) -> CopiesListed | None:
        used = session.pool.calls or any(turn.calls for turn in session.turns.values())
        return CopiesListed(copies=("Whatever the application's tools did or stored.",)) if used else None

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "sent" and (
            tools := distinct(filter(None, (ToolSettings.of(settings).tools for settings in used)))
        ):
            yield f"The functions in {tools} get what a backend passes them, and may send it on."
