"""The `examples` setting."""

from typing import Annotated, Literal

from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import shorthand

_Source = Literal["session", "study"]
_EXPAND = shorthand(lambda given: "session" if given is True else given or None, _Source | bool)


class ExampleSettings(Settings):
    """Says whose replies a backend is shown."""

    examples: Annotated[_Source | None, _EXPAND] = None
    """Whose approved replies the backend is shown."""
