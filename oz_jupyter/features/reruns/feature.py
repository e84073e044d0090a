"""Another backend's drafts for turns that are over, and the frame that lists them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import JsonValue

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord, edit_distance, text_or_none
from oz_jupyter.core.commands import Request
from oz_jupyter.core.events.base import Body, Content, Event
from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.parts import parts_of
from oz_jupyter.core.rules.destinations import sent_to
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.procedure.placement import TURN, Placement, keys, turn_rows

folds = Folds()


class Rerun(Body):
    """Another backend's draft for a turn that is over."""

    kind = "turn.rerun"
    run: int
    backend: str
    seconds: float
    sent_to: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    text: Content[str | None] = None
    diff: Content[str | None] = None
    error: Content[str | None] = None


@dataclass(slots=True)
class TurnReruns(Slice):
    """The drafts that reruns have written for a turn."""

    reruns: list[Rerun] = field(default_factory=list)


@folds.on(Rerun)
def _rerun(session: SessionState, body: Rerun, event: Event) -> None:
    if body.text is not None or body.error is not None:
        TurnReruns.of(turn_of(session, event)).reruns.append(body)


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
        Column("diff", "text", "What it changed in its copy of the project", lambda r: r.rerun.diff),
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


class RunAgain(Request):
    """Has another backend draft these turns. Those that this `run` has done already are passed over."""

    type: Literal["run again"] = "run again"
    session: str
    run: int
    turns: list[int]
    settings: dict[str, JsonValue]


class RerunsFeature(Feature):
    tables = (RERUNS,)
    folds = folds
    service = "oz_jupyter.features.reruns.service:RerunService"
    requests = (RunAgain,)

    def leftovers(self, state: State, session: SessionState) -> CopiesListed:
        reruns = (rerun for turn in session.turns.values() for rerun in TurnReruns.of(turn).reruns)
        return CopiesListed(copies=sent_to(rerun.sent_to for rerun in reruns))
