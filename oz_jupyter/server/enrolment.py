"""The open link: shows a visitor the consent text, and once they agree makes them a session and a link of their own."""

import asyncio
import hashlib
import logging
import re
from itertools import count
from uuid import uuid4

from oz_jupyter.core.commands import Declare
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import Purpose
from oz_jupyter.core.names import name_key
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.storable import well_formed
from oz_jupyter.engine.engine import Engine
from oz_jupyter.features.language.words import phrase, study_words
from oz_jupyter.features.procedure import facts
from oz_jupyter.features.procedure.assignment import holds_place
from oz_jupyter.features.procedure.design.study import design_of
from oz_jupyter.features.procedure.events import VisitCounted
from oz_jupyter.features.procedure.messages import CountVisit, Enrol, Welcome
from oz_jupyter.features.procedure.page import consent_page, declined_page
from oz_jupyter.features.procedure.recruiting import recruiter_hash
from oz_jupyter.features.procedure.state import MOST_VISITS, Visits
from oz_jupyter.server.protocol import Ack
from oz_jupyter.server.seats import Seats

_log = logging.getLogger(__name__)
_PLACEHOLDER = re.compile(r"[%{}$<>[\]\ufffd]")
"""As in `%SURVEY_CODE%` or `{{%PROLIFIC_PID%}}`, which a recruiter's preview leaves unfilled."""


class Enrolment:
    """Enrols visitors, one at a time."""

    def __init__(self, engine: Engine, seats: Seats) -> None:
        self._engine = engine
        self._seats = seats
        self._one_at_a_time = asyncio.Lock()

    def welcome(self, seat: Seat) -> Welcome:
        procedure, words = design_of(self._engine.state).procedure, study_words(self._engine.state.design)
        return Welcome(
            ref=_hash(procedure.consent or ""),
            page=consent_page(procedure, words) if procedure.consent else None,
            declined=declined_page(procedure, words),
            id_in_url=procedure.recruiter_id,
            needs_id=not seat.pilot and bool(procedure.recruiter_id or procedure.participants),
            closed=words("study_full") if self._full(seat) else None,
            language=words.for_panel(),
        )

    async def count(self, seat: Seat, request: CountVisit) -> Ack:
        """Log a visit or a decline, unless it is a pilot's."""
        store = self._engine.event_store

        def rule() -> list[PendingEvent]:
            room = not seat.pilot and Visits.of(store.state).counts.total() < MOST_VISITS
            return [PendingEvent(VisitCounted(act=request.act), actor="participant")] if room else []

        await store.apply(None, rule, request.id)
        return Ack(id=request.id)

    async def enrol(self, seat: Seat, request: Enrol) -> Ack:
        """Errors are worded for the visitor."""
        async with self._one_at_a_time:
            sessions, visit = self._engine.state.sessions, _hash(request.visit)
            if known := next((session for session in sessions.values() if facts.visit(session) == visit), None):
                if token := self._seats.held(Seat(role="participant", session=known.id)):
                    return Ack(id=request.id, text=token)
                raise OzError(phrase("link_revoked"))
            if request.ref is None:
                return Ack(id=request.id)
            await self._engine.refresh_design()
            name, recruiter_id = self._check(seat, request)
            purpose: Purpose = "pilot" if seat.pilot else "study"
            try:
                # First, so that no crash leaves a session that nobody can open.
                token = self._seats.token(Seat(role="participant", session=name))
                declare = Declare(
                    id=uuid4().hex,
                    participant=name,
                    purpose=purpose,
                    settings={},
                    visit=visit,
                    recruiter_id=recruiter_id,
                )
                await self._engine.execute(Seat(role="owner"), declare)
            except OzError as error:
                _log.warning("Somebody could not enrol. %s", error)
                self._engine.announce(f"Somebody could not enrol through the open link. {error}")
                raise OzError(phrase("study_not_started")) from None
            return Ack(id=request.id, text=token)

    def _check(self, seat: Seat, request: Enrol) -> tuple[str, str | None]:
        """The participant's id, and the recruiter's id for them."""
        welcome, state, given = self.welcome(seat), self._engine.state, (request.given_id or "").strip()
        invited = None if seat.pilot else design_of(state).procedure.participants
        given = state.participants().of(given) if invited else given
        if request.ref != welcome.ref:
            raise OzError(phrase("consent_changed"))
        if welcome.closed:
            raise OzError(welcome.closed)
        if welcome.needs_id and not given:
            raise OzError(phrase("id_missing"))
        if not invited and _PLACEHOLDER.search(given):
            raise OzError(phrase("id_placeholder"))
        if not given.isprintable() or (invited and given not in invited):
            raise OzError(phrase("id_unknown"))
        # An id is no secret, so it never opens a session that exists.
        enrolled = [session for session in state.sessions.values() if session.purpose == "study"]
        recruited = given and (
            recruiter_hash(self._engine.state, given) in map(facts.recruiter_hash, enrolled)
            or name_key(given) in map(name_key, filter(None, map(facts.recruiter_id, enrolled)))
        )
        if (invited and given in state.sessions) or (recruited and not seat.pilot):
            raise OzError(phrase("id_taken"))
        names = (f"{'pilot-' if seat.pilot else 'R'}{number:03}" for number in count(1))
        return (given, None) if invited else (next(name for name in names if name not in state.sessions), given or None)

    def _full(self, seat: Seat) -> bool:
        state, purpose = self._engine.state, "pilot" if seat.pilot else "study"
        peers, now = (
            [session for session in state.sessions.values() if session.purpose == purpose],
            self._engine.event_store.now(),
        )
        return len({peer.participant for peer in peers if holds_place(peer, now)}) >= design_of(state).procedure.cap


def _hash(text: str) -> str:
    return hashlib.sha256(well_formed(text).encode()).hexdigest()[:32]
