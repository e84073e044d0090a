"""The application's tools, which a backend or the operator can call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import JsonValue

from oz_jupyter.core.commands import OperatorCommand
from oz_jupyter.core.errors import unknown
from oz_jupyter.core.events.agents import ToolCalled
from oz_jupyter.core.events.base import Body, Event, PendingEvent
from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature, SessionViewPart
from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.report import SetupTopic, distinct
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import AgentSlot, FileName, Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands, Folds
from oz_jupyter.core.tools import Tool

folds = Folds()
commands = Commands()


class ToolSettings(Settings):
    """Names the file of application tools."""

    tools: FileName | None = None
    """A Python file whose functions the backend and the operator can call.

    See [Application tools](tools.md#application-tools).
    """

    @property
    def files(self) -> list[str]:
        return [*super().files, *filter(None, [self.tools])]


class ToolsOffered(Body):
    """The application's tools from here on."""

    kind = "tools.offered"
    tools: tuple[Tool, ...]


@dataclass(slots=True)
class OfferedTools(Slice):
    """A session's application tools."""

    kept = ("tools",)

    tools: tuple[Tool, ...] = ()
    """From the file."""
    in_page: tuple[Tool, ...] = ()
    """Those that run in the participant's web page. The `embedding` feature keeps them current."""

    @property
    def all(self) -> tuple[Tool, ...]:
        """Every tool. Of two with one name, the file's counts."""
        own = {tool.name for tool in self.tools}
        return (*self.tools, *(tool for tool in self.in_page if tool.name not in own))


@folds.on(ToolsOffered)
def _offered(session: SessionState, body: ToolsOffered, event: Event) -> None:
    OfferedTools.of(session).tools, session.changes.toolkit = body.tools, event.seq


class CallTool(OperatorCommand):
    """Calls one of the application's tools. It is acknowledged once logged, and its result follows in the log."""

    answers_participant = True
    type: Literal["call tool"] = "call tool"
    name: str
    input: dict[str, JsonValue]


@commands.on(CallTool)
def _call_tool(state: State, session: SessionState, seat: Seat, command: CallTool) -> list[PendingEvent]:
    if command.name not in (names := [tool.name for tool in OfferedTools.of(session).all]):
        raise unknown("tool", command.name, names)
    call = f"operator-{len(session.pool.calls) + 1}"
    called = ToolCalled(attempt=None, call=call, name=command.name, application=True, input=command.input)
    return [PendingEvent(called, next(iter(session.open_turns), None), "operator")]


class ToolsToolkit(SessionViewPart):
    tools: list[Tool]

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        return cls(tools=list(OfferedTools.of(session).all))


class ToolsFeature(Feature):
    settings = ToolSettings
    folds = folds
    commands = commands
    toolkit = ToolsToolkit
    service = "oz_jupyter.features.tools.service.session:ToolsService"

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        return replace(brief, tools=(*OfferedTools.of(session).all, *brief.tools))

    def leftovers(self, state: State, session: SessionState) -> CopiesListed | None:
        used = session.pool.calls or any(turn.calls for turn in session.turns.values())
        return CopiesListed(copies=("Whatever the application's tools did or stored.",)) if used else None

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "sent" and (
            tools := distinct(filter(None, (ToolSettings.of(settings).tools for settings in used)))
        ):
            yield f"The functions in {tools} get what a backend passes them, and may send it on."
