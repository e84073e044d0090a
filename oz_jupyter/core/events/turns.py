"""The events of a turn, from its message to its reply."""

from typing import Literal

from oz_jupyter.core.events.base import Body, Content, Said
from oz_jupyter.core.parts import Parts
from oz_jupyter.core.settings.levels import Level

OTHER = "other"
"""The kind of a request that no rule matches."""


Decision = Literal["written", "canned", "approved", "edited", "replaced", "unopposed", "automatic"]


class TurnAsked(Said):
    """The participant's message, which opens a turn."""

    kind = "turn.asked"
    level: Level
    backend: str
    task: str | None = None


class TurnOpened(Body):
    """A turn with no prompt, for an unprompted reply. On a rule, `cue` names it and `shared` is what it may see."""

    kind = "turn.opened"
    level: Level
    backend: str
    task: str | None = None
    cue: str | None = None
    instruction: Content[str | None] = None
    shared: Content[Parts] = ()


class NoticeShown(Body):
    """A step of the work on a turn. The same text again moves its progress."""

    kind = "notice.shown"
    percent: float | None = None
    holding: bool = False
    text: Content[str] = ""


class PartShown(Said):
    """An edit that is applied before the rest of the reply, so that the backend can run it."""

    kind = "reply.extended"
    attempt: int


class ReplyStreamed(Body):
    """A piece of the reply, shown before the rest."""

    kind = "reply.streamed"
    attempt: int | None
    text: Content[str] = ""


class TurnAnswered(Said):
    """The whole reply has gone out."""

    kind = "turn.answered"
    decision: Decision
    source: str
    operator: str | None = None
    rehearsal: bool = False
    attempt: int | None = None


class ReplyDecided(TurnAnswered):
    """The reply is settled, and goes out when its time comes. Until it begins to, it can be undone."""

    kind = "reply.decided"
    undo_s: float
    delay_s: float
    speed: float | None
    covers: tuple[int, ...]
    faulty: bool


class RoundSent(TurnAnswered):
    """A reply that calls the product's tools has gone out. The turn stays open, and waits for their results."""

    kind = "round.sent"


class RoundReturned(Body):
    """The product has run a round's tools, and asks for more of the reply."""

    kind = "round.returned"


class ReplyUndone(Body):
    """The operator took back a reply before it began to go out."""

    kind = "reply.undone"


class TurnRouted(Body):
    """A turn's kind of request, and the level that goes with that."""

    kind = "turn.routed"
    request: str
    level: Level | None
    moved: int = 0
    """The event that moved the kind to that level, if one did."""


class TurnHalted(Body):
    """Nothing goes out for it until a person says so."""

    kind = "turn.halted"
    operator: str


class TurnMerged(Body):
    """The reply to a later turn covers this one."""

    kind = "turn.merged"
    into: int


class TurnStopped(Body):
    """A turn was ended with no reply."""

    kind = "turn.stopped"
