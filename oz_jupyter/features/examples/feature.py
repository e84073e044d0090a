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
from oz_jupyter.core.state.outline import SessionFact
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
    """Shows the backend the operator's latest replies as examples, from this "session" or the whole "study".

    See [Examples](automation.md#examples).
    """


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


def _examples(session: SessionState) -> dict[int, Exchange]:
    """Return the exchanges of a session that can serve as examples, by the event that began each turn."""
    found = {
        turn.seq: Exchange(worded(turn.prompt), worded(turn.reply.shown))
        for turn in session.turns.values()
        if turn.prompt and turn.reply.decision in _OPERATORS and not fault_of(turn)
    }
    return {seq: one for seq, one in found.items() if len(one.prompt or "") + len(one.reply) < _LONGEST_EXAMPLE}


shares_words = SessionFact("shares_words", lambda session: ExampleSettings.of(session.settings).examples == "study")
"""Whether a session has opted in to sharing its words across the study."""
shared_examples = SessionFact("examples", lambda session: list(_examples(session)) if shares_words(session) else [])
quoted = SessionFact("quoted", lambda session: sorted(Quoted.of(session).sessions))


def latest_examples(state: State, session: SessionState, turn: TurnState) -> list[tuple[int, str]]:
    """Return the event and session of each of the latest examples for a turn. This loads no session."""
    if ExampleSettings.of(session.settings).examples is None:
        return []
    others = Inclusion.of("pilot").sessions(state) if shares_words(session) else []
    found = [(seq, other.id) for other in others if other is not session for seq in shared_examples(other)]
    found += [(seq, session.id) for seq in _examples(session)]
    return sorted(place for place in found if place[0] < turn.seq)[-_EXAMPLES:]


def examples_for(state: State, session: SessionState, turn: TurnState) -> list[tuple[str, Exchange]]:
    """Return the latest examples for a turn, each with the id of its session."""
    latest = latest_examples(state, session, turn)
    examples = {source: _examples(state.sessions[source]) for source in {source for _, source in latest}}
    return [(source, examples[source][seq]) for seq, source in latest]


class ExamplesFeature(Feature):
    settings = ExampleSettings
    folds = folds
    service = "oz_jupyter.features.examples.service:ExamplesService"
    facts = (shares_words, shared_examples, quoted)

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "sent" and any(ExampleSettings.of(settings).examples == "study" for settings in used):
            yield "One participant's messages may be given to the model as examples in another's session."
