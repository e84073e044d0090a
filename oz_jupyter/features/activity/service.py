"""Answers an agent's calls of the plan tool. The plan itself is read from the logged call."""

import secrets

from pydantic import JsonValue

from oz_jupyter.backends.contract import ToolEnd, ToolStart
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import build
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.engine.agents.reporter import tool_event
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.features.activity.briefing import UpdatePlan
from oz_jupyter.features.activity.vocabulary import PLAN_TOOL


class SessionPlans(SessionService):
    """One session's calls of the plan tool."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context

    async def call_tool(self, work: Work | None, name: str, arguments: JsonValue) -> ToolResult | None:
        if name != PLAN_TOOL:
            return None
        try:
            build(UpdatePlan, arguments if isinstance(arguments, dict) else {})
            result = ToolResult("ok", "Noted.")
        except OzError as error:
            result = ToolResult("error", str(error))
        call = f"call-{secrets.token_hex(6)}"
        steps = ToolStart(call, name, arguments), ToolEnd(call, result.outcome, result.output)
        await self._context.record(lambda: [tool_event(step, work, self._context.redactor) for step in steps])
        return result


class ActivityService(Service):
    """Gives each session the plan tool."""

    def attach(self, context: SessionContext) -> SessionService:
        return SessionPlans(context)
