"""What is kept of somebody who came through the open link."""

import hmac

from oz_jupyter.core.commands import Declare
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.names import name_key
from oz_jupyter.core.state.study import State
from oz_jupyter.features.procedure.design.study import design_of
from oz_jupyter.features.procedure.events import ConsentAnswered, Enrolled, StepLeft


def recruiter_hash(state: State, recruiter_id: str) -> str:
    """Return a keyed hash of the id, since an id can be short enough to guess from a plain hash."""
    return hmac.new(state.secret, name_key(recruiter_id).encode(), "sha256").hexdigest()[:32]


def enrolment(state: State, command: Declare) -> list[PendingEvent]:
    """Return the events of a session that the open link starts."""
    if not command.visit:
        return []
    # The open link showed the consent text, so that nothing was stored before they agreed to it.
    agreed = [ConsentAnswered(agreed=True), StepLeft(to=1)] if design_of(state).procedure.consent else []
    hashed = command.recruiter_id and recruiter_hash(state, command.recruiter_id)
    enrolled = Enrolled(visit=command.visit, recruiter_id=command.recruiter_id, recruiter_hash=hashed)
    return [PendingEvent(body, actor="participant") for body in (enrolled, *agreed)]
