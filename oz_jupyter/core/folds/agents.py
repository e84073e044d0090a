"""How the events of agents, their tool calls and their tokens change a session."""

from oz_jupyter.core.events.agents import (
    AgentFailed,
    AgentReady,
    AgentStarting,
    AgentStopped,
    AgentWaiting,
    OptionsDropped,
    PermissionAsked,
    PermissionDecided,
    TokensEstimated,
    TokensUsed,
    ToolCalled,
    ToolFinished,
)
from oz_jupyter.core.events.base import Event
from oz_jupyter.core.folds.shared import note_version
from oz_jupyter.core.folds.work import close_shown_request
from oz_jupyter.core.state.agents import AgentState, PendingPermission
from oz_jupyter.core.state.attempt import ToolCall
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.tokens import Tally, total
from oz_jupyter.core.tables import Folds, turn_of

folds = Folds()


@folds.on(ToolCalled)
def _tool_called(session: SessionState, body: ToolCalled, event: Event) -> None:
    call = ToolCall(body.name, body.input, body.application)
    if body.attempt is None:
        session.pool.calls[body.call], session.changes.toolkit = call, event.seq
    else:
        attempt = turn_of(session, event).attempts[body.attempt - 1]
        attempt.tools[body.call] = call
        call.status = "running" if attempt.status == "drafting" else "interrupted"
    if body.application and event.turn is not None:
        turn_of(session, event).calls.append(call)


@folds.on(ToolFinished)
def _tool_finished(session: SessionState, body: ToolFinished, event: Event) -> None:
    if body.attempt is None:
        call, session.changes.toolkit = session.pool.calls.get(body.call), event.seq
    else:
        call = turn_of(session, event).attempts[body.attempt - 1].tools.get(body.call)
    if call:
        call.status, call.output = body.outcome, body.output


@folds.on(PermissionAsked)
def _permission_asked(session: SessionState, body: PermissionAsked, event: Event) -> None:
    _count_wait(session, event)
    session.requests.pending[body.request] = PendingPermission(body, event.turn, event.time)
    session.requests.verdicts[body.request] = None


@folds.on(PermissionDecided)
def _permission_decided(session: SessionState, body: PermissionDecided, event: Event) -> None:
    waited = _count_wait(session, event)
    pending = session.requests.pending.pop(body.request, None)
    session.requests.verdicts[body.request] = body.allowed
    if pending and pending.card:
        close_shown_request(session, pending, body, event)
    if pending and pending.asked.attempt and (body.cause == "operator" or pending.referred):
        turn_of(session, event).attempts[pending.asked.attempt - 1].excused_s += waited


def _count_wait(session: SessionState, event: Event) -> float:
    """Calls that wait side by side count once."""
    waited = max((event.time - (session.requests.changed_at or event.time)).total_seconds(), 0)
    session.requests.changed_at = event.time
    for number in {pending.turn for pending in session.requests.pending.values() if pending.turn is not None}:
        session.turns[number].review.permission_s += waited
    return waited


@folds.on(TokensUsed)
def _tokens_used(session: SessionState, body: TokensUsed, event: Event) -> None:
    counted = (body.input_tokens or 0) + (body.output_tokens or 0)
    session.usage.tokens += counted
    if event.turn is not None:
        turn = turn_of(session, event)
        turn.model = body.model or turn.model
        if body.attempt:
            attempt = turn.attempts[body.attempt - 1]
            if attempt.counted is None and counted:  # The count came after the draft, and replaces the estimate.
                session.usage.estimated_tokens -= attempt.estimated_tokens
                attempt.estimated_tokens = 0
            attempt.counted = total([attempt.counted, Tally.of(body)])


@folds.on(TokensEstimated)
def _tokens_estimated(session: SessionState, body: TokensEstimated, event: Event) -> None:
    session.usage.estimated_tokens += body.tokens
    if body.attempt:
        turn_of(session, event).attempts[body.attempt - 1].estimated_tokens += body.tokens


@folds.on(OptionsDropped)
def _options_dropped(session: SessionState, body: OptionsDropped, event: Event) -> None:
    session.usage.dropped_options |= {(body.backend, name) for name in body.options}


@folds.on(AgentStarting)
def _agent_starting(session: SessionState, body: AgentStarting, event: Event) -> None:
    session.pool.agents[body.post] = AgentState(
        "starting", backend=body.backend, terminal=body.terminal, isolated=body.isolated
    )


@folds.on(AgentWaiting)
def _agent_waiting(session: SessionState, body: AgentWaiting, event: Event) -> None:
    agent = session.pool.agents[body.post]
    agent.status, agent.reason = "waiting", body.reason


@folds.on(AgentReady)
def _agent_ready(session: SessionState, body: AgentReady, event: Event) -> None:
    agent = session.pool.agents[body.post]
    agent.status, agent.version, agent.reason = "ready", body.version, None
    note_version(session, body.post)


@folds.on(AgentFailed)
def _agent_failed(session: SessionState, body: AgentFailed, event: Event) -> None:
    session.pool.agents[body.post] = AgentState("failed", reason=body.reason)


@folds.on(AgentStopped)
def _agent_stopped(session: SessionState, body: AgentStopped, event: Event) -> None:
    session.pool.agents[body.post] = AgentState()
