"""How an agent reaches its model, and what to tell the operator when it cannot."""

from dataclasses import dataclass, field

from oz_jupyter.backends.contract import BackendError
from oz_jupyter.backends.harness.login import is_signed_in
from oz_jupyter.backends.harness.releases import Release
from oz_jupyter.backends.keys import DUMMY_KEY, cure, read_key
from oz_jupyter.model.backend import Backend

KEY_VARIABLE = "OZ_MODEL_KEY"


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
        advice = cure(failure, self.url, self.key_env, self.release.name)
        return f"{self.release.title} got no answer from its model: {failure.strip()[:600]}\n{advice}"


def find_access(release: Release, backend: Backend, rehearsal_url: str | None) -> Access:
    if rehearsal_url:
        return Access(release, backend.model, rehearsal_url, None, DUMMY_KEY)
    url = backend.url.rstrip("/") if backend.url else None
    key = read_key(backend.key_env) if backend.key_env else DUMMY_KEY if url else None
    if key is None and not is_signed_in(release):
        raise BackendError(
            f"{release.title} is not signed in. Run: oz login {release.name}\n"
            'Or name an API key\'s variable in key_env, or try it with model = "rehearsal".'
        )
    return Access(release, backend.model, url, backend.key_env, key)
