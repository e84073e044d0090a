"""The paths that the leak check takes for this computer's backstage."""

from dataclasses import dataclass

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.sessions import SessionStarted
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Folds

folds = Folds()


@dataclass(slots=True)
class PrivatePaths(Slice):
    """The study's folder, and then Oz's own."""

    kept = ("paths",)

    paths: tuple[str, ...] = ()


@folds.on_study(SessionStarted)
def _started(state: State, body: SessionStarted, event: Event) -> None:
    PrivatePaths.of(state.sessions[event.session or ""]).paths = state.private_paths
