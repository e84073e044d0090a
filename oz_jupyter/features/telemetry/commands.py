"""Which of a browser's reports are logged."""

import re
from itertools import islice
from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import SessionCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.observed import Observed
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.completions.events import SuggestionSettled
from oz_jupyter.features.completions.state import CompletionState
from oz_jupyter.features.custom_ui.feature import InterfaceFailed, InterfaceState
from oz_jupyter.features.notebook.events import (
    CellEdited,
    CellFailed,
    CellFinished,
    CellRun,
    CellsChanged,
    CellSelected,
    EditSettled,
    Snapshot,
)
from oz_jupyter.features.notebook.state import NotebookState
from oz_jupyter.features.telemetry.events import (
    Copied,
    FocusMoved,
    IdleChanged,
    PageRecorded,
    PageRecordingCapped,
    Pasted,
    ReplyDisplayed,
    ReplyRated,
)
from oz_jupyter.features.telemetry.settings import RecordSettings
from oz_jupyter.features.telemetry.state import RecordingSize

commands = Commands()


Observation = Annotated[
    Snapshot
    | CellEdited
    | CellsChanged
    | CellSelected
    | CellRun
    | CellFinished
    | CellFailed
    | Copied
    | Pasted
    | FocusMoved
    | IdleChanged
    | ReplyDisplayed
    | ReplyRated
    | EditSettled
    | SuggestionSettled
    | InterfaceFailed
    | PageRecorded,
    Field(discriminator="type"),
]


class Track(SessionCommand):
    """Reports what happened in the participant's browser."""

    roles, after_end = ("participant",), "ignore"
    from_notebook = automatic = True
    type: Literal["track"] = "track"
    page: int | None = None
    items: Annotated[list[Observation], Field(max_length=1000)]


_RECENT_REPLIES = 50
LONGEST_RECORDING = 50_000_000
"""Characters for each step, so that a busy first task does not cost the later conditions their recordings."""


@commands.on(Track)
def _track(state: State, session: SessionState, seat: Seat, command: Track) -> list[PendingEvent]:
    if command.page not in (None, session.phase.entry) or (seat.role == "participant" and not session.phase.working):
        return []
    record, events = RecordSettings.of(session.settings).record, []
    for item in command.items:
        if item.recorded_as is None or item.recorded_as in record:
            real, turn = _about(session, item)
            if real:
                events.append(PendingEvent(_as_recorded(item, record), turn, "participant"))
    return _within_limit(session, events)


def _within_limit(session: SessionState, events: list[PendingEvent]) -> list[PendingEvent]:
    """Return the events without the pieces of a recording that are past its limit. The first such logs the gap."""
    size, entry, kept = RecordingSize.of(session), session.phase.entry, []
    characters, capped = size.characters.get(entry, 0), size.capped == entry
    for event in events:
        if not isinstance(event.body, PageRecorded):
            kept.append(event)
        elif not capped:
            characters += len(event.body.rrweb)
            capped = characters > LONGEST_RECORDING
            kept.append(PendingEvent(PageRecordingCapped(limit=LONGEST_RECORDING)) if capped else event)
    return kept


def _about(session: SessionState, item: Observed) -> tuple[bool, int | None]:
    """Whether it is about something that the participant was really sent, and the turn."""
    match item:
        case ReplyDisplayed() | ReplyRated():
            turn = session.cursor.replies.get(item.message)
            offered = isinstance(item, ReplyDisplayed) or "ratings" in session.settings.features
            return turn is not None and offered, turn
        case EditSettled():
            edit = NotebookState.of(session).edits.get(item.edit)
            return edit is not None and edit.status != item.status, edit.turn if edit else None
        case Copied() if item.place == "chat":
            return True, _copied_from(session, item.text)
        case SuggestionSettled():
            return item.ref in CompletionState.of(session).refs, None
        case InterfaceFailed():
            return item.message != InterfaceState.of(session).fault, None
        case PageRecorded():
            return session.phase.paused_at is None, None
    return True, None


def _copied_from(session: SessionState, text: str) -> int | None:
    """The latest reply that has it. Only letters and digits count, since the page shows no Markdown marks."""
    start = re.sub(r"[\W_]+", "", text[:200])[:40]
    replies = (session.turns[number] for number in islice(reversed(session.cursor.replies.values()), _RECENT_REPLIES))
    return next(
        (turn.number for turn in replies if start and start in re.sub(r"[\W_]+", "", text_of(turn.reply.shown))), None
    )


def _as_recorded(item: Observed, record: tuple[str, ...]) -> Observed:
    """A kind that is turned off must not come in with another."""
    if not isinstance(item, Snapshot | CellsChanged):
        return item
    name, cells = ("cells", item.cells) if isinstance(item, Snapshot) else ("added", item.added)
    bare = {"output": "", "error": None}
    kept = [cell if ("errors" if cell.error else "runs") in record else cell.model_copy(update=bare) for cell in cells]
    return item.model_copy(update={name: tuple(kept)})
