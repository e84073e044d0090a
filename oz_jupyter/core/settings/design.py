"""The study file, as far as the core needs it, and how what people write becomes a session's settings."""

from typing import ClassVar, Self, cast

from pydantic import Field, JsonValue

from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.backend import Backend, RawConfig
from oz_jupyter.core.settings.settings import KeyTrait, Settings
from oz_jupyter.core.written import Reading, parse


class Material(Record):
    """A file as it was when the design was read. Its bytes are kept under `OZ_HOME`, by their digest."""

    name: str
    digest: str
    size: int


class Design(Record):
    """What `study.toml` says. A feature adds its tables in a subclass."""

    seed: int | None = None
    assistant: dict[str, JsonValue] = Field(default_factory=dict)
    backends: dict[str, Backend] = Field(default_factory=dict)
    added_kinds: tuple[str, ...] = ()
    """The kinds of backend that other packages bring."""
    files: dict[str, str] = Field(default_factory=dict)
    """A hash of each file or folder that its settings name."""
    version: str = ""
    """A hash of what it means, so that comments and layout do not count. Empty for no design."""

    settings_type: ClassVar[type[Settings]] = Settings
    """The class that has every feature's keys."""

    @classmethod
    def of(cls, design: "Design") -> Self:
        """Return a study's design as this class, to read its tables."""
        return cast(Self, design)

    @property
    def invited(self) -> tuple[str, ...] | None:
        """The only participant ids that may take part, if the study lists them."""
        return None

    @property
    def has_steps(self) -> bool:
        """Whether a session goes through more than a chat."""
        return False

    @property
    def secret_files(self) -> list[str]:
        """The files that no agent may read."""
        return []


def opening_settings(design: Design, *layers: RawConfig) -> Settings:
    """Return the settings with which a session or block opens. Later layers win.

    The default level is fixed here, so that changing the backend later never raises it.
    """
    merged, defaults = dict(design.assistant), design.settings_type()
    for written in layers:
        replaced = defaults.keys_with(KeyTrait.REPLACES_BACKEND) if "backend" in written else ()
        merged |= {**{key: [] for key in replaced}, **written}
    settings = change_settings(defaults, design, merged)
    if "level" in merged or (settings.backend.kind == "human" and not settings.in_use(KeyTrait.REPLACES_BACKEND)):
        return settings
    return settings.model_copy(update={"level": "auto"})


def change_settings(settings: Settings, design: Design, written: RawConfig) -> Settings:
    """Return the settings with what a user wrote applied to them, or raise an error that names the mistake."""
    parsed = parse(type(settings), dict(written), Reading(design.backends, design.added_kinds))
    return settings.replaced(**{key: getattr(parsed, key) for key in written})
