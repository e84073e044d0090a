"""A widget that follows the log."""

import threading
import time
from collections.abc import Hashable

import ipywidgets as w

from oz_jupyter.analysis.display import markup
from oz_jupyter.analysis.display.overview import overview
from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.core.errors import OzError
from oz_jupyter.features.procedure.inclusion import Include, Inclusion
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.reading import LogReader

_LOOK_S = 0.5
_RESTING = 4
"""It rests this many times as long as a drawing took, so that a large study leaves the kernel free."""
_shown: dict[Hashable, "Dashboard"] = {}


def dashboard(source: LogReader, include: Include) -> "Dashboard":
    """Return the study's dashboard. An open one is reused, so that re-running a cell leaves no thread behind."""
    wanted = Inclusion.of(include).named
    key = (source.folder, source.study, wanted)
    if key not in _shown or _shown[key].comm is None:
        _shown[key] = Dashboard(source, wanted)
    return _shown[key]


class Dashboard(w.HTML):  # type: ignore[misc]
    """A widget with the study's sessions and charts, which redraws as the log grows."""

    def __init__(self, source: LogReader, include: Include) -> None:
        self._closed = threading.Event()
        # Frames of its own, which keep no connection alive and hold up no cell.
        self._source, self._frames, self._include = source, Frames(source), include
        position = source.last()
        super().__init__(overview(self._frames, include))
        threading.Thread(target=self._follow, args=(position,), name="oz-dashboard", daemon=True).start()

    def __repr__(self) -> str:
        return "<dashboard: run this cell in a notebook>"

    def close(self) -> None:
        self._closed.set()
        super().close()

    def _follow(self, position: int) -> None:
        rest = _LOOK_S
        while not self._closed.wait(rest):
            began = time.monotonic()
            try:
                last = self._source.last()
                if any(self._source.stored(position, last, without=FEATURES.unfolded)):
                    self.value = overview(self._frames, self._include)
                position = last
            except OzError as error:
                self.value, position = markup.view(f"<p>{markup.words(error)}</p>"), 0
            rest = max(_LOOK_S, (time.monotonic() - began) * _RESTING)
