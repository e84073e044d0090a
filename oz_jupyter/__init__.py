"""Wizard-of-Oz studies in Jupyter. Start with `Study`."""

from importlib import import_module
from typing import TYPE_CHECKING

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.version import VERSION

if TYPE_CHECKING:
    from oz_jupyter import analysis
    from oz_jupyter.client.joined import join
    from oz_jupyter.client.reader import read
    from oz_jupyter.client.session import Session
    from oz_jupyter.client.study import Study
    from oz_jupyter.client.turn import Turn
    from oz_jupyter.core.tools import read_only

__all__ = ["OzError", "Session", "Study", "Turn", "analysis", "join", "read", "read_only"]
__version__ = VERSION

# Loaded on first use, so that Jupyter's start and the `oz` command do not wait for pandas.
_HOMES = {
    "Session": "client.session",
    "Study": "client.study",
    "Turn": "client.turn",
    "join": "client.joined",
    "read": "client.reader",
    "read_only": "core.tools",
}


def __getattr__(name: str) -> object:
    if name != "analysis" and name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from oz_jupyter.progress import progress

    with progress("Loading Oz", prelude=True):
        module = import_module(f"{__name__}.{_HOMES.get(name, name)}")
    globals()[name] = getattr(module, name) if name in _HOMES else module
    return globals()[name]


def __dir__() -> list[str]:
    return __all__


def _jupyter_server_extension_points() -> list[dict[str, object]]:
    from oz_jupyter.server.jupyter import OzExtension

    return [{"module": OzExtension.__module__, "app": OzExtension}]
