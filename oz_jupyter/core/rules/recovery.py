"""Accounts for what was lost when the engine last stopped."""

from itertools import chain

from oz_jupyter.core.events.agents import AgentStopped, ToolFinished
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.drafts import DraftCancelled
from oz_jupyter.core.events.sessions import ClocksRestarted
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import features_of
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.rules.permission_requests import close_request
from oz_jupyter.core.state.session import SessionState

_LOST = "Oz stopped before the call returned, so it may or may not have had its effect."


def recover(session: SessionState) -> list[PendingEvent]:
    """Return the events that close whatever was under way."""
    pool, pending = session.pool, session.requests.pending
    events = [PendingEvent(AgentStopped(post=slot)) for slot, agent in pool.agents.items() if agent.status != "none"]
    events += [event for number in pending for event in close_request(session, number, "call ended")]
    running = [call for call, tool in pool.calls.items() if tool.status == "running"]
    events += [PendingEvent(ToolFinished(attempt=None, call=call, outcome="error", output=_LOST)) for call in running]
    events += [*chain(*features_of(session).ask(Feature.recover, session))]
    if any(level_of(session, turn) == "veto" for turn in session.waiting):
        events.append(PendingEvent(ClocksRestarted()))
    waiting = [(request.asked.name, request.asked.input) for request in pending.values()]
    for work in pool.works.values():
        attempt, turn = work.attempt.number, work.turn.number
        for call, tool in work.attempt.tools.items():
            if tool.status == "running" and (tool.name, tool.input) in waiting:
                events.append(PendingEvent(ToolFinished(attempt=attempt, call=call, outcome="denied"), turn))
        events.append(PendingEvent(DraftCancelled(attempt=attempt, cause="restart"), turn))
    return events
