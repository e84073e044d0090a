"""Who may do what."""

from typing import Literal

from oz_jupyter.model import commands as c
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.record import Record

Role = Literal["participant", "observer", "operator", "owner"]

# The owner may do everything, and is alone in defining backends, which run code on the host.
POWERS: dict[Role, tuple[type[c.Request], ...]] = {
    "participant": (c.Send, c.Stop),
    "observer": (),
    "operator": (c.Reply, c.Approve, c.Reject, c.Stop, c.Switch),
    "owner": (c.Request,),
}

# One wording for every refusal, so that it tells a participant nothing about what else exists.
UNAVAILABLE = "That is not available with this link."


class Seat(Record):
    role: Role
    session: str | None = None
    """None for a seat in the whole study."""

    def may(self, request: type[c.Request]) -> bool:
        return issubclass(request, POWERS[self.role])

    def sees(self, session: str) -> bool:
        return self.session in (None, session)


def authorise(seat: Seat, command: c.Command) -> str:
    """The session that `command` acts on, if this seat may give it there."""
    session = seat.session if command.session is None else command.session
    if session is None or not seat.sees(session) or not seat.may(type(command)):
        raise OzError(UNAVAILABLE)
    return session
