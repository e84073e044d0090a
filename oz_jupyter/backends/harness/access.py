"""How an agent reaches its model, and what to tell the operator when it cannot."""

import os
import re
from dataclasses import dataclass, field

from oz_jupyter.backends.contract import BackendError
from oz_jupyter.backends.harness.login import is_signed_in
from oz_jupyter.backends.harness.releases import Release
from oz_jupyter.model.settings import Backend

KEY_VARIABLE = "OZ_MODEL_KEY"
_DUMMY_KEY = "oz-dummy-key"


@dataclass(frozen=True)
class Access:
    release: Release
    model: str | None
    url: str | None
    key_env: str | None
    key: str | None = field(repr=False)
    """None means Oz's login."""

    def redact(self, text: str) -> str:
        """Servers quote the key that they refuse."""
        return text.replace(self.key, f"[{self.key_env}]") if self.key and self.key_env else text

    def explain(self, failure: str) -> str:
        return f"{self.release.title} got no answer from its model: {failure.strip()[:600]}\n{self._cure(failure)}"

    def _cure(self, failure: str) -> str:
        if re.search(r"\b(402|429)\b|rate.?limit|usage.?limit|your .*limit|quota|billing|credit", failure, re.I):
            return "This is a usage limit. Wait for it to reset, raise it with the vendor, or switch backend."
        if re.search(r"\b40[13]\b|authenticat|unauthori[sz]ed|log ?in|api.?key|oauth", failure, re.I):
            if self.key_env:
                return f"Check the key in {self.key_env}."
            if self.url:
                return "If that server needs a key, name its variable in key_env."
            return f"Sign in again: oz login {self.release.name}"
        if re.search(r"connect|ECONN|ENOTFOUND|fetch failed|timed? ?out", failure, re.I):
            return f"Check that a server is running at {self.url}." if self.url else "Check the network."
        if re.search(r"\b404\b|not.?found", failure, re.I):
            return "Check the backend's model and url."
        return "Ask for another draft, switch backend, or reply by hand."


def find_access(release: Release, backend: Backend, rehearsal_url: str | None) -> Access:
    if rehearsal_url:
        return Access(release, backend.model, rehearsal_url, None, _DUMMY_KEY)
    url = backend.url.rstrip("/") if backend.url else None
    key = _read_key(backend.key_env) if backend.key_env else _DUMMY_KEY if url else None
    if key is None and not is_signed_in(release):
        raise BackendError(
            f"{release.title} is not signed in. Run: oz login {release.name}\n"
            'Or name an API key\'s variable in key_env, or try it with model = "rehearsal".'
        )
    return Access(release, backend.model, url, backend.key_env, key)


def _read_key(name: str) -> str:
    key = os.environ.get(name, "").strip()
    if not key:
        raise BackendError(
            f"The variable {name}, which key_env names, is not set where Oz runs. "
            "Set it in the terminal, then start Jupyter or oz serve again from there."
        )
    if not (key.isascii() and key.isprintable()):
        raise BackendError(f"The variable {name} holds a line break or a character that no key has. Set it again.")
    return key
