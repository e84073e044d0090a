"""Remembers which models begin a reply in mid-thought. If the memory is lost, one more reply is held back."""

import json
from contextlib import suppress
from urllib.parse import urlsplit

from oz_jupyter.backends.contract import Agent, NamesModel
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.rules.reasoning import Opening
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.files.home import StudyHome, digest, write_private

# These send reasoning apart from the text. A model's name proves nothing, since a server can give it any.
_VENDOR_KINDS = ("openai", "anthropic", "claude", "codex")
_VENDOR_HOSTS = ("api.openai.com", "api.anthropic.com", "generativelanguage.googleapis.com")


class ThoughtMemory:
    """What one study has seen of one model's replies."""

    def __init__(self, home: StudyHome, session: str, backend: Backend, agent: Agent) -> None:
        model = (agent.model_name if isinstance(agent, NamesModel) else None) or backend.model
        # Options can turn thinking on. With no name, the next session may meet another model at the same address.
        key = [backend.kind, backend.url, model or [backend.name, session], backend.options]
        self._path = home.path / "models" / digest(json.dumps(key, sort_keys=True))
        vendor = urlsplit(backend.url).hostname in _VENDOR_HOSTS if backend.url else backend.kind in _VENDOR_KINDS
        self._assumed: Opening = "plain" if vendor or backend.rehearsal or not backend.calls_a_model else "unknown"

    def recall(self) -> Opening:
        """Return how the model's replies open."""
        with suppress(OSError):
            return "plain" if self._path.read_bytes() == b"plain" else "in thought"
        return self._assumed

    def learn(self, opening: Opening) -> None:
        """Note how a whole reply opened. One in mid-thought outweighs any number of others."""
        if opening != "unknown" and self.recall() not in (opening, "in thought"):
            with suppress(OSError, OzError):  # A full disk must not cost the reply.
                write_private(self._path, opening)
