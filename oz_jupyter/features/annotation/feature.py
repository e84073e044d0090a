"""Coders' labels for turns, and the frame that lists them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord
from oz_jupyter.core.commands import Name, SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body, Content, Event, PendingEvent
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.report import Results, ResultTopic, escaped
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Commands, Folds, turn_of
from oz_jupyter.features.procedure.placement import TURN, Placement, keys, turn_rows

folds = Folds()
commands = Commands()


class Labelled(Body):
    """A coder has labelled a turn, or with no label has taken theirs back."""

    kind = "turn.labelled"
    scheme: str
    coder: str
    label: Content[str | None] = None


@dataclass(slots=True)
class TurnLabels(Slice):
    """A turn's labels, by scheme and coder."""

    labels: dict[tuple[str, str], str] = field(default_factory=dict)


@folds.on(Labelled)
def _labelled(session: SessionState, body: Labelled, event: Event) -> None:
    labels = TurnLabels.of(turn_of(session, event)).labels
    labels.pop((body.scheme, body.coder), None)
    if body.label is not None:
        labels[body.scheme, body.coder] = body.label


class Label(SessionCommand):
    """Labels a turn, or with no label takes the coder's back."""

    after_end = "decide"
    type: Literal["label"] = "label"
    turn: int
    scheme: Name
    coder: Name
    label: Annotated[str, Field(min_length=1, max_length=200)] | None


@commands.on(Label)
def _label(state: State, session: SessionState, seat: Seat, command: Label) -> list[PendingEvent]:
    if session.status == "withdrawn" or command.turn not in session.turns:
        raise OzError(f"Session {session.id!r} has no turn {command.turn} to label, or has been withdrawn.")
    same = TurnLabels.of(session.turns[command.turn]).labels.get((command.scheme, command.coder)) == command.label
    labelled = Labelled(scheme=command.scheme, coder=command.coder, label=command.label)
    return [] if same else [PendingEvent(labelled, command.turn, "owner")]


class LabelRow(NamedTuple):
    """A row of `labels()`."""

    place: Placement
    turn: TurnState
    scheme: str
    coder: str
    label: str


def _labels(record: SessionRecord) -> Iterator[LabelRow]:
    for place, turn in turn_rows(record):
        yield from (LabelRow(place, turn, *key, label) for key, label in TurnLabels.of(turn).labels.items())


LABELS = FrameTable[LabelRow](
    "labels",
    "one coder's latest label for a turn",
    (
        *keys(),
        Column("turn", "int", TURN, lambda r: r.turn.number),
        Column("scheme", "text", "Which question the label answers", lambda r: r.scheme),
        Column("coder", "text", "Who gave it", lambda r: r.coder),
        Column("label", "text", "The label", lambda r: r.label),
    ),
    _labels,
    lambda r: r.turn.seq,
)


class AnnotationFeature(Feature):
    tables = (LABELS,)
    folds = folds
    commands = commands

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "reliability":
            for row in of.agreement.dropna(subset="value").itertuples():
                text = f"Coders ({escaped(row.coders)}) labelled {row.turns} shared turns for {escaped(row.scheme)}"
                yield f"{text}: {row.statistic} = {row.value:.2f}."
