"""Each turn's labels."""

from dataclasses import dataclass, field

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.annotation.events import Labelled

folds = Folds()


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
