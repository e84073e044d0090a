"""What a participant's panel is told of the settings. Like the rest of the curtain, it is built from nothing."""

from typing import Literal

from oz_jupyter.core.events.observed import Recorded
from oz_jupyter.core.feature import Feature, Fields
from oz_jupyter.core.feature_list import features_of
from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.context import NotebookContext
from oz_jupyter.core.settings.settings import ChatFeature
from oz_jupyter.core.state.session import SessionState


class PageEditor(Record):
    """The editor on the stand-alone page."""

    code: str
    runs: bool


class EmbedProfile(Record):
    """What the researcher's own web page is told, and what it may tell."""

    origins: tuple[str, ...]
    """Those that may use the assistant at this step."""
    step: str
    """Differs for each step of each session, and is the same after a reload."""
    block: int | None
    task: str | None
    condition: str | None
    """Never its name, which the participant could read."""
    offers_tools: bool
    shares_state: bool


class Language(Record):
    """The language of the participant's panel."""

    tag: str
    right_to_left: bool
    words: dict[str, str | dict[str, str]]
    """Those of the panel's own words that may differ from its English. A table has plural forms."""


class VoiceProfile(Record):
    """How the participant may speak, and what speaks to them."""

    hands_free: bool
    headphones: bool
    voice: str | None
    """The name of a voice of their device's."""


class Profile(Record):
    """How the participant's panel looks, and what it may see and record."""

    avatar: str | None
    """A few characters, or an image as a data URI."""
    colour: str | None
    greeting: str | None
    context: NotebookContext
    edits: bool
    completions: bool
    redirects: bool = False
    """A message can stop the work under way."""
    features: tuple[ChatFeature, ...]
    record: tuple[Recorded, ...]
    editor: PageEditor | None
    module: str | None
    """The source of an interface that takes the panel's place."""
    embed: EmbedProfile | None = None
    language: Language | None = None
    voice: VoiceProfile | None = None
    devices: tuple[Literal["audio", "screen"], ...] = ()
    """What this step records. It is told ahead of `record`, so that they are set up before the clock starts."""
    step: int = 0
    """Names that step in a recording, also where it has no page."""


_NOTHING: Fields = {"avatar": None, "completions": False, "record": (), "editor": None, "module": None}


def profile(session: SessionState) -> Profile:
    """Return the participant's profile. Outside a block's work, the panel is told to see and record nothing."""
    settings = session.settings
    values = _NOTHING | {
        "colour": settings.colour,
        "greeting": settings.greeting,
        "context": settings.notebook_context if session.phase.working else "chat",
        "edits": settings.edits != "off",
        "features": settings.features,
    }
    for feature in features_of(session).having(Feature.profile_fields):
        values |= feature.profile_fields(session)
    return Profile.model_validate(values)
