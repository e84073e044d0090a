"""Makes what an agent or a tool reports fit to store: whole characters, and none of the session's keys."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress

from pydantic import JsonValue, ValidationError

from oz_jupyter.core.links import SECRET
from oz_jupyter.core.record import R
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.storable import well_formed

# Anything shorter is a placeholder for a server that wants none, and might be an ordinary word.
_SHORTEST_KEY = 8
_SEAT = SECRET + r"|(?<=/#)[0-9a-f]{32}|(?<=token=)[0-9a-f]{32,}"


class Redactor:
    """Takes one session's keys and links out of text."""

    def __init__(self, session: SessionState, settings: Callable[[], Settings] | None = None) -> None:
        """`settings` are those that its agents run on, where they may not be the session's yet."""
        self._session = session
        self._settings = settings or (lambda: session.settings)

    def text(self, text: str) -> str:
        for key, name in self._keys().items():
            text = text.replace(key, f"[{name}]")
        return well_formed(text)

    def unfinished(self, text: str) -> str:
        """Less an end that may turn out to be the start of a key, or the first half of a character."""
        text = self.text(text[:-1] if "\ud800" <= text[-1:] < "\udc00" else text)
        held = (size for key in self._keys() for size in range(1, len(key)) if text.endswith(key[:size]))
        return text[: len(text) - max(held, default=0)]

    def json(self, value: JsonValue) -> JsonValue:
        return _each_text(value, self.text)

    def masked(self, body: R) -> R:
        """A notebook may show a link or a key. Each is starred out at its own length, so that later edits still fit."""
        written = json.loads(body.model_dump_json())
        secret = re.compile("|".join([_SEAT, *map(re.escape, self._keys())]))
        masked = _each_text(written, lambda text: secret.sub(lambda found: "*" * len(found[0]), text))
        with suppress(ValidationError):
            return body if masked == written else type(body).model_validate_json(json.dumps(masked))
        return body

    def _keys(self) -> dict[str, str]:
        backends = (*self._session.control.backends.values(), *self._settings().slots.values())
        keys = {os.environ.get(backend.key_env, "").strip(): backend.key_env for backend in backends if backend.key_env}
        # Longest first, since one may hold another.
        return {key: keys[key] for key in sorted(keys, key=len, reverse=True) if len(key) >= _SHORTEST_KEY}


def _each_text(value: JsonValue, change: Callable[[str], str]) -> JsonValue:
    if isinstance(value, dict):
        return {change(key): _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
