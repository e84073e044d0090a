"""The frame of coders' labels."""

from collections.abc import Iterator
from typing import NamedTuple

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.annotation.state import TurnLabels
from oz_jupyter.features.procedure.placement import TURN, Placement, keys, turn_rows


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
