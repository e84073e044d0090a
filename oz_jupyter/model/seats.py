"""Who may do what."""

from typing import Literal

from oz_jupyter.model import commands as c
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.record import Record
from oz_jupyter.model.settings.permissions import Permissions

Role = Literal["visitor", "participant", "observer", "operator", "owner", "student", "instructor"]

# The owner may do everything, and is alone in defining backends, which run code on the host.
POWERS: dict[Role, tuple[type[c.Request], ...]] = {
    "visitor": (),
    "participant": (c.Send, c.Stop, c.Track, c.Complete, c.Note, c.Proceed, c.HandIn, c.Quit, c.Tell),
    "observer": (),
    "operator": (
        *(c.Reply, c.Approve, c.Reject, c.Stop, c.Switch, c.Permit, c.CallTool, c.Suggest, c.Notify, c.RunCell),
        *(c.OnTurn, c.Pause, c.Move, c.SaveCanned, c.Remark, c.Direct, c.Tell),
    ),
    "owner": (c.Request,),
    "student": (),
    "instructor": (),
}
# A student answers in their own room, and cannot change how it is run.
_NOT_IN_CLASS = (c.Switch, c.Pause, c.Move, c.Direct, c.Tell, c.RunCell)

# One wording for every refusal, so that it tells a participant nothing about what else exists.
UNAVAILABLE = "That is not available with this link."
INVALID_LINK = "This link is not valid. Check that it is complete, or ask for a new one."
NOT_RUNNING = "This conversation is not running just now. It will carry on when it is started again."
UNTRUSTED = (
    "This agent is not isolated, so that would run code on the study's computer, which this link may not. "
    'The owner can set runs_in = "sandbox", or permissions = {operator_links_run_code = true}.'
)


class Seat(Record):
    role: Role
    session: str | None = None
    """None for a seat in the whole study."""

    name: str | None = None
    """What the person at a panel has called themselves."""
    pilot: bool = False
    """A visitor, who holds the open link, enrols as a pilot."""
    run: tuple[str, ...] | None = None
    """For a student in a drill or a round, its sessions."""
    at_panel: bool = False

    @property
    def who(self) -> str:
        return self.name or self.role

    def may(self, request: type[c.Request]) -> bool:
        return issubclass(request, POWERS[self.role]) and not (self.run and issubclass(request, _NOT_IN_CLASS))

    def sees(self, session: str) -> bool:
        if self.role in ("visitor", "student", "instructor"):
            return False
        return self.session in (None, session) if self.run is None else session in self.run

    def may_run_code(self, permissions: Permissions, *, isolated: bool) -> bool:
        """Through an agent: by taking its keyboard, or by allowing one of its own tools."""
        granted = permissions.operator_links_run_code and self.run is None
        return self.role == "owner" or (self.role == "operator" and (isolated or granted))


def authorise(seat: Seat, command: c.Command) -> str:
    """The session that `command` acts on, if this seat may give it there."""
    session = seat.session if command.session is None else command.session
    if session is None or not seat.sees(session) or not seat.may(type(command)):
        raise OzError(UNAVAILABLE)
    return session
