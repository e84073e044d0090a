"""A backend's definition: its kind, and the keys that each kind takes."""

import re
import shlex
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.record import Record, build
from oz_jupyter.core.settings.places import Place, define_place

REHEARSAL = "rehearsal"
FUNCTION = "function"
DRILL = "drill"
"""Plays a scenario's drafts and commands. No study file can name it."""
LOCAL = "local"
"""A kind, and as the `url` of a harness the model that this kind would use."""

RawConfig = Mapping[str, JsonValue]
"""Keys and values as somebody wrote them, not yet checked."""

_MODEL = ("model", "url", "key_env")
_CALLED = (*_MODEL, "options")
_KEYS: dict[str, tuple[str, ...]] = {
    "human": (),
    REHEARSAL: ("model",),
    "pi": _MODEL,
    "claude": _MODEL,
    "codex": _MODEL,
    "terminal": ("command", *_MODEL),
    "openai": _CALLED,
    "anthropic": _CALLED,
    LOCAL: _CALLED,
    "script": ("file",),
}
KINDS = tuple(_KEYS)
IN_TMUX = ("pi", "claude", "codex", "terminal")
_NEEDS = {"terminal": ("command", '["my-agent", "--chat"]'), "script": ("file", '"replies.toml"')}


class Backend(Record):
    name: str
    kind: str
    model: str | None = None
    url: str | None = None
    key_env: str | None = None
    runs_in: Place = Place()
    command: tuple[str, ...] = ()
    file: str | None = None
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """Added to each request to a model API, or for a third party's kind to read."""
    takes_note: bool = True
    """False for a function that has no `note` argument. Oz sets it."""

    @field_validator("runs_in", mode="before")
    @classmethod
    def _by_name(cls, given: object) -> object:
        return {"kind": given} if isinstance(given, str) else given

    @property
    def rehearsal(self) -> bool:
        return REHEARSAL in (self.kind, self.model)

    @property
    def free(self) -> bool:
        """Nobody is billed for its tokens."""
        local = LOCAL in (self.kind, self.url) and not is_cloud_model(self.model)
        return self.rehearsal or local or self.kind in ("script", FUNCTION, DRILL)

    @property
    def calls_a_model(self) -> bool:
        """As far as Oz can tell: what a function does is its own affair."""
        return self.kind not in ("human", "check", "script", FUNCTION, DRILL)

    @property
    def label(self) -> str:
        """Tells apart two backends that were defined in Python, and so are both named after their kind."""
        # The fold calls this on what is already logged, so it parses nothing that could raise.
        address = self.url and (self.url.partition("://")[2].partition("/")[0] or self.url)
        what = self.file or next(iter(self.command), None) or self.model or address or self.key_env
        where = None if self.runs_in.kind == "local" else self.runs_in.kind
        detail = ", ".join(filter(None, [what, where]))
        return f"{self.name} ({detail})" if detail and self.name == self.kind else self.name


HUMAN = Backend(name="human", kind="human")


def is_cloud_model(model: str | None) -> bool:
    """Whether Ollama passes this model on to its own servers, as it does `gpt-oss:120b-cloud` and `glm-4.6:cloud`."""
    return bool(re.search(r"[:-]cloud(:latest)?$", model or "", re.I))


def define_backend(name: str, written: RawConfig, added_kinds: Sequence[str] = ()) -> Backend:
    kinds = [*KINDS, *added_kinds]
    every_key = [key for key in Backend.model_fields if key not in ("name", "takes_note")]
    for key in written.keys() - set(every_key):
        raise unknown("backend key", key, every_key)
    if "kind" not in written:
        raise OzError(f"A backend needs a kind. Add one of: {', '.join(kinds)}.")
    kind = written["kind"]
    if not isinstance(kind, str) or kind not in kinds:
        raise unknown("backend kind", kind, kinds)
    values: dict[str, object] = {**written, "name": name, "runs_in": define_place(written.get("runs_in", "local"))}
    if isinstance(command := written.get("command"), str):
        values["command"] = _words(command)
    backend = build(Backend, values)
    _check_access(backend)
    _check_keys(backend, written)
    return backend


def _check_keys(backend: Backend, written: RawConfig) -> None:
    kind, taken = backend.kind, _KEYS.get(backend.kind, _CALLED)
    if extra := sorted(written.keys() - {"kind", "runs_in", *taken}):
        instead = f"It takes: {', '.join(taken)}." if taken else "It takes no key but its kind."
        raise OzError(f"A {kind} backend has no {extra[0]}. {instead}")
    if backend.runs_in.kind != "local" and kind not in IN_TMUX:
        raise OzError(f"runs_in is for {', '.join(IN_TMUX)}. A {kind} backend starts no agent program, so remove it.")
    if kind in _NEEDS and not getattr(backend, key := _NEEDS[kind][0]):
        raise OzError(f'A {kind} backend needs a {key}. Define it with kind = "{kind}" and {key} = {_NEEDS[kind][1]}.')


def _check_access(backend: Backend) -> None:
    # Neither message repeats the value, which may be a key.
    if backend.key_env is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", backend.key_env):
        raise OzError("key_env must be the name of an environment variable, such as MY_KEY, and not the key itself.")
    served_here = backend.url == LOCAL and backend.kind in IN_TMUX
    if backend.url is not None and not served_here and not _is_endpoint(backend.url):
        raise OzError("url must look like http://127.0.0.1:8000/v1, with no password or query. Name a key in key_env.")
    if backend.rehearsal and backend.url:
        raise OzError("The rehearsal model is built in and has no url. Remove the url, or name another model.")


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise OzError(f"Bad command: {error}. Write it as a list, with one word in each item.") from None


def _is_endpoint(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = bool(parts.hostname) and parts.port != 0
    except ValueError:  # Such as a placeholder in square brackets, or a port that is no number.
        return False
    return reachable and bool(re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url))
