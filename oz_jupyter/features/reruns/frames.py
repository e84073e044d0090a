"""The frame of other backends' drafts for logged turns."""

from collections.abc import Iterator
from typing import NamedTuple

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord, edit_distance, text_or_none
from oz_jupyter.core.parts import parts_of
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.procedure.placement import TURN, Placement, keys, turn_rows
from oz_jupyter.features.reruns.events import Rerun
from oz_jupyter.features.reruns.state import TurnReruns


class RerunRow(NamedTuple):
    """A row of `reruns()`."""

    place: Placement
    turn: TurnState
    rerun: Rerun


def _reruns(record: SessionRecord) -> Iterator[RerunRow]:
    return (RerunRow(place, turn, rerun) for place, turn in turn_rows(record) for rerun in TurnReruns.of(turn).reruns)


RERUNS = FrameTable[RerunRow](
    "reruns",
    "another backend's draft for a logged turn",
    (
        *keys(),
        Column("turn", "int", TURN, lambda r: r.turn.number),
        Column("run", "int", "Counts the calls of `rerun` from 1", lambda r: r.rerun.run),
        Column("backend", "text", "The other backend", lambda r: r.rerun.backend),
        Column("model", "text", "Its model", lambda r: r.rerun.model),
        Column("prompt", "text", "The participant's message", lambda r: text_or_none(r.turn.prompt)),
        Column("reply", "text", "The real reply", lambda r: text_or_none(r.turn.reply.shown)),
        Column("source", "text", "Who wrote that", lambda r: r.turn.reply.source),
        Column("draft", "text", "What the other backend wrote", lambda r: r.rerun.text),
        Column("error", "text", "Why it wrote nothing", lambda r: r.rerun.error),
        Column(
            "edit_distance",
            "int?",
            "From the draft to the real reply, in characters",
            lambda r: edit_distance(parts_of(r.rerun.text or ""), r.turn),
        ),
        Column("seconds", "float", "How long it took", lambda r: r.rerun.seconds),
        Column("input_tokens", "int?", "Cached tokens included", lambda r: r.rerun.input_tokens),
        Column("output_tokens", "int?", "As the provider counted them", lambda r: r.rerun.output_tokens),
        Column("cost_usd", "float", "At the list price, if that is known", lambda r: r.rerun.cost_usd),
    ),
    _reruns,
    lambda r: r.turn.seq,
)
