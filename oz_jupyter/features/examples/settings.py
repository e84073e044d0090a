"""The `examples` setting."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from oz_jupyter.core.settings.settings import Parser, Settings


class ExampleSettings(Settings):
    """Says whose replies a backend is shown."""

    examples: Literal["session", "study"] | None = None

    parsers: ClassVar[Mapping[str, Parser]] = {
        "examples": lambda given, find: "session" if given is True else given or None
    }
