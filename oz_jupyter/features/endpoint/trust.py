"""Who may make a product run a tool. It runs on the product's own computer, where Oz isolates nothing."""

from collections.abc import Iterable

from oz_jupyter.core.commands import Approve, Reject, Reply, SessionCommand, Switch
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import CallPart, only
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.levels import UNREVIEWED
from oz_jupyter.core.state.attempt import Attempt
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.endpoint.state import RequestPieces, from_product, latest_request, offered_tools
from oz_jupyter.features.stages.commands import Steer

_GRANT = "The researcher can set permissions = {operator_links_run_code = true}."
_CALL = f"A tool call runs code on the product's computer, which this link may not, so nothing was sent. {_GRANT}"
_NOTE = f"A note could make the model run code on the product's computer, which this link may not. {_GRANT}"
_LEVEL = (
    f"At that level a model's calls run on the product's computer unapproved, so this link may not choose it. {_GRANT}"
)


def check_trust(session: SessionState, seat: Seat, command: SessionCommand) -> None:
    """Refuse a seat that may not run code, if it writes, edits, approves or dictates a call, or lifts their review."""
    if seat.may_run_code(session.settings.permissions, isolated=False):
        return
    if isinstance(command, Reply | Approve) and only(CallPart, command.extras or ()):
        raise OzError(_CALL)
    lifts = (
        isinstance(command, Switch) and command.level in UNREVIEWED and session.control.declared_level not in UNREVIEWED
    )
    if lifts and RequestPieces.of(session).expected:
        raise OzError(_LEVEL)
    if not isinstance(command, Approve | Reject | Steer):
        return
    if (turn := session.open_turns.get(command.turn)) is None or not from_product(turn):
        return
    if any(only(CallPart, draft.draft or ()) for draft in _passed_on(turn, command)):
        raise OzError(_CALL)
    if _has_note(command) and offered_tools(latest_request(session, turn)):
        raise OzError(_NOTE)


def _passed_on(turn: TurnState, command: Approve | Reject | Steer) -> Iterable[Attempt]:
    """The draft that a command sends on with its calls."""
    approves = isinstance(command, Approve) and command.extras is None
    if approves or (isinstance(command, Steer) and command.action in ("continue", "skip", "edit")):
        return [draft for draft in turn.candidates if command.attempt in (None, draft.number)][:1]
    return ()


def _has_note(command: Approve | Reject | Steer) -> bool:
    if isinstance(command, Steer):
        return command.action == "revise" and bool(command.text)
    return isinstance(command, Reject) and bool(command.note)
