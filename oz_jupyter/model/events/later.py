"""What is added after the fact: imports, labels and reruns."""

from pydantic import Field, JsonValue

from oz_jupyter.model.events import Body, Content


class Later(Body):
    pass


class BlockImported(Later):
    kind = "import.block"
    number: int
    condition: str | None
    task: str | None


class ActionImported(Later):
    """Something that was no message, such as a wizard's private search."""

    kind = "import.action"
    action: str
    fields: Content[dict[str, JsonValue]] = Field(default_factory=dict)


class SessionImported(Later):
    """The last event of an imported session, and its only one with the time of the import."""

    kind = "import.finished"
    fingerprint: str


class Labelled(Later):
    kind = "turn.labelled"
    scheme: str
    coder: str
    label: Content[str | None] = None


class Rerun(Later):
    kind = "turn.rerun"
    run: int
    backend: str
    seconds: float
    sent_to: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    text: Content[str | None] = None
    error: Content[str | None] = None
