"""The backend kinds that other installed packages bring."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from oz_jupyter.core.settings.backend import FUNCTION, KINDS

GROUP = "oz_jupyter.backends.v1"
"""The name holds the contract's version, so a package can serve several."""


@cache
def added_kinds() -> dict[str, EntryPoint]:
    """Return the entry point of each backend kind that another package adds, by name."""
    return {entry.name: entry for entry in entry_points(group=GROUP) if entry.name not in (*KINDS, FUNCTION)}
