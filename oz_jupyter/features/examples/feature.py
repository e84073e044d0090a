"""Shows a backend the operator's earlier replies as examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.parts import worded
from oz_jupyter.core.prompt import Exchange
from oz_jupyter.core.report import SetupTopic
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds
from oz_jupyter.core.written import shorthand
from oz_jupyter.features.faults.feature import fault_of
from oz_jupyter.features.procedure.inclusion import Inclusion

folds = Folds()
_Source = Literal["session", "study"]
_EXPAND = shorthand(lambda given: "session" if given is True else given or None, _Source | bool)


class ExampleSettings(Settings):
    """Says whose replies a backend is shown."""

    examples: Annotated[_Source | None, _EXPAND] = None
    """Whose approved replies the backend is shown."""


class ExamplesGiven(Body):
    """This session's agent was shown words from those, which their withdrawal must reach."""

    kind = "examples.given"
    sessions: tuple[str, ...]


class ExamplesRecalled(Body):
    """One of those sessions was withdrawn, so this one's agents start afresh."""

    kind = "examples.recalled"


@dataclass(slots=True)
class Quoted(Slice):
    """The other sessions whose words a session's agents were given."""

    kept = ("sessions",)

    sessions: set[str] = field(default_factory=set)


@folds.on(ExamplesGiven)
def _given(session: SessionState, body: ExamplesGiven, event: Event) -> None:
    Quoted.of(session).sessions |= set(body.sessions)


@folds.on(ExamplesRecalled)
def _recalled(session: SessionState, body: ExamplesRecalled, event: Event) -> None:
    session.pool.epoch += 1


_EXAMPLES = 5
_LONGEST_EXAMPLE = 4000
_OPERATORS = ("written", "canned", "edited", "replaced")


def share_words(one: SessionState, other: SessionState) -> bool:
    """Return whether both sessions have opted in to sharing their words across the study."""
    return ExampleSettings.of(one.settings).examples == ExampleSettings.of(other.settings).examples == "study"


def examples_for(state: State, session: SessionState, turn: TurnState) -> list[tuple[str, Exchange]]:
    """Return the latest examples for a turn, each with the id of its session."""
    if ExampleSettings.of(session.settings).examples is None:
        return []
    left_out = Inclusion.of("pilot").left_out(state)
    found = [
        (other.seq, source.id, Exchange(worded(other.prompt), worded(other.reply.shown)))
        for source in state.loaded()
        if source is session or (share_words(source, session) and source.id not in left_out)
        for other in source.turns.values()
        if other.prompt and other.reply.decision in _OPERATORS and not fault_of(other) and other.seq < turn.seq
    ]
    short = [item for item in found if len(item[2].prompt or "") + len(item[2].reply) < _LONGEST_EXAMPLE]
    return [(source, exchange) for _, source, exchange in sorted(short, key=lambda item: item[0])[-_EXAMPLES:]]


class ExamplesFeature(Feature):
    settings = ExampleSettings
    folds = folds
    service = "oz_jupyter.features.examples.service:ExamplesService"

    def stays_loaded(self, session: SessionState) -> bool:
        return ExampleSettings.of(session.settings).examples == "study" or bool(Quoted.of(session).sessions)

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "sent" and any(ExampleSettings.of(settings).examples == "study" for settings in used):
            yield "One participant's messages may be given to the model as examples in another's session."
