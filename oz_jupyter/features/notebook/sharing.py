"""What a backend is told of the notebook."""

from pydantic import JsonValue

from oz_jupyter.core.parts import Cell, ContextPart, EditPart, only
from oz_jupyter.core.rules.prompts import shared_with
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.notebook.state import NotebookState, settled_edits

_EDITS_TOLD = 10


def notebook_for(session: SessionState, turn: TurnState) -> ContextPart | None:
    """Return what came with a turn, with the edits that an earlier attempt has applied already."""
    shared, settled = shared_with(turn, session.settings.context), settled_edits(session, turn)
    made = [edit for edit in only(EditPart, turn.reply.shown) if settled.get(edit.id) in (None, "applied")]
    if shared is None or not made:
        return shared
    cells = {cell.id: cell for cell in shared.cells}
    cells |= {edit.cell: Cell(id=edit.cell, type=edit.cell_type, source=edit.new) for edit in made}
    return shared.model_copy(update={"cells": tuple(cells.values())})


def notebook_in_prompt(session: SessionState, turn: TurnState) -> dict[str, JsonValue] | None:
    """Return that notebook as JSON, with what became of recent edits."""
    shared, sent = notebook_for(session, turn), NotebookState.of(session).edits.values()
    told: dict[str, JsonValue] = shared.model_dump(mode="json", exclude_defaults=True) if shared else {}
    recent = [edit for edit in sent if edit.status is None or edit.settled_in >= turn.number - 1][-_EDITS_TOLD:]
    edits: list[JsonValue] = [{"cell": edit.part.cell, "status": edit.status or "not accepted yet"} for edit in recent]
    return told | ({"edits": edits} if edits else {}) or None
