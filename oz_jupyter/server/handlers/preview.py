"""A panel's requests about the preview of a project."""

import asyncio
from contextlib import suppress

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.preview.messages import (
    AppState,
    AppStatus,
    ClosePreview,
    KeepStorage,
    OpenPreview,
    WatchPreview,
)
from oz_jupyter.features.preview.service.session import SessionPreview, read_storage
from oz_jupyter.features.preview.site import INDEX
from oz_jupyter.features.project.changes import check_change
from oz_jupyter.features.project.messages import TryCommand
from oz_jupyter.features.project.settings import preview_of
from oz_jupyter.features.project.state import numbered
from oz_jupyter.server.handlers.base import Handler, SeatConnection
from oz_jupyter.server.handlers.project import project_for, session_for
from oz_jupyter.server.preview.views import AppView, key_for
from oz_jupyter.server.protocol import Ack, Hello

_MOST_VIEWS = 16
_WATCH_S = 50
_RECONNECT_S = 15
"""How long an operator's server outlives its panel's socket."""


class PreviewHandler(Handler):
    """Gives a panel the address of an app, and tells it when to load that again."""

    requests = (OpenPreview, WatchPreview, ClosePreview, KeepStorage)

    def __init__(self, connection: SeatConnection, hello: Hello) -> None:
        super().__init__(connection, hello)
        self._token = hello.seat
        self._views: dict[str, AppView] = {}
        self._watches: dict[str, asyncio.Event] = {}
        self._served = connection.study.app_views

    async def handle(self, request: OpenPreview | WatchPreview | ClosePreview | KeepStorage) -> list[Record]:
        session = await session_for(self.connection, request)
        match request:
            case OpenPreview():
                return [await self._open(session, request)]
            case WatchPreview():
                self.connection.answer_later(request, self._watch(request))
                return []
            case ClosePreview():
                self._close(request.view)
            case KeepStorage():
                await self._keep(session, request)
        return [Ack(id=request.id)]

    def close(self) -> None:
        for name in list(self._views):
            self._close(name, _RECONNECT_S)

    async def _open(self, session: SessionState, request: OpenPreview) -> Ack:
        seat = self.connection.seat
        project, own = project_for(seat, session), seat.role == "participant"
        if project.number != request.project or not preview_of(session.settings) or (own and request.change):
            raise OzError(UNAVAILABLE)
        if request.change:
            check_change(session, request.change)
        storage = await read_storage(self.engine.home, session.id, project) if own else None
        if self.connection.gone:
            raise OzError(UNAVAILABLE)
        key = key_for(self._token, seat.role, session.id, str(project.number), request.view)
        viewer = "participant" if own else "operator" if seat.may(TryCommand) else "observer"
        view = AppView(self.engine, session, project, request.change, viewer, key, request.base)  # type: ignore[arg-type]
        if request.view in self._views and self._views[request.view].key != key:
            self._close(request.view)
        self._views[request.view] = self._served[key] = view
        if len(self._views) > _MOST_VIEWS:
            self._close(next(iter(self._views)))
        if viewer != "observer" and self.engine.wake(session.id) and view.service:
            view.service.start(view.user, project, request.change, restart=request.restart)
        return Ack(id=request.id, preview=self._status(view), storage=storage)

    async def _watch(self, request: WatchPreview) -> Ack:
        if (view := self._views.get(request.view)) is None:
            return Ack(id=request.id)
        if earlier := self._watches.get(request.view):
            earlier.set()
        changed = self._watches[request.view] = asyncio.Event()
        listeners = view.server.listeners if view.server else set()
        listeners.add(changed.set)
        unsubscribe = self.engine.event_store.subscribe(view.session.id, changed.set)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_WATCH_S):
                    while self._watches.get(request.view) is changed and self._status(view) == request.seen:
                        await changed.wait()
                        changed.clear()
        finally:
            unsubscribe()
            listeners.discard(changed.set)
        status = self._status(view)
        # The settings name another server now, which only opening the view starts.
        unstarted = status.state == "resting" and view.viewer == "participant" and view.server is None
        return Ack(id=request.id, preview=None if unstarted else status)

    async def _keep(self, session: SessionState, request: KeepStorage) -> None:
        project, runtime = numbered(session, request.project), self.engine.wake(session.id)
        if project is None or runtime is None or not preview_of(session.settings):
            raise OzError(UNAVAILABLE)
        await runtime.context.service(SessionPreview).keep_storage(project, request.stored)

    def _status(self, view: AppView) -> AppStatus:
        state: AppState = "unavailable"
        stamp, output = "", ""
        if view.preview is True:
            state = "missing" if view.site.read(INDEX) is None else "ready"
            stamp = f"{len(view.project.history)} {key_for(repr(view.change))}"
        elif view.preview and (server := view.server):
            state, stamp = server.state, key_for(str(id(server)), str(server.loads))
            output = server.output if state in ("starting", "failed") else ""
        elif view.preview and view.service and view.viewer != "observer":
            state = "resting"
        return AppStatus(key=view.key, state=state, stamp=stamp, output=output, nested=self.connection.study.custom())

    def _close(self, name: str, after_s: float = 0) -> None:
        def release(view: AppView) -> None:
            if view.key not in self._served and view.viewer != "participant" and view.service:
                view.service.release(view.user)

        if watch := self._watches.pop(name, None):
            watch.set()
        if (view := self._views.pop(name, None)) and self._served.get(view.key) is view:
            del self._served[view.key]
            asyncio.get_running_loop().call_later(after_s, release, view)
