"""How telemetry joins the core."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self

from oz_jupyter.core.columns import Column, TurnColumns, TurnSubject
from oz_jupyter.core.feature import Feature, Fields, TurnViewPart
from oz_jupyter.core.report import SetupTopic
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.telemetry import events
from oz_jupyter.features.telemetry.commands import commands
from oz_jupyter.features.telemetry.settings import RecordSettings
from oz_jupyter.features.telemetry.state import Reception, folds

_IN_NOTEBOOK = {
    "edits": "each change to the code, as it is typed",
    "runs": "each run of a cell, and its output",
    "errors": "the errors that runs end in",
    "snapshots": "copies of the whole notebook",
}
_EVERYWHERE = {
    "clipboard": "text that is copied or pasted in the notebook or the chat",
    "focus": "which part of the window has the focus, and when the window is left",
    "idle": "when the participant is idle",
    "display": "when each reply was on the screen",
}


class RatingTurnView(TurnViewPart):
    rating: Literal["up", "down"] | None

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        return cls(rating=Reception.of(turn).rating)


def _copied(row: TurnSubject) -> bool | None:
    imported = row.session.start.imported
    recorded = imported == "realhumaneval" if imported else "clipboard" in RecordSettings.of(row.turn.settings).record
    return Reception.of(row.turn).copied or (False if recorded else None)


_COLUMNS = TurnColumns(
    "fault_fails",
    Column(
        "displayed_at",
        "time",
        "When the server heard that the whole reply was on the participant's screen",
        lambda r: Reception.of(r.turn).displayed_at,
    ),
    Column("rating", "text", "The participant's thumbs: `up` or `down`", lambda r: Reception.of(r.turn).rating),
    Column("copied", "bool?", "They copied from the reply. Missing if that was not recorded", _copied),
)


class TelemetryFeature(Feature):
    settings = RecordSettings
    events = events
    folds = folds
    commands = commands
    turn_view = RatingTurnView
    turn_columns = (_COLUMNS,)

    def profile_fields(self, session: SessionState) -> Fields:
        return {"record": RecordSettings.of(session.settings).record if session.phase.working else ()}

    def message_fields(self, session: SessionState, turn: TurnState) -> Fields:
        return {"rating": Reception.of(turn).rating}

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        on = {kind for settings in used for kind in RecordSettings.of(settings).record}
        for where, worded in (("in a notebook or the editor", _IN_NOTEBOOK), ("anywhere in the study", _EVERYWHERE)):
            if topic == "activity" and (kinds := "; ".join(words for kind, words in worded.items() if kind in on)):
                yield f"While they work {where}: {kinds}."
