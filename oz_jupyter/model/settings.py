"""The one set of keys that configures an assistant, and how what people write becomes it."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import Field, JsonValue

from oz_jupyter.model.errors import OzError, unknown
from oz_jupyter.model.record import Record, build

Level = Literal["manual", "review", "auto"]
LEVELS: tuple[Level, ...] = get_args(Level)
KINDS = ("human", "rehearsal", "pi", "claude")
REHEARSAL = "rehearsal"

Written = Mapping[str, JsonValue]
"""Keys and values as somebody wrote them, not yet checked."""


class Backend(Record):
    name: str
    kind: str
    model: str | None = None
    url: str | None = None
    key_env: str | None = None
    runs_in: Literal["local"] = "local"

    @property
    def rehearsal(self) -> bool:
        return REHEARSAL in (self.kind, self.model)

    @property
    def label(self) -> str:
        """Tells apart two backends that were defined in Python, and so are both named after their kind."""
        # The fold calls this on what is already logged, so it parses nothing that could raise.
        detail = self.model or (self.url.partition("://")[2].partition("/")[0] if self.url else self.key_env)
        return f"{self.name} ({detail})" if detail and self.name == self.kind else self.name


HUMAN = Backend(name="human", kind="human")


class Settings(Record):
    name: Annotated[str, Field(min_length=1, max_length=100)] = "Assistant"
    persona: str = ""
    backend: Backend = HUMAN
    level: Level = "manual"
    deadline_s: Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)] = 180.0

    @property
    def acting_level(self) -> Level:
        return "manual" if self.backend.kind == "human" else self.level


class Design(Record):
    """What `study.toml` says."""

    seed: int | None = None
    assistant: dict[str, JsonValue] = Field(default_factory=dict)
    backends: dict[str, Backend] = Field(default_factory=dict)


def parse_design(written: Written) -> Design:
    _refuse_unknown("key", written, Design)
    tables = _table(written, "backends")
    backends = {name: _define(name, _table(tables, name)) for name in tables}
    design = build(Design, {**written, "assistant": _table(written, "assistant"), "backends": backends})
    opening_settings(design, {})
    return design


def opening_settings(design: Design, written: Written) -> Settings:
    """A new session's settings. The default level is fixed here, so that changing the backend never raises it."""
    merged = {**design.assistant, **written}
    settings = change(Settings(), design, merged)
    if "level" in merged or settings.backend.kind == "human":
        return settings
    return settings.model_copy(update={"level": "auto"})


def change(settings: Settings, design: Design, written: Written) -> Settings:
    _refuse_unknown("setting", written, Settings)
    values = {**dict(settings), **written}
    if values["level"] not in LEVELS:
        raise unknown("level", values["level"], LEVELS)
    if "backend" in written:
        values["backend"] = _find(design, written["backend"])
    return build(Settings, values)


def _find(design: Design, written: JsonValue) -> Backend:
    if isinstance(written, dict):
        return _define(str(written.get("kind")), written)
    if isinstance(written, str) and written in design.backends:
        return design.backends[written]
    if written in KINDS:
        return _define(str(written), {"kind": written})
    raise unknown("backend", written, dict.fromkeys([*design.backends, *KINDS]))


def _define(name: str, written: Written) -> Backend:
    keys = [key for key in Backend.model_fields if key != "name"]
    for key in written:
        if key not in keys:
            raise unknown("backend key", key, keys)
    if "kind" not in written:
        raise OzError(f"A backend needs a kind. Add one of: {', '.join(KINDS)}.")
    if written["kind"] not in KINDS:
        raise unknown("backend kind", written["kind"], KINDS)
    backend = build(Backend, {**written, "name": name})
    # Neither message repeats the value, which may be a key.
    if backend.key_env is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", backend.key_env):
        raise OzError("key_env must be the name of an environment variable, such as MY_KEY, and not the key itself.")
    if backend.url is not None and not _is_endpoint(backend.url):
        raise OzError("url must look like http://127.0.0.1:8000/v1, with no password or query. Name a key in key_env.")
    if backend.kind == "human" and len(written) > 1:
        raise OzError("A human backend takes no key but its kind. Remove the others.")
    if backend.rehearsal and backend.url:
        raise OzError("The rehearsal model is built in and has no url. Remove the url, or name another model.")
    return backend


def _is_endpoint(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = bool(parts.hostname) and parts.port != 0
    except ValueError:  # Such as a placeholder in square brackets, or a port that is no number.
        return False
    return reachable and bool(re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url))


def _table(written: Written, key: str) -> dict[str, JsonValue]:
    value = written.get(key, {})
    if not isinstance(value, dict):
        raise OzError(f"{key!r} must be a table of keys and values, under a heading in square brackets.")
    return value


def _refuse_unknown(what: str, written: Written, model: type[Record]) -> None:
    for key in written:
        if key not in model.model_fields:
            raise unknown(what, key, model.model_fields)
