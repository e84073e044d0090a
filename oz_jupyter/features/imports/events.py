"""The events that only an imported session has."""

from pydantic import Field, JsonValue

from oz_jupyter.core.events.base import Body, Content


class BlockImported(Body):
    """The imported turns that follow are in this block."""

    kind = "import.block"
    number: int
    condition: str | None
    task: str | None


class ActionImported(Body):
    """Something that was no message, such as a wizard's private search."""

    kind = "import.action"
    action: str
    fields: Content[dict[str, JsonValue]] = Field(default_factory=dict)


class SessionImported(Body):
    """The last event of an imported session, and its only one with the time of the import."""

    kind = "import.finished"
    fingerprint: str
