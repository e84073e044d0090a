"""Backends, which write drafts. These names are the public contract, which `oz docs own-backend` explains."""

from oz_jupyter.backends.contract import (
    Agent,
    AgentGoneError,
    BackendError,
    Data,
    Report,
    Setup,
    Text,
    ToolEnd,
    ToolStart,
    Unseen,
    Usage,
)
from oz_jupyter.core.prompt import Prompt

__all__ = [
    "Agent",
    "AgentGoneError",
    "BackendError",
    "Data",
    "Prompt",
    "Report",
    "Setup",
    "Text",
    "ToolEnd",
    "ToolStart",
    "Unseen",
    "Usage",
]
