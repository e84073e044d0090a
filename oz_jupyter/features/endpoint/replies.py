"""What may be sent to a product, and the record of the calls that were."""

from oz_jupyter.core.commands import Approve, Reply
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.parts import CallPart, only, parts_of
from oz_jupyter.core.rules.refusals import check_own_parts
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.views.curtain import product_reply
from oz_jupyter.features.endpoint.events import ProductCalled
from oz_jupyter.features.endpoint.state import ProductTurn, from_product, latest_request, offered_tools


def check_reply(session: SessionState, command: Reply | Approve) -> None:
    """Refuse a reply that the product could not be sent, or whose calls it could not run."""
    waiting = session.waiting
    extras = (*parts_of("", command.data if isinstance(command, Reply) else None), *(command.extras or ()))
    turn = session.turns.get(command.turn) if command.turn else next(iter(waiting), None)
    if isinstance(command, Reply) and (command.unprompted or (command.turn is None and turn is None)):
        _refuse_unprompted(session)
        turn = None
    if isinstance(command, Reply) and command.merge and len(waiting) > 1 and any(map(from_product, waiting)):
        raise OzError("Each of a product's requests needs a reply of its own, so nothing was sent.")
    calls = only(CallPart, extras)
    if turn is None or not from_product(turn):
        if calls:
            raise OzError("Only a turn that came through the session's endpoint can call a product's tools.")
        return
    drafted = [part for attempt in turn.attempts for part in attempt.draft or ()]
    if other := next((part for part in extras if part not in calls and part not in drafted), None):
        raise OzError(f"A product can be sent only text and tool calls, and this reply has a {other.type} part.")
    for call in (call for call in calls if call not in drafted):
        check_own_parts(session, (call,))
        _check_call(session, turn, call)


def note_calls(session: SessionState, turn: TurnState) -> list[PendingEvent]:
    """Return the events for the calls of a round that has just gone out."""
    if not turn.reply.with_product:
        return []
    sent, known = turn.reply.rounds[-1], ProductTurn.of(turn).calls
    drafted = (sent.picked.draft or ()) if sent.picked and not sent.picked.operator else ()
    return [
        PendingEvent(
            ProductCalled(attempt=None, call=name, name=call.name, application=True, input=call.input),
            turn.number,
            "backend" if call in drafted else "operator",
        )
        for name, call in product_reply(session, turn, len(turn.reply.rounds) - 1).calls.items()
        if name not in known
    ]


def _refuse_unprompted(session: SessionState) -> None:
    last = session.turns.get(session.last_turn)
    if last and last.chat == session.chat and from_product(last):
        running = last.status == "open" and last.reply.with_product
        why = f"Turn {last.number} waits for the results of its tool calls" if running else "No message is waiting"
        raise OzError(f"{why}, and a product hears only answers to its requests. Nothing was sent.")


def _check_call(session: SessionState, turn: TurnState, call: CallPart) -> None:
    tools = offered_tools(latest_request(session, turn))
    if call.name not in tools:
        raise unknown("tool", call.name, tools) if tools else OzError("The product's request offers no tools.")
    required = (tools[call.name].parameters or {}).get("required")
    # The schema is the product's text. Its references and patterns are not followed, and the product checks the rest.
    if missing := [name for name in (required if isinstance(required, list) else ()) if str(name) not in call.input]:
        raise OzError(f"A call of {call.name} needs {', '.join(map(str, missing))}, so nothing was sent.")
