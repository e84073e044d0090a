"""How the events about agents, their tools and their terminals change a session."""

from oz_jupyter.model import events as e
from oz_jupyter.model.folds.folding import Folds, turn_of
from oz_jupyter.model.state.session import AgentState, Pending, SessionState
from oz_jupyter.model.state.tokens import Tally, total
from oz_jupyter.model.state.turn import ToolCall

on = Folds()


@on(e.ToolsOffered)
def _tools_offered(session: SessionState, body: e.ToolsOffered, event: e.Event) -> None:
    session.tools, session.tools_changed = body.tools, event.seq


@on(e.ToolCalled)
def _tool_called(session: SessionState, body: e.ToolCalled, event: e.Event) -> None:
    call = ToolCall(body.name, body.input, body.application)
    if body.attempt is None:
        session.calls[body.call], session.tools_changed = call, event.seq
    else:
        attempt = turn_of(session, event).attempts[body.attempt - 1]
        attempt.tools[body.call] = call
        call.status = "running" if attempt.status == "drafting" else "interrupted"
    if body.application and event.turn is not None:
        turn_of(session, event).calls.append(call)


@on(e.ToolFinished)
def _tool_finished(session: SessionState, body: e.ToolFinished, event: e.Event) -> None:
    if body.attempt is None:
        call, session.tools_changed = session.calls.get(body.call), event.seq
    else:
        call = turn_of(session, event).attempts[body.attempt - 1].tools.get(body.call)
    if call:
        call.status, call.output = body.outcome, body.output


@on(e.PermissionAsked)
def _permission_asked(session: SessionState, body: e.PermissionAsked, event: e.Event) -> None:
    _count_wait(session, event)
    session.pending[body.request] = Pending(body, event.turn, event.time)
    session.verdicts[body.request] = None


@on(e.PermissionDecided)
def _permission_decided(session: SessionState, body: e.PermissionDecided, event: e.Event) -> None:
    waited = _count_wait(session, event)
    pending = session.pending.pop(body.request, None)
    session.verdicts[body.request] = body.allowed
    if pending and pending.asked.attempt and body.cause == "operator":
        turn_of(session, event).attempts[pending.asked.attempt - 1].excused_s += waited


def _count_wait(session: SessionState, event: e.Event) -> float:
    """Calls that wait side by side count once."""
    waited = max((event.time - (session.permission_clock or event.time)).total_seconds(), 0)
    session.permission_clock = event.time
    for number in {pending.turn for pending in session.pending.values() if pending.turn is not None}:
        session.turns[number].permission_s += waited
    return waited


@on(e.TokensUsed)
def _tokens_used(session: SessionState, body: e.TokensUsed, event: e.Event) -> None:
    counted = (body.input_tokens or 0) + (body.output_tokens or 0)
    session.tokens += counted
    if event.turn is not None:
        turn = turn_of(session, event)
        turn.model = body.model or turn.model
        if body.attempt:
            attempt = turn.attempts[body.attempt - 1]
            if attempt.counted is None and counted:  # The count came after the draft, and replaces the estimate.
                session.estimated_tokens -= attempt.estimated_tokens
                attempt.estimated_tokens = 0
            attempt.counted = total([attempt.counted, Tally.of(body)])


@on(e.TokensEstimated)
def _tokens_estimated(session: SessionState, body: e.TokensEstimated, event: e.Event) -> None:
    session.estimated_tokens += body.tokens
    if body.attempt:
        turn_of(session, event).attempts[body.attempt - 1].estimated_tokens += body.tokens


@on(e.OptionsDropped)
def _options_dropped(session: SessionState, body: e.OptionsDropped, event: e.Event) -> None:
    session.dropped_options |= {(body.backend, name) for name in body.options}


@on(e.AgentStarting)
def _agent_starting(session: SessionState, body: e.AgentStarting, event: e.Event) -> None:
    session.agents[body.post] = AgentState(
        "starting", backend=body.backend, terminal=body.terminal, isolated=body.isolated
    )


@on(e.AgentWaiting)
def _agent_waiting(session: SessionState, body: e.AgentWaiting, event: e.Event) -> None:
    agent = session.agents[body.post]
    agent.status, agent.reason = "waiting", body.reason


@on(e.AgentReady)
def _agent_ready(session: SessionState, body: e.AgentReady, event: e.Event) -> None:
    agent = session.agents[body.post]
    agent.status, agent.version, agent.reason = "ready", body.version, None
    session.note_version(body.post)


@on(e.AgentFailed)
def _agent_failed(session: SessionState, body: e.AgentFailed, event: e.Event) -> None:
    session.agents[body.post] = AgentState("failed", reason=body.reason)


@on(e.AgentStopped)
def _agent_stopped(session: SessionState, body: e.AgentStopped, event: e.Event) -> None:
    session.agents[body.post] = AgentState()


@on(e.KeyboardTaken)
def _keyboard_taken(session: SessionState, body: e.KeyboardTaken, event: e.Event) -> None:
    session.keyboard = body.post


@on(e.KeyboardReleased)
def _keyboard_released(session: SessionState, body: e.KeyboardReleased, event: e.Event) -> None:
    session.keyboard = None
