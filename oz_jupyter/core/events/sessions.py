"""The events of a session as a whole."""

from typing import Annotated, Literal, cast

from pydantic import BeforeValidator, Field, JsonValue, SerializeAsAny, ValidationInfo

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings

Purpose = Literal["study", "pilot", "practice", "bot"]
Ending = Literal["completed", "abandoned", "withdrawn"]


def _with_every_feature(name: str) -> BeforeValidator:
    """Read a stored value as the class that has the features' fields too. The context is a `FeatureList`."""

    def read(given: object, info: ValidationInfo) -> object:
        return given if isinstance(given, Record) else getattr(info.context, name).model_validate(given)

    return BeforeValidator(read)


class StudyDesigned(Body):
    """The study file, from here on."""

    kind = "study.designed"
    design: Annotated[SerializeAsAny[Design], _with_every_feature("design_type")]


class SessionStarted(Body):
    """A session's first event."""

    kind = "session.started"
    participant: str
    sitting: int
    purpose: Purpose
    oz_version: str
    design: str = ""
    imported: str | None = None
    bare: bool = False
    """It has none of the design's steps."""


class SessionConfigured(Body):
    """The settings from here on. `declared` holds the arguments of `study.session`, where that was the cause."""

    kind = "session.configured"
    settings: Content[Annotated[SerializeAsAny[Settings], _with_every_feature("settings_type")]] = Field(
        default=cast(Settings, {}), validate_default=True
    )
    declared: Content[dict[str, JsonValue]] = Field(default_factory=dict)
    live: tuple[str, ...] = ()
    """Which of level and backend are now set by hand, and so outrank whatever routes turns."""
    tweaked: tuple[str, ...] = ()
    """The keys that this changes, if it is a live change."""


class DesignRenewed(Body):
    """Nothing had happened in the session, so it starts again on the study's latest design."""

    kind = "session.redesigned"
    design: str


class SessionReset(Body):
    """The chat was cleared."""

    kind = "session.reset"


class SessionEnded(Body):
    """The session is over."""

    kind = "session.ended"
    status: Ending


class SessionErased(Body):
    """A withdrawn session's content is now gone from every file."""

    kind = "session.erased"


class SessionPaused(Body):
    """The operator has made every draft wait for review, or has lifted that."""

    kind = "session.paused"
    on: bool
    operator: str


class ClocksRestarted(Body):
    """The engine has come back, so each veto's clock starts again."""

    kind = "session.resumed"


class UserLogged(Body):
    """A researcher's own event, stored under the kind `user.NAME`."""

    kind = "user"
    name: str
    data: Content[dict[str, JsonValue]] = Field(default_factory=dict)

    def plain(self) -> dict[str, JsonValue]:
        return dict(self.data)


class CopiesListed(Body):
    """Where a withdrawn participant's words may still be, out of Oz's reach."""

    kind = "copies.listed"
    copies: tuple[str, ...]
    task_folders: tuple[str, ...] = ()
    """Those that a side panel may have made in any of their sittings, and is to delete."""
    sites: tuple[str, ...] = ()
    """The origins of the web pages that held the assistant, where their link must still show the debrief."""
    recruiter_hash: str | None = None
    """For an enrolment that was logged without one, since the id itself is about to be erased."""


def kind_of(body: Body) -> str:
    """Return the kind under which an event is stored."""
    return f"user.{body.name}" if isinstance(body, UserLogged) else body.kind
