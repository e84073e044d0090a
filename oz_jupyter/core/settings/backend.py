"""A backend's definition: its kind, and the keys that each kind takes."""

import re
import shlex
from collections.abc import Mapping
from typing import Annotated, ClassVar
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator

from oz_jupyter.core.errors import OzError, unknown, wrong
from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.places import Place, RunsIn
from oz_jupyter.core.written import Reading, Table, looked_up, parse, shorthand

REHEARSAL = "rehearsal"
FUNCTION = "function"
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
SIMULATED_KINDS: set[str] = set()
"""Added by the features that play them. Such a kind calls no model and runs no command, and no study file names it."""
HARNESSES = ("pi", "claude", "codex")
IN_TMUX = (*HARNESSES, "terminal")
_NEEDS = {"terminal": ("command", '["my-agent", "--chat"]'), "script": ("file", '"replies.toml"')}
_MODEL_OPTIONS = {"temperature": 0.2, "top_p": 0.9, "top_k": 40, "frequency_penalty": 0.5, "presence_penalty": 0.5}
_MODEL_OPTIONS |= dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), 2000)
IN_OPTIONS = {
    key: f"It goes in the options of an openai, anthropic or local backend: options = {{{key} = {value}}}."
    for key, value in {**_MODEL_OPTIONS, "reasoning_effort": '"low"'}.items()
}
"""What to tell somebody who writes a model's parameter as a setting, or as a key of a backend."""


def _known_kind(given: JsonValue, reading: Reading) -> JsonValue:
    if given not in (kinds := (*KINDS, *reading.added_kinds)):
        raise unknown("backend kind", given, kinds)
    return given


def _words(command: JsonValue) -> object:
    try:
        return shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise OzError(f"Bad command: {error}. Write it as a list, with one word in each item.") from None


CommandLine = Annotated[tuple[str, ...], shorthand(_words, str | list[str])]
_Kind = Annotated[str, Field(examples=list(KINDS))]


class Backend(Table):
    """Something that drafts replies: a harness, a model, a script or a person."""

    set_by_oz: ClassVar = {"name": "", "takes_note": True}
    misplaced: ClassVar = IN_OPTIONS

    name: str
    kind: Annotated[str, looked_up(_known_kind, _Kind)]
    """The kind of backend, such as "pi", "claude", "codex", "openai", "anthropic", "local" or "script".

    See [Backends](backends.md).
    """
    model: str | None = None
    """The model's name."""
    url: str | None = None
    """The address of the model's server."""
    key_env: str | None = None
    """The name of the environment variable that holds the API key, never the key itself."""
    runs_in: RunsIn = Place()
    """The environment where a harness or a terminal backend runs."""
    command: CommandLine = ()
    """For a terminal backend, the program to run."""
    file: str | None = None
    """For a script, the file of its replies."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """What to add to each request to a model's API, such as {temperature = 0.2, max_tokens = 2000}.

    Another package's kind of backend can read its own keys from here.
    """
    takes_note: bool = True
    """False for a function that has no `note` argument."""

    @field_validator("runs_in", mode="before")
    @classmethod
    def _by_name(cls, given: object) -> object:
        return {"kind": given} if isinstance(given, str) else given

    @property
    def rehearsal(self) -> bool:
        return REHEARSAL in (self.kind, self.model)

    @property
    def simulated(self) -> bool:
        return self.kind in SIMULATED_KINDS

    @property
    def free(self) -> bool:
        """Nobody is billed for its tokens."""
        local = LOCAL in (self.kind, self.url) and not is_cloud_model(self.model)
        return self.rehearsal or local or self.simulated or self.kind in ("script", FUNCTION)

    @property
    def calls_a_model(self) -> bool:
        """As far as Oz can tell: what a function does is its own affair."""
        return not self.simulated and self.kind not in ("human", "check", "script", FUNCTION)

    @property
    def label(self) -> str:
        """Tells apart two backends that were defined in Python, and so are both named after their kind."""
        # The fold calls this on what is already logged, so it parses nothing that could raise.
        address = self.url and (self.url.partition("://")[2].partition("/")[0] or self.url)
        what = self.file or next(iter(self.command), None) or self.model or address or self.key_env
        where = None if self.runs_in.kind == "local" else self.runs_in.kind
        detail = ", ".join(filter(None, [what, where]))
        return f"{self.name} ({detail})" if detail and self.name == self.kind else self.name

    def check_written(self) -> None:
        kind = self.kind
        check_server(None if self.url == LOCAL and kind in IN_TMUX else self.url, self.key_env)
        if self.rehearsal and self.url:
            raise wrong("url", "The rehearsal model is built in and has no url. Remove the url, or name another model.")
        self.check_keys(f"A {kind} backend", ("kind", *_KEYS.get(kind, _CALLED), "runs_in"))
        if self.runs_in.kind != "local" and kind not in IN_TMUX:
            cure = f"A {kind} backend starts no agent program, so remove it."
            raise wrong("runs_in", f"runs_in is for {', '.join(IN_TMUX)}. {cure}")
        if kind in _NEEDS and not getattr(self, key := _NEEDS[kind][0]):
            cure = f'Define it with kind = "{kind}" and {key} = {_NEEDS[kind][1]}.'
            raise OzError(f"A {kind} backend needs a {key}. {cure}")


HUMAN = Backend(name="human", kind="human")


def is_cloud_model(model: str | None) -> bool:
    """Return whether Ollama passes this model on to its own servers, as it does `gpt-oss:120b-cloud`."""
    return bool(re.search(r"[:-]cloud(:latest)?$", model or "", re.I))


def find_backend(given: JsonValue, reading: Reading) -> Record:
    """Return the backend that a setting gives: by its name under `[backends]`, by its kind, or as a table."""
    if isinstance(given, str) and given in reading.backends:
        return reading.backends[given]
    if not isinstance(given, dict):
        if given not in (kinds := (*KINDS, *reading.added_kinds)):
            raise unknown("backend", given, dict.fromkeys([*reading.backends, *kinds]))
        given = {"kind": given}
    if given.keys() - {"takes_note"} == {FUNCTION}:  # The Python client's function.
        return Backend(name=str(given[FUNCTION]), kind=FUNCTION, takes_note=bool(given.get("takes_note", True)))
    return parse(Backend, given, reading).model_copy(update={"name": given["kind"]})


NamedBackend = Annotated[Backend, looked_up(find_backend, _Kind | Backend)]


def check_server(url: str | None, key_env: str | None) -> None:
    """Refuse a mistake in a server's address, or in the name of its key. No message repeats what may be a key."""
    if key_env is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key_env):
        raise wrong("key_env", "key_env must be the name of an environment variable, such as MY_KEY, not the key.")
    if url is not None and not _is_endpoint(url):
        cure = "with no password or query. Name a key in key_env."
        raise wrong("url", f"url must look like http://127.0.0.1:8000/v1, {cure}")


def _is_endpoint(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = bool(parts.hostname) and parts.port != 0
    except ValueError:  # Such as a placeholder in square brackets, or a port that is no number.
        return False
    return reachable and bool(re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url))
