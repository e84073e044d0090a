"""A study that this process runs: its engine, its seats, its port, and its record under `OZ_HOME`."""

import asyncio
import logging
import re
import shutil
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import segno

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.links import LinkParts, link_to_app
from oz_jupyter.core.seats import Seat
from oz_jupyter.engine.engine import Engine
from oz_jupyter.features.custom_ui.feature import has_ui
from oz_jupyter.features.embedding.origins import check_app, study_origins
from oz_jupyter.features.endpoint.messages import GetEndpoint
from oz_jupyter.features.language.words import Words, study_words
from oz_jupyter.features.procedure import facts
from oz_jupyter.features.procedure.design.study import design_of
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.state import Training
from oz_jupyter.files.registry import Control, Sharing, StudyRecord, read_record, write_record
from oz_jupyter.server.addresses import LOOPBACK
from oz_jupyter.server.certificate import certificate_of
from oz_jupyter.server.classroom import ClassroomDesk
from oz_jupyter.server.endpoint.products import Products
from oz_jupyter.server.endpoint.route import ENDPOINT_ROUTE, EndpointRoute
from oz_jupyter.server.enrolment import Enrolment
from oz_jupyter.server.link_socket import Door, LinkSocket
from oz_jupyter.server.listener import Listener, Route, embed_routes, page_routes
from oz_jupyter.server.network import announce, is_local_name, leads_here, own_addresses, tunnel_address
from oz_jupyter.server.preview.guarded import APP_ROUTE
from oz_jupyter.server.preview.route import AppRoute
from oz_jupyter.server.preview.views import AppView
from oz_jupyter.server.protocol import Ack, GetAddress, GetLink, Revoke, Share
from oz_jupyter.server.seats import Seats
from oz_jupyter.server.socket import SeatSocket
from oz_jupyter.server.storage.filer import Filer
from oz_jupyter.server.storage.filing import close_store, open_store
from oz_jupyter.server.storage.importing import Importer

_PAGES = {"operator": "console", "observer": "console", "student": "class", "instructor": "class"}
_log = logging.getLogger(__name__)


class ServedStudy:
    """A study that this process runs."""

    def __init__(self, engine: Engine, host: str, control: Control, earlier: StudyRecord | None, port: int | None):
        self.engine = engine
        self.sockets: set[SeatSocket] = set()
        self.app_views: dict[str, AppView] = {}
        self.seats = Seats(engine.home)
        self.enrolment = Enrolment(engine, self.seats)
        self.classroom = ClassroomDesk(engine, self.link)
        self.sharing = earlier.sharing if earlier else Sharing()
        self._certificate = certificate_of(engine.home) if self.sharing.own_tls else None
        self._door = Door(self, self.seats, lambda: self.sharing.url)
        self._products = Products(engine, self.seats)
        self._host = host
        self._control: Control | None = control
        self._saved: StudyRecord | None = None
        self._listener = self._listen(port, earlier.port if earlier else None)
        self.importer = Importer(engine)
        self._filer = Filer(engine)

    @classmethod
    async def open(
        cls, folder: Path, host: str, control: Control, port: int | None, jupyter_root: Path | None
    ) -> "ServedStudy":
        store = await asyncio.to_thread(open_store, folder)
        engine = study = None
        try:
            engine = await Engine.open(store, FEATURES, jupyter_root)
            earlier = read_record(engine.home)
            if earlier and earlier.study != engine.study:
                # Another study used to be at this path. Its links and workspaces must not pass to this one.
                shutil.rmtree(engine.home.path)
                earlier = None
            # A folder that was copied here can name any backend and key, so opening it starts none.
            await engine.resume(agents=earlier is not None)
            study = cls(engine, host, control, earlier, port)
            study._save()
        except BaseException:
            if study:
                await study.close()
            else:
                with closing(store):
                    if engine:
                        await engine.close()
            raise
        engine.event_store.subscribe(None, study._save_liveness)
        return study

    @property
    def port(self) -> int:
        return self._listener.port

    @property
    def address(self) -> str:
        if self.sharing.url:
            return self.sharing.url
        reachable = own_addresses() if self.sharing.network else []
        return f"{'https' if self._certificate else 'http'}://{next(iter(reachable), LOOPBACK)}:{self.port}"

    @property
    def announcement(self) -> str:
        fingerprint = self._certificate.fingerprint if self._certificate else None
        return announce(self.address, self.port, network=self.sharing.network, fingerprint=fingerprint)

    def administer(self, request: GetLink | GetAddress | GetEndpoint | Revoke | Share) -> Ack:
        if isinstance(request, GetAddress):
            return Ack(id=request.id, url=self.address)
        if isinstance(request, GetEndpoint):
            return self._endpoint(request)
        if isinstance(request, Share):
            self._share(request)
            return Ack(id=request.id, url=self.address, text=self.announcement)
        if isinstance(request, Revoke):
            self.seats.revoke(request.token)
            self._products.recheck()
            for socket in [socket for socket in self.sockets if socket.token == request.token]:
                socket.hang_up()
            return Ack(id=request.id)
        sessions, role = self.engine.state.sessions, request.role
        if role == "trainee":
            students = {name.casefold(): name for name in Training.of(self.engine.state).students}
            if (name := students.get((request.session or "").casefold())) is None:
                raise unknown("trainee", request.session, students.values())
            seat = Seat(role="student", name=name)
        elif request.session is not None and request.session not in sessions:
            raise unknown("session", request.session, sessions)
        elif role == "pilot" or (role == "participant" and request.session is None):
            seat = Seat(role="visitor", pilot=role == "pilot")
        else:
            seat = Seat(role=role, session=request.session)
        if request.app is not None:
            check_app(self.engine.state, seat, request.app)
        url = self.link(seat)
        url = url if request.app is None else link_to_app(request.app, self.seats.token(seat))
        return Ack(id=request.id, url=url, qr=segno.make_qr(url).svg_data_uri(scale=5, light="white"))

    def link(self, seat: Seat) -> str:
        return f"{self.address}/{self.route(seat, self._certificate.pin if self._certificate else None)}"

    def route(self, seat: Seat, pin: str | None = None) -> str:
        route = str(LinkParts(f"{_PAGES.get(seat.role, 'chat')}/", self.seats.token(seat), pin))
        self._save_liveness()
        return route

    def routes(self, prefix: str = "") -> list[Route]:
        routes: list[Route] = [
            ("/(?:chat|console|class|embed)/socket", LinkSocket, {"door": self._door}),
            (APP_ROUTE, AppRoute, {"views": self.app_views}),
            (ENDPOINT_ROUTE, EndpointRoute, {"products": self._products}),
            *page_routes(self.custom, self._words),
            *embed_routes(self.custom, self._words, lambda: study_origins(self.engine.state)),
        ]
        return [(re.escape(prefix) + path, handler, options) for path, handler, options in routes]

    async def close(self) -> None:
        await self._listener.close()
        for socket in list(self.sockets):
            socket.hang_up()
        self._control = None
        with suppress(OzError):  # A stale record costs the next client one refused connection.
            self._save()
        await self._filer.close()
        try:
            await self.engine.close()
        finally:
            await self.engine.event_store.writer.close(close_store)

    def _words(self) -> Words:
        return study_words(self.engine.state.design)

    def _endpoint(self, request: GetEndpoint) -> Ack:
        if request.session not in (sessions := self.engine.state.sessions):
            raise unknown("session", request.session, sessions)
        key = self.seats.token(Seat(role="participant", session=request.session, product=True))
        # No product would accept the study's own certificate, so the network's address is of no use to one.
        address = f"http://{LOOPBACK}:{self.port}" if self._certificate else self.address
        return Ack(id=request.id, url=f"{address}/v1", text=key)

    def _listen(self, port: int | None, earlier: int | None) -> Listener:
        tls = self._certificate.context if self._certificate else None
        listen = partial(Listener, self.routes(), network=self.sharing.network, tls=tls, answers_to=self._answers_to)
        try:
            return listen(port or earlier)
        except OzError:
            if port or not earlier:
                raise
            self.engine.notice = f"Port {earlier} was in use, so this study has a new one. Make its links again."
            _log.warning("%s: %s", self.engine.folder, self.engine.notice)
            return listen(None)

    def _answers_to(self, name: str) -> bool:
        return is_local_name(name) or name == urlsplit(self.sharing.url or "").hostname

    def _share(self, request: Share) -> None:
        if not request.on:
            sharing = Sharing()
        elif request.url is not None:
            url = tunnel_address(request.url)
            sharing = Sharing(url=url, network=leads_here(url, self.port))
        elif own_addresses():
            sharing = Sharing(network=True)
        else:
            raise OzError("This computer is on no network. Join the one that the participant is on, and share again.")
        certificate = certificate_of(self.engine.home) if sharing.own_tls else None
        self._listener.rebind(network=sharing.network)
        self._listener.tls = certificate.context if certificate else None
        self.sharing, self._certificate = sharing, certificate
        self._save()
        for socket in list(self.sockets):
            if socket.request.remote_ip != LOOPBACK and not (request.on and self._listener.admits(socket.request)):
                socket.close()

    def custom(self) -> bool:
        """Return whether its pages may have to show an interface of its own."""
        state = self.engine.state
        # The page is loaded once, and a later block may have one.
        planned = any(
            "ui" in condition for condition in (state.design.assistant, *design_of(state).conditions.values())
        )
        return planned or any(map(has_ui, state.sessions.values()))

    def _live(self) -> bool:
        state = self.engine.state
        # Somebody may come by the open link, or come back for their debrief.
        stepped = map(facts.has_steps, state.sessions.values())
        return (
            any(session.status == "open" for session in reversed(state.sessions.values()))
            or self.seats.enrols
            or bool(Training.of(state).students)
            or any(stepped)
        )

    def _save_liveness(self) -> None:
        if self._saved and self._saved.live != self._live():
            try:
                self._save()
            except OzError as error:
                _log.warning("%s", error)

    def _save(self) -> None:
        engine = self.engine
        self._saved = StudyRecord(
            folder=engine.folder,
            study=engine.study,
            port=self.port,
            sharing=self.sharing,
            host=self._host,
            live=self._live(),
            control=self._control,
        )
        try:
            write_record(engine.home, self._saved)
        except OSError as error:
            raise OzError(f"Cannot write in {engine.home.path}: {error.strerror}. Check OZ_HOME.") from None
