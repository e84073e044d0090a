"""Oz as a JupyterHub service: a Hub login, or a user's own server, is traded for the seat that their groups give."""

import os
import secrets
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from jupyterhub.services.auth import HubOAuthCallbackHandler, HubOAuthenticated
from tornado.web import HTTPError, authenticated

from oz_jupyter.core.commands import Declare
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.seats import Seat
from oz_jupyter.features.training.state import practice_of
from oz_jupyter.server.addresses import LOOPBACK
from oz_jupyter.server.classroom import INSTRUCTOR
from oz_jupyter.server.listener import Guarded, Listener, Route
from oz_jupyter.server.study import ServedStudy


def listen(study: ServedStudy, groups: Mapping[str, str]) -> Listener:
    """Serve a study as a JupyterHub service. `groups` names the Hub's group for each kind of seat."""
    url, prefix = urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"]), os.environ["JUPYTERHUB_SERVICE_PREFIX"].rstrip("/")
    options = {"study": study, "groups": groups}
    routes: list[Route] = [(f"{prefix}/?", SignInPage, options), (f"{prefix}/seat", OwnSeat, options)]
    routes += [(f"{prefix}/oauth_callback", HubOAuthCallbackHandler, {}), *study.routes(prefix)]
    beyond = url.hostname not in (LOOPBACK, "localhost")
    # Its name is the Hub's, which a service is not told.
    return Listener(
        routes, url.port or 80, network=beyond, answers_to=lambda _: True, cookie_secret=secrets.token_bytes(32)
    )


class _Seating(HubOAuthenticated, Guarded):  # type: ignore[misc]
    def initialize(self, study: ServedStudy, groups: Mapping[str, str]) -> None:
        self._study = study
        self._groups = groups

    async def route(self) -> str | None:
        """None after a refusal has been written."""
        self.set_header("Cache-Control", "no-store")
        try:
            return self._study.route(await self._seat(self.current_user))
        except OzError as error:
            self.set_status(403)
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.write(str(error))
            return None

    async def _seat(self, user: Mapping[str, Any]) -> Seat:
        name, engine = str(user["name"]), self._study.engine
        kinds = {kind for kind, group in self._groups.items() if group in user.get("groups", ())}
        # Least first: whoever takes part must not be let backstage by another of their groups.
        if "participants" in kinds:
            name = engine.state.participants().of(name)  # A Hub puts its users' names in lower case.
            known = engine.state.sessions.get(name)
            if known and (practice_of(known) or known.start.imported):
                raise OzError("Your name is taken by another session. Tell the researcher.")
            if known is None:
                try:
                    await engine.execute(Seat(role="owner"), Declare(id=uuid4().hex, participant=name, settings={}))
                except OzError as error:
                    engine.announce(f"{name} could not start. {error}")
                    raise OzError("This study cannot start just now. Tell the researcher.") from None
            return Seat(role="participant", session=name)
        if "instructors" in kinds:
            return INSTRUCTOR
        if "operators" in kinds:
            return Seat(role="operator")
        if "students" in kinds:
            return await self._study.classroom.enrol(name)
        raise OzError(f"{name} is in none of this service's groups. Ask whoever runs the Hub to add you.")


class SignInPage(_Seating):
    """Sends a Hub's user on to their own page."""

    @authenticated
    async def get(self) -> None:
        if route := await self.route():
            self.redirect(f"{self.request.path.rstrip('/')}/{route}")


class OwnSeat(_Seating):
    """For a user's own server and its kernels, with the token that the Hub gave them."""

    def get_login_url(self) -> str:
        raise HTTPError(403)

    @authenticated
    async def get(self) -> None:
        if route := await self.route():
            self.write({"route": route})
