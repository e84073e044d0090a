"""What the operator may put in a reply besides text, and do in the participant's notebook."""

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import ChangePart, DataPart, EditPart, Parts
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.permissions import named
from oz_jupyter.core.settings.reply_schema import misfit
from oz_jupyter.core.settings.settings import Settings

RUN_CELL = "run_cell"
_FEATURES = {"choices": "choices", "image": "images", "attachment": "attachments"}


def may_run_cells(settings: Settings, seat: Seat) -> bool:
    """Return whether a seat may run a cell, which is a shell on the participant's computer."""
    permissions = settings.permissions
    if settings.notebook_context == "chat" or settings.edits == "off" or RUN_CELL in named(permissions.deny):
        return False
    return seat.may_run_code(permissions, isolated=RUN_CELL in named(permissions.allow))


def check_run(settings: Settings, seat: Seat) -> None:
    """Refuse a seat that may not run cells."""
    if not may_run_cells(settings, seat):
        raise OzError(
            "This session does not let you run cells, so nothing was sent. It takes a context, edits, and for a link "
            f'permissions = {{allow = ["{RUN_CELL}"]}}.'
        )


def check_parts(settings: Settings, seat: Seat, parts: Parts, drafted: Parts = ()) -> None:
    """Refuse parts of a reply that the settings do not allow.

    The operator is held to the same settings as a backend, so that a condition is the same whoever plays it.
    """
    for part in parts:
        if isinstance(part, DataPart):
            if settings.reply_schema and (problem := misfit(settings.reply_schema, part.data)):
                raise OzError(f"The data does not fit reply_schema, so nothing was sent: {problem}.")
        elif isinstance(part, EditPart):
            if settings.edits == "off" or settings.notebook_context == "chat":
                raise OzError("This session has no edits: it needs a context, and edits other than off.")
            if part.run and part not in drafted:
                check_run(settings, seat)
        elif isinstance(part, ChangePart):
            if settings.edits == "off":
                raise OzError('This session has edits = "off", so a reply cannot change its project.')
        elif (feature := _FEATURES.get(part.type)) and feature not in settings.features:
            raise OzError(f"This session has no {feature}. Add them to its features setting.")
