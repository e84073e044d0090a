"""A session's notebook, live: which of the participant's panels reports it, and the way to run one of its cells."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from oz_jupyter.model import telemetry as t
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import CellRequested
from oz_jupyter.model.notebook import NOTEBOOK_EVENTS, Host, Notebook


@dataclass(frozen=True, eq=False)
class Panel:
    """One of the participant's, with a notebook beside it."""

    host: Host
    displace: Callable[[], object]
    run: Callable[[CellRequested], object]


class Workbench:
    """In memory only, since a study may record none of it. A panel reports all of it again when it reconnects."""

    def __init__(self, publish: Callable[[], None]) -> None:
        self.notebook = Notebook()
        self.version = 0
        self.lead: Panel | None = None
        self._publish = publish
        self._runs: list[tuple[str, asyncio.Future[t.CellFinished | t.CellFailed | None]]] = []

    def claim(self, panel: Panel) -> bool:
        """The latest to ask leads. One in a cell may be a researcher's preview, so it displaces no other kind."""
        if self.lead and self.lead is not panel:
            if panel.host == "cell" and self.lead.host != "cell":
                return False
            self.lead.displace()
            self.leave(self.lead)
        self.lead = panel
        return True

    def leave(self, panel: Panel) -> None:
        if self.lead is panel:
            self.lead, self.notebook = None, Notebook()
            self._finish(None)
            self._changed()

    def observe(self, panel: Panel | None, items: list[t.Observation]) -> None:
        if panel is None or panel is not self.lead:
            return
        for item in items:
            self.notebook.apply(item)
            if isinstance(item, t.CellFinished | t.CellFailed):
                self._finish(item)
        if any(isinstance(item, NOTEBOOK_EVENTS) for item in items):
            self._changed()

    def require(self) -> Panel:
        if self.lead is None:
            raise OzError("The notebook is not open just now.")
        return self.lead

    async def run(self, request: CellRequested) -> t.CellFinished | t.CellFailed:
        """The request goes out once and is never repeated, so that no reload runs a cell twice."""
        self.require().run(request)
        ended: asyncio.Future[t.CellFinished | t.CellFailed | None] = asyncio.get_running_loop().create_future()
        self._runs.append(entry := (request.cell, ended))
        try:
            if result := await ended:
                return result
            raise OzError("The notebook was closed before the cell finished.")
        finally:
            self._runs.remove(entry)

    def _finish(self, result: t.CellFinished | t.CellFailed | None) -> None:
        for cell, future in self._runs:
            if not future.done() and (result is None or result.cell == cell):
                future.set_result(result)

    def _changed(self) -> None:
        self.version += 1
        self._publish()
