"""Who may do what. A seat is what one link or login opens: a role, in one session or in the whole study."""

from oz_jupyter.core.commands import Declare, Request, Role, SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.phrase import Phrase
from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.permissions import Permissions

# One wording for every refusal, so that it tells a participant nothing about what else exists.
UNAVAILABLE = Phrase("That is not available with this link.", "unavailable")
INVALID_LINK = Phrase("This link is not valid. Check that it is complete, or ask for a new one.", "link_invalid")
NOT_RUNNING = Phrase(
    "This conversation is not running just now. It will carry on when it is started again.", "not_running"
)
UNTRUSTED = (
    "This agent is not isolated, so that would run code on the study's computer, which this link may not. "
    'The researcher can set runs_in = "sandbox", or permissions = {operator_links_run_code = true}.'
)


class Seat(Record):
    """A role in one session or in the whole study."""

    role: Role
    session: str | None = None
    """None for a seat in the whole study."""

    name: str | None = None
    """What the person at a panel has called themselves."""
    pilot: bool = False
    """A visitor, who holds the open link, enrols as a pilot."""
    run: tuple[str, ...] | None = None
    """For a seat that is lent for one run, such as a student's in a drill: its sessions."""
    at_panel: bool = False
    product: bool = False
    """It is a key for the participant's own product, which opens the session's endpoint and nothing else."""

    @property
    def who(self) -> str:
        return self.name or self.role

    def may(self, request: type[Request]) -> bool:
        """Return whether this seat may send that kind of request."""
        return (self.role == "owner" or self.role in request.roles) and not (self.run and request.changes_setup)

    def sees(self, session: str) -> bool:
        if self.role in ("visitor", "student", "instructor"):
            return False
        return self.session in (None, session) if self.run is None else session in self.run

    def may_run_code(self, permissions: Permissions, *, isolated: bool) -> bool:
        """Through an agent: by taking its keyboard, or by allowing one of its own tools."""
        granted = permissions.operator_links_run_code and self.run is None
        return self.role == "owner" or (self.role == "operator" and (isolated or granted))


def authorise(seat: Seat, command: SessionCommand | Declare) -> str:
    """Return the session that `command` acts on, or refuse if this seat may not give it there."""
    session = seat.session if command.session is None else command.session
    if session is None or not seat.sees(session) or not seat.may(type(command)):
        raise OzError(UNAVAILABLE)
    return session
