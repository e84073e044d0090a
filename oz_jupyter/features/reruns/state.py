"""Each turn's reruns."""

from dataclasses import dataclass, field

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.reruns.events import Rerun

folds = Folds()


@dataclass(slots=True)
class TurnReruns(Slice):
    """The drafts that reruns have written for a turn."""

    reruns: list[Rerun] = field(default_factory=list)


@folds.on(Rerun)
def _rerun(session: SessionState, body: Rerun, event: Event) -> None:
    if body.text is not None or body.error is not None:
        TurnReruns.of(turn_of(session, event)).reruns.append(body)
