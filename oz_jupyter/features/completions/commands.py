"""Asking for a completion, and giving one by hand."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import LongText, OperatorCommand, SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.parts import Id
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.completions.events import SuggestionAsked
from oz_jupyter.features.completions.fitting import fit
from oz_jupyter.features.completions.rules import send_suggestion
from oz_jupyter.features.completions.settings import completer_of
from oz_jupyter.features.completions.state import CompletionState, suggestion_of

commands = Commands()


class Complete(SessionCommand):
    """Asks for an inline completion, in place of any earlier request. Its id is the completion's `ref`."""

    roles, after_end, from_notebook = ("participant",), "ignore", True
    type: Literal["complete"] = "complete"
    cell: Id
    prefix: LongText
    suffix: LongText
    language: Annotated[str, Field(max_length=50)] = "python"


class Suggest(OperatorCommand):
    """Sends a completion by hand."""

    answers_participant = True
    type: Literal["suggest"] = "suggest"
    number: int
    text: LongText


@commands.on(Complete)
def _complete(state: State, session: SessionState, seat: Seat, command: Complete) -> list[PendingEvent]:
    if completer_of(session.settings) is None or (seat.role == "participant" and not session.phase.working):
        return []
    fields = command.model_dump(include={"cell", "prefix", "suffix", "language"})
    asked = SuggestionAsked(number=len(CompletionState.of(session).refs) + 1, ref=command.id, **fields)
    return [PendingEvent(asked, actor="participant")]


@commands.on(Suggest)
def _suggest(state: State, session: SessionState, seat: Seat, command: Suggest) -> list[PendingEvent]:
    suggestion = suggestion_of(session)
    if suggestion is None or suggestion.asked.number != command.number or suggestion.sent is not None:
        raise OzError("That completion is no longer wanted: the participant has moved on.")
    asked = suggestion.asked
    text = command.text if command.text == suggestion.draft else fit(command.text, asked.prefix, asked.suffix)
    if not text:
        raise OzError("The completion adds nothing to the code that is there.")
    return [send_suggestion(suggestion, text, seat.who)]
