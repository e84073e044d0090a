"""The keys that configure an assistant. A feature adds its own in a subclass, and a session has them all."""

import re
from collections.abc import Collection
from enum import StrEnum, auto
from functools import cache, partial
from typing import Annotated, ClassVar, Literal, Self, cast, get_args

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError, wrong
from oz_jupyter.core.settings.backend import HUMAN, IN_OPTIONS, IN_TMUX, Backend, NamedBackend
from oz_jupyter.core.settings.context import Context, NotebookContext
from oz_jupyter.core.settings.levels import Level
from oz_jupyter.core.settings.permissions import EVERYTHING, Permissions
from oz_jupyter.core.settings.reply_schema import Schema, check_schema
from oz_jupyter.core.written import Table, checked, shorthand, some_of

AgentSlot = str
"""The setting that an agent runs for, such as "backend" or "fallback". Events and frames call it `post`."""
Edits = Literal["off", "propose", "apply"]
ChatFeature = Literal["steps", "choices", "images", "ratings", "attachments", "voice"]

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)]
FileName = Annotated[str, Field(min_length=1, json_schema_extra={"format": "path"})]
UNSAFE_CURE = f'Give that backend runs_in = "sandbox", or accept the risk with permissions = {{{EVERYTHING} = true}}.'


class KeyTrait(StrEnum):
    """A mark in a setting's annotation, for what the core must know about it."""

    NAMES_BACKENDS = auto()
    ROUTES = auto()
    """It picks a level or backend for each turn, until one is set by hand."""
    REPLACES_BACKEND = auto()
    """It is a list that drafts in place of `backend`. Of the two, the one that is set later wins."""


def _parse_colour(given: JsonValue) -> str | None:
    if given is None:
        return None
    if not isinstance(given, str) or not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", given):
        raise OzError(f'A colour is written like "#0f766e", and {given!r} is not.')
    return given.lower() if len(given) == 7 else "#" + "".join(digit * 2 for digit in given[1:].lower())


_FEATURES = shorthand(partial(some_of, "feature", get_args(ChatFeature)), list[ChatFeature] | ChatFeature | bool)
_HUMAN_IF_NONE = shorthand(lambda given: {"kind": "human"} if given is None else given, NamedBackend)
_EMPTY_IF_NONE = shorthand(lambda given: {} if given is None else given, Permissions)
_IN_BACKEND = {
    key: f'It is a key of the backend, as in backend = {{kind = "...", {key} = ...}}.'
    for key in ("model", "url", "key_env", "runs_in", "options")
}
_IN_PERSONA = dict.fromkeys(("system", "system_prompt", "instructions"), "A backend's instructions go in persona.")


class Settings(Table):
    """The core's settings. A subclass extends a property or a check by calling `super()`."""

    key_noun = "setting"
    misplaced: ClassVar = IN_OPTIONS | _IN_BACKEND | _IN_PERSONA

    name: Annotated[str, Field(min_length=1, max_length=100)] = "Assistant"
    """The assistant's name, as the participant sees it."""
    persona: str = ""
    """Instructions for the backend, such as "You help with pandas. Be brief."

    A new persona holds from the next turn.
    """
    backend: Annotated[NamedBackend, KeyTrait.NAMES_BACKENDS] = HUMAN
    """Who drafts the replies: a kind such as "claude", a name from study.toml, a table, or a Python function.

    See [Backends](backends.md).
    """
    level: Level = "manual"
    """How much the backend does without the operator, from "manual" (nothing) to "auto" (everything).

    By default it is `"manual"` with the backend `"human"`, and otherwise `"auto"`. The default is fixed when the
    session starts, so changing the backend never raises the level. See [Levels](sessions.md#levels).
    """
    deadline_s: Seconds = 180.0
    """The seconds that a running backend may take over a draft, before the turn goes to the fallback."""
    fallback: Annotated[NamedBackend, _HUMAN_IF_NONE, KeyTrait.NAMES_BACKENDS] = HUMAN
    """The backend that takes a turn after an error or the deadline.

    See [Handover, fallback and budget](backends.md#handover-fallback-and-budget).
    """
    token_budget: Annotated[int, Field(ge=0)] | None = None
    """The most tokens that the session may use.

    See [Handover, fallback and budget](backends.md#handover-fallback-and-budget).
    """
    idle_s: Seconds = 1800.0
    """The seconds with no activity after which the session's processes end, until they are needed again."""
    workspace: FileName | None = None
    """A folder of files, of which each agent gets its own copy.

    See [The workspace](tools.md#the-workspace).
    """
    permissions: Annotated[Permissions, _EMPTY_IF_NONE] = Permissions()
    """Which tools an agent may use without asking, such as {allow = ["shell(ls *)"], deny = ["write"]}.

    See [Tools and permissions](tools.md#rules).
    """
    colour: Annotated[str | None, shorthand(_parse_colour, str)] = None
    """The colour of the participant's panel, such as "#0f766e".

    By default it is the theme's colour.
    """
    greeting: str | None = None
    """The words that an empty chat shows.

    By default they are "How can I help?"
    """
    reply_schema: Annotated[Schema, checked(check_schema)] | None = None
    """The JSON Schema that a reply's data must fit, such as {type = "object"}.

    See [Your own interface](own-interface.md).
    """
    context: Context = "chat"
    """How much of the participant's notebook, or of your own web page, the operator and the backend can see.

    See [What the backstage sees](assistant.md#what-the-backstage-sees).
    """
    edits: Edits = "propose"
    """Whether the assistant's changes to a notebook or project are proposed, applied at once, or turned off.

    See [Edits](assistant.md#edits).
    """
    features: Annotated[tuple[ChatFeature, ...], _FEATURES] = ()
    """What the chat offers besides text: progress steps, buttons, images, thumbs to rate with, attachments or voice.

    See [The assistant](assistant.md), [Attachments](attachments.md) and [Voice](voice.md).
    """
    veto_s: Annotated[Seconds, Field(le=86_400)] = 8.0
    """The seconds that the operator has to stop a draft, at the level "veto"."""
    undo_s: Annotated[float, Field(ge=0, le=60, strict=True)] = 0.0
    """The seconds for which the operator's reply is held, so that they can take it back."""
    task: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """A name for what the participant is working on, which rules and canned replies can match.

    In a study with tasks, Oz sets it for each block.
    """

    @classmethod
    def of(cls, settings: "Settings") -> Self:
        """Return a session's settings as this class, to read its keys."""
        return cast(Self, settings)

    @classmethod
    @cache
    def keys_with(cls, trait: KeyTrait) -> frozenset[str]:
        """Return the keys that have that mark."""
        return frozenset(key for key, field in cls.model_fields.items() if trait in field.metadata)

    def in_use(self, trait: KeyTrait) -> set[str]:
        """Return the keys that have that mark and are not empty."""
        return {key for key in self.keys_with(trait) if getattr(self, key)}

    def uses(self, trait: KeyTrait) -> bool:
        """Return whether any key is `in_use`. Every message asks this many times."""
        return any(map(self.__dict__.get, self.keys_with(trait)))

    @property
    def notebook_context(self) -> NotebookContext:
        """How much of a notebook `context` shows."""
        return "chat" if self.context == "page" else self.context

    @property
    def slots(self) -> dict[AgentSlot, Backend]:
        """Every backend that these settings name, by its slot."""
        return {"backend": self.backend, "fallback": self.fallback}

    def at(self, slot: AgentSlot) -> Backend:
        """Return the backend in a slot. An empty slot is a human's."""
        return self.backend if slot == "backend" else self.slots.get(slot, HUMAN)

    @property
    def pipeline_slots(self) -> Collection[AgentSlot]:
        """The slots of whatever replaces `backend`."""
        return ()

    @property
    def files(self) -> list[str]:
        """The files and folders that these settings name."""
        return list(filter(None, [self.workspace, *(backend.file for backend in self.slots.values())]))

    def check(self) -> None:
        """Refuse settings that contradict each other, or hand this computer to a participant without saying so."""
        permissions = self.permissions
        for backend in self.slots.values():
            if backend.kind not in IN_TMUX or backend.runs_in.isolated or permissions.allow_everything_on_this_computer:
                continue
            if backend.kind == "terminal":
                cause = f"Oz cannot check the tools of a terminal backend, and {backend.name} is not isolated."
                raise wrong("backend", f"{cause} {UNSAFE_CURE}")
            if rule := permissions.blanket:
                cause = f"The rule {rule!r} lets a participant use this computer through {backend.name}."
                raise wrong("permissions", f"{cause} {UNSAFE_CURE}")

    def require_cell(self, key: str, detail: str = "") -> None:
        """Refuse a setting that shows the backstage a cell, unless `context` allows that."""
        if self.notebook_context == "chat":
            cause = f'{key}{detail} shows the backstage a cell, which context = "{self.context}" forbids.'
            raise wrong(key, f'{cause} Set context = "cell".')

    def replaced(self, **values: object) -> Self:
        """Return a checked copy with these values, which are parsed already."""
        copy = self.model_copy(update=values)
        copy.check()
        return copy
