"""Coders' labels for turns and utterances, and the frame that lists them."""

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
from oz_jupyter.core.tables import Commands, Folds, turn_of
from oz_jupyter.features.procedure.placement import TURN, Placement, keys, place_at, turn_rows
from oz_jupyter.features.think_aloud.state import Recordings

folds = Folds()
commands = Commands()


class Labelled(Body):
    """A coder has labelled a turn, or with no label has taken theirs back."""

    kind = "turn.labelled"
    scheme: str
    coder: str
    label: Content[str | None] = None


class UtteranceLabelled(Labelled):
    """The same for something that was said while thinking aloud."""

    kind = "utterance.labelled"
    utterance: int


@dataclass(slots=True)
class UtteranceLabels(Slice):
    """The labels of a session's utterances, by number, and then by scheme and coder."""

    labels: dict[int, dict[tuple[str, str], str]] = field(default_factory=dict)


@dataclass(slots=True)
class TurnLabels(Slice):
    """A turn's labels, by scheme and coder."""

    labels: dict[tuple[str, str], str] = field(default_factory=dict)


@folds.on(Labelled, UtteranceLabelled)
def _labelled(session: SessionState, body: Labelled, event: Event) -> None:
    if isinstance(body, UtteranceLabelled):
        labels = UtteranceLabels.of(session).labels.setdefault(body.utterance, {})
    else:
        labels = TurnLabels.of(turn_of(session, event)).labels
    labels.pop((body.scheme, body.coder), None)
    if body.label is not None:
        labels[body.scheme, body.coder] = body.label


class Label(SessionCommand):
    """Labels a turn or an utterance, or with no label takes the coder's back."""

    after_end = "decide"
    type: Literal["label"] = "label"
    turn: int | None = None
    utterance: int | None = None
    scheme: Name
    coder: Name
    label: Annotated[str, Field(min_length=1, max_length=200)] | None


@commands.on(Label)
def _label(state: State, session: SessionState, seat: Seat, command: Label) -> list[PendingEvent]:
    turn, utterance = command.turn, command.utterance
    if session.status == "withdrawn" or (labels := labels_of(session, turn, utterance)) is None:
        what = f"utterance {utterance}" if utterance else f"turn {turn}"
        raise OzError(f"Session {session.id!r} has no {what} to label, or has been withdrawn.")
    if labels.get((command.scheme, command.coder)) == command.label:
        return []
    labelled = Labelled(scheme=command.scheme, coder=command.coder, label=command.label)
    if utterance:
        return [PendingEvent(UtteranceLabelled(**dict(labelled), utterance=utterance), actor="owner")]
    return [PendingEvent(labelled, turn, "owner")]


def labels_of(
    session: SessionState, turn: int | None = None, utterance: int | None = None
) -> dict[tuple[str, str], str] | None:
    """Return the labels of an utterance or a turn by scheme and coder, or None if the session has no such."""
    if utterance:
        known = 0 < utterance <= len(Recordings.of(session).said)
        return UtteranceLabels.of(session).labels.get(utterance, {}) if known else None
    return TurnLabels.of(session.turns[turn]).labels if turn in session.turns else None


class LabelRow(NamedTuple):
    """A row of `labels()`."""

    place: Placement
    seq: int
    turn: int | None
    utterance: int | None
    scheme: str
    coder: str
    label: str


def _labels(record: SessionRecord) -> Iterator[LabelRow]:
    for place, turn in turn_rows(record):
        for key, label in TurnLabels.of(turn).labels.items():
            yield LabelRow(place, turn.seq, turn.number, None, *key, label)
    recordings = Recordings.of(record.session)
    for number, labels in sorted(UtteranceLabels.of(record.session).labels.items()):
        for key, label in labels.items():
            seq = recordings.steps[recordings.said[number - 1].take.entry].seq
            yield LabelRow(place_at(record.session, seq), seq, None, number, *key, label)


LABELS = FrameTable[LabelRow](
    "labels",
    "one coder's latest label for a turn or an utterance",
    (
        *keys(),
        Column("turn", "int?", TURN, lambda r: r.turn),
        Column("utterance", "int?", "In place of a turn, as in `transcript()`", lambda r: r.utterance),
        Column("scheme", "text", "Which question the label answers", lambda r: r.scheme),
        Column("coder", "text", "Who gave it", lambda r: r.coder),
        Column("label", "text", "The label", lambda r: r.label),
    ),
    _labels,
    lambda r: r.seq,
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
