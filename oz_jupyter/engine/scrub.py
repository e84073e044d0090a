"""Makes what an agent or a tool reports fit to store: whole characters, and none of the session's keys."""

import os

from pydantic import JsonValue

from oz_jupyter.model.state import SessionState

# Anything shorter is a placeholder for a server that wants none, and might be an ordinary word.
_SHORTEST_KEY = 8


def whole(text: str) -> str:
    """A JavaScript harness can report half of a surrogate pair."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Scrubber:
    def __init__(self, session: SessionState) -> None:
        self._session = session

    def text(self, text: str) -> str:
        for key, name in self._keys().items():
            text = text.replace(key, f"[{name}]")
        return whole(text)

    def unfinished(self, text: str) -> str:
        """Less an end that may turn out to be the start of a key."""
        text = self.text(text)
        held = (size for key in self._keys() for size in range(1, len(key)) if text.endswith(key[:size]))
        return text[: len(text) - max(held, default=0)]

    def json(self, value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return {self.text(key): self.json(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.json(each) for each in value]
        return self.text(value) if isinstance(value, str) else value

    def _keys(self) -> dict[str, str]:
        backends = (*self._session.backends.values(), self._session.settings.fallback)
        keys = {os.environ.get(each.key_env, "").strip(): each.key_env for each in backends if each.key_env}
        return {key: name for key, name in keys.items() if len(key) >= _SHORTEST_KEY}
