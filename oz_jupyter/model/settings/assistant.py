"""The one set of keys that configures an assistant, and how what people write becomes it."""

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from pydantic import Field, JsonValue, StrictBool

from oz_jupyter.model.design.design import Design, arm_name
from oz_jupyter.model.errors import OzError, unknown
from oz_jupyter.model.record import Record, build
from oz_jupyter.model.settings.automation import (
    LEVELS,
    Level,
    Promotion,
    Rule,
    Stage,
    define_promotion,
    define_rules,
    define_stages,
    listed,
)
from oz_jupyter.model.settings.backend import FUNCTION, HUMAN, IN_TMUX, KINDS, Backend, Written, define_backend
from oz_jupyter.model.settings.canned import Canned, define_canned
from oz_jupyter.model.settings.illusion import Fault, LeakCheck, Pacing, define_faults, define_leak_check, define_pacing
from oz_jupyter.model.settings.interface import (
    RECORDED,
    Context,
    Cue,
    Editor,
    Edits,
    Feature,
    Recorded,
    parse_interface,
)
from oz_jupyter.model.settings.permissions import EVERYTHING, Permissions, define_permissions
from oz_jupyter.model.settings.places import Place
from oz_jupyter.model.settings.reply_schema import Schema, define_schema

Post = str
"""The setting that an agent was started for: backend, fallback, completions, a rule's or a stage's."""
CHECK = Backend(name="check", kind="check")
WITH_BACKENDS = frozenset({"backend", "fallback", "completions", "rules", "stages"})
ROUTING = frozenset({"rules", "stages", "promote"})
"""Setting one of these gives them their say again, after a level or backend was set by hand."""

_Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)]
_LONGEST_EMOJI = 10
_PICTURE = re.compile(r".\.(a?png|jpe?g|gif|webp|svg|avif|bmp|heic|ico|pdf|tiff?)\Z", re.IGNORECASE)
_Path = Annotated[str, Field(min_length=1)]


class Settings(Record):
    name: Annotated[str, Field(min_length=1, max_length=100)] = "Assistant"
    persona: str = ""
    backend: Backend = HUMAN
    level: Level = "manual"
    deadline_s: _Seconds = 180.0
    fallback: Backend = HUMAN
    token_budget: Annotated[int, Field(ge=0)] | None = None
    idle_s: _Seconds = 1800.0
    workspace: _Path | None = None
    tools: _Path | None = None
    permissions: Permissions = Permissions()
    avatar: Annotated[str, Field(min_length=1, max_length=1000)] | None = None
    colour: str | None = None
    greeting: str | None = None
    ui: _Path | None = None
    reply_schema: Schema | None = None
    context: Context = "chat"
    edits: Edits = "propose"
    completions: Backend | bool = False
    """True stands for `backend`."""
    prepared_completions: tuple[str, ...] = ()
    speak_first: tuple[Cue, ...] = ()
    features: tuple[Feature, ...] = ()
    record: tuple[Recorded, ...] = RECORDED
    editor: Editor | None = None
    veto_s: Annotated[_Seconds, Field(le=86_400)] = 8.0
    undo_s: Annotated[float, Field(ge=0, le=60, strict=True)] = 0.0
    task: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    rules: tuple[Rule, ...] = ()
    stages: tuple[Stage, ...] = ()
    promote: Promotion | None = None
    examples: Literal["session", "study"] | None = None
    pacing: Pacing | None = None
    leak_check: LeakCheck | None = LeakCheck()
    faults: tuple[Fault, ...] = ()
    canned: tuple[Canned, ...] | _Path = ()
    canned_only: StrictBool = False
    guidelines: tuple[str, ...] = ()

    @property
    def posts(self) -> dict[Post, Backend]:
        posts = {"backend": self.backend, "fallback": self.fallback, "completions": self.completer or HUMAN}
        posts |= {rule_post(rule.kind): rule.backend for rule in self.rules if rule.backend}
        for number, stage in enumerate(self.stages):
            posts |= {stage_post(number, at): each for at, each in enumerate(stage.backends or [CHECK])}
        return posts

    def at(self, post: Post) -> Backend:
        return self.backend if post == "backend" else self.posts.get(post, HUMAN)

    def stage_at(self, post: Post) -> Stage | None:
        number = int(post.split(":")[1]) if post.startswith("stage:") else len(self.stages)
        return self.stages[number] if number < len(self.stages) else None

    @property
    def completer(self) -> Backend | None:
        return self.backend if self.completions is True else self.completions or None

    @property
    def avatar_is_file(self) -> bool:
        return bool(_PICTURE.search(self.avatar or ""))

    @property
    def files(self) -> list[str]:
        """The files and folders that these settings name."""
        checks = filter(None, [*(stage.check for stage in self.stages), *(fault.check for fault in self.faults)])
        own = [self.tools, self.ui, self.workspace, self.avatar_is_file and self.avatar, self.canned]
        named = [*own, *(backend.file for backend in self.posts.values()), *(check.files for check in checks)]
        return [each for each in named if isinstance(each, str)]

    @property
    def editor_place(self) -> Place | None:
        """Where the page's Run button runs code, if anywhere."""
        place = self.editor and (self.editor.runs_in or self.backend.runs_in)
        return place if place and place.isolated else None


def rule_post(kind: str) -> Post:
    return f"rule:{kind}"


def stage_post(stage: int, candidate: int) -> Post:
    return f"stage:{stage}:{candidate}"


def opening_settings(design: Design, *layers: Written) -> Settings:
    """A new session's or block's. The default level is fixed here, so that changing the backend never raises it."""
    merged = dict(design.assistant)
    for written in layers:
        # Stages take the place of a backend, so one that is named later takes theirs.
        merged |= {**({"stages": []} if "backend" in written else {}), **written}
    settings = change(Settings(), design, merged)
    if "level" in merged or (settings.backend.kind == "human" and not settings.stages):
        return settings
    return settings.model_copy(update={"level": "auto"})


def settings_by_arm(design: Design, declared: Written) -> dict[str, Settings]:
    """Every block's that a session may get. With no conditions, the one name is empty."""
    found = {}
    for arm in design.arms:
        try:
            found[arm_name(*arm)] = opening_settings(design, declared, *design.layers(*arm))
        except OzError as error:
            raise OzError(f"In the condition {arm_name(*arm)}: {error}" if any(arm) else str(error)) from None
    return found


def change(settings: Settings, design: Design, written: Written) -> Settings:
    for key in written:
        if key not in Settings.model_fields:
            raise unknown("setting", key, Settings.model_fields)
    values = {**dict(settings), **written}
    if values["level"] not in LEVELS:
        raise unknown("level", values["level"], LEVELS)
    if "backend" in written:
        values["backend"] = find_backend(design, written["backend"])
    if "fallback" in written:
        values["fallback"] = HUMAN if written["fallback"] is None else find_backend(design, written["fallback"])
    if "permissions" in written:
        values["permissions"] = define_permissions({} if written["permissions"] is None else written["permissions"])
    if "completions" in written and not isinstance(completions := written["completions"], bool):
        values["completions"] = False if completions is None else find_backend(design, completions)
    if "reply_schema" in written:
        values["reply_schema"] = define_schema(written["reply_schema"])
    find = partial(find_backend, design)
    parsers: dict[str, Callable[[JsonValue], object]] = {
        "rules": lambda given: define_rules(given, find),
        "stages": lambda given: define_stages(given, find),
        "promote": define_promotion,
        "examples": lambda given: "session" if given is True else given or None,
        "pacing": define_pacing,
        "leak_check": define_leak_check,
        "faults": define_faults,
        "canned": define_canned,
        "guidelines": listed,
    }
    values |= {key: parse(written[key]) for key, parse in parsers.items() if key in written}
    return safe(_coherent(build(Settings, values | parse_interface(dict(written)))))


def _coherent(settings: Settings) -> Settings:
    needing = {
        "completions": settings.completer is not None,
        'speak_first with on = "error"': any(cue.on == "error" for cue in settings.speak_first),
    }
    for what, used in needing.items():
        if used and settings.context == "chat":
            raise OzError(f'{what} shows the backstage a cell, which context = "chat" forbids. Set context = "cell".')
    if settings.canned_only and not settings.canned:
        raise OzError("canned_only would leave the operator nothing to say. Give some replies in canned.")
    if settings.avatar and not settings.avatar_is_file and len(settings.avatar) > _LONGEST_EMOJI:
        raise OzError('An avatar is an emoji, a letter or two, or an image file such as "avatar.png".')
    return settings


def safe(settings: Settings) -> Settings:
    """Refuses settings that would hand this computer to a participant without saying so."""
    permissions = settings.permissions
    cure = f'Give that backend runs_in = "sandbox", or accept the risk with permissions = {{{EVERYTHING} = true}}.'
    for check in filter(None, [*(stage.check for stage in settings.stages), *(each.check for each in settings.faults)]):
        if not check.runs_in.isolated and not permissions.allow_everything_on_this_computer:
            raise OzError(f"A check runs code that a participant can steer, and this one is not isolated. {cure}")
    for backend in settings.posts.values():
        if backend.kind not in IN_TMUX or backend.runs_in.isolated or permissions.allow_everything_on_this_computer:
            continue
        if backend.kind == "terminal":
            raise OzError(f"Oz cannot gate the tools of a terminal backend, and {backend.name} is not isolated. {cure}")
        if rule := permissions.blanket:
            raise OzError(f"The rule {rule!r} lets a participant use this computer through {backend.name}. {cure}")
    return settings


def find_backend(design: Design, written: JsonValue) -> Backend:
    kinds = [*KINDS, *design.added_kinds]
    if isinstance(written, dict) and written.keys() - {"takes_note"} == {FUNCTION}:  # The Python client's function.
        return Backend(name=str(written[FUNCTION]), kind=FUNCTION, takes_note=bool(written.get("takes_note", True)))
    if isinstance(written, dict):
        return define_backend(str(written.get("kind")), written, design.added_kinds)
    if isinstance(written, str) and written in design.backends:
        return design.backends[written]
    if written in kinds:
        return define_backend(str(written), {"kind": written}, design.added_kinds)
    raise unknown("backend", written, dict.fromkeys([*design.backends, *kinds]))
