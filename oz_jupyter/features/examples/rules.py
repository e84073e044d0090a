"""Picks the examples for a turn."""

from oz_jupyter.core.parts import worded
from oz_jupyter.core.prompt import Exchange
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.examples.settings import ExampleSettings
from oz_jupyter.features.faults.state import fault_of
from oz_jupyter.features.procedure.inclusion import Inclusion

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
