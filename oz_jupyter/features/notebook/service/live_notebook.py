"""A session's notebook, live: which of the participant's panels reports it, and the way to run one of its cells."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.observed import Observed
from oz_jupyter.features.notebook.events import CellFailed, CellFinished, CellRequested
from oz_jupyter.features.notebook.mirror import NOTEBOOK_EVENTS, Notebook, PanelHost


@dataclass(frozen=True, eq=False)
class NotebookPanel:
    """One of the participant's, with a notebook beside it."""

    host: PanelHost
    tell: Callable[[bool], object]
    """That it now leads, or no longer does, without having asked."""
    run: Callable[[CellRequested], object]


class LiveNotebook:
    """In memory only, since a study may record none of it. A panel reports all of it again when it reconnects."""

    def __init__(self, publish: Callable[[], None]) -> None:
        self.notebook = Notebook()
        self.version = 0
        self._panels: list[NotebookPanel] = []
        self._publish = publish
        self._runs: list[tuple[str, asyncio.Future[CellFinished | CellFailed | None]]] = []

    def claim(self, panel: NotebookPanel) -> None:
        """The latest to ask leads."""
        if self.lead and self.lead is not panel:
            self.lead.tell(False)
            self._clear()
        self._panels = [*(other for other in self._panels if other is not panel), panel]

    def leave(self, panel: NotebookPanel) -> None:
        led = self.lead is panel
        self._panels = [
            other for other in self._panels if other is not panel and (other.host != "cell" or panel.host == "cell")
        ]
        if led:
            self._clear()
            if self.lead:
                self.lead.tell(True)

    @property
    def lead(self) -> NotebookPanel | None:
        return self._panels[-1] if self._panels else None

    def _clear(self) -> None:
        self.notebook = Notebook()
        self._finish(None)
        self._changed()

    def observe(self, panel: NotebookPanel | None, items: Sequence[Observed]) -> None:
        if panel is None or panel is not self.lead:
            return
        for item in items:
            self.notebook.apply(item)
            if isinstance(item, CellFinished | CellFailed):
                self._finish(item)
        if any(isinstance(item, NOTEBOOK_EVENTS) for item in items):
            self._changed()

    def require(self) -> NotebookPanel:
        if self.lead is None:
            raise OzError("The notebook is not open just now.")
        return self.lead

    async def run(self, request: CellRequested) -> CellFinished | CellFailed:
        """The request goes out once and is never repeated, so that no reload runs a cell twice."""
        self.require().run(request)
        ended: asyncio.Future[CellFinished | CellFailed | None] = asyncio.get_running_loop().create_future()
        self._runs.append(entry := (request.cell, ended))
        try:
            if result := await ended:
                return result
            raise OzError("The notebook was closed before the cell finished.")
        finally:
            self._runs.remove(entry)

    def _finish(self, result: CellFinished | CellFailed | None) -> None:
        for cell, future in self._runs:
            if not future.done() and (result is None or result.cell == cell):
                future.set_result(result)

    def _changed(self) -> None:
        self.version += 1
        self._publish()
