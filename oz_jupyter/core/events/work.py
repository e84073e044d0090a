"""The events by which a participant sees the work on a reply: its plan, its cards and its requests for permission."""

from oz_jupyter.core.events.base import Body, Content, Said


class WorkShown(Said):
    """A plan or cards are in the participant's chat. With `attempt`, they are no longer part of that draft."""

    kind = "work.shown"
    attempt: int | None = None


class WorkHeld(Said):
    """The operator's plan or cards go out with the reply, since an agent's would have to wait for it too."""

    kind = "work.held"


class PermissionFlagged(Body):
    """A request, or the call that it is for, may reach the participant only on a person's word."""

    kind = "permission.flagged"
    request: int
    reason: Content[str] = ""


class PermissionReferred(Body):
    """A request is the participant's to answer, and is shown when its time comes."""

    kind = "permission.referred"
    request: int
    operator: str | None = None


class PermissionShown(Body):
    """The card with that id offers the participant Allow and Deny."""

    kind = "permission.shown"
    request: int
    card: str
