"""The operator's way to call a tool."""

from typing import Literal

from pydantic import JsonValue

from oz_jupyter.core.commands import OperatorCommand
from oz_jupyter.core.errors import unknown
from oz_jupyter.core.events.agents import ToolCalled
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.tools.state import OfferedTools

commands = Commands()


class CallTool(OperatorCommand):
    """Calls one of the application's tools. It is acknowledged once logged, and its result follows in the log."""

    answers_participant = True
    type: Literal["call tool"] = "call tool"
    name: str
    input: dict[str, JsonValue]


@commands.on(CallTool)
def _call_tool(state: State, session: SessionState, seat: Seat, command: CallTool) -> list[PendingEvent]:
    if command.name not in (names := [tool.name for tool in OfferedTools.of(session).tools]):
        raise unknown("tool", command.name, names)
    call = f"operator-{len(session.pool.calls) + 1}"
    called = ToolCalled(attempt=None, call=call, name=command.name, application=True, input=command.input)
    return [PendingEvent(called, next(iter(session.open_turns), None), "operator")]
