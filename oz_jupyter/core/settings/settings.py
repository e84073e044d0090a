"""The keys that configure an assistant. A feature adds its own in a subclass, and a session has them all."""

import re
from collections.abc import Callable, Collection, Mapping
from enum import Enum, auto
from functools import cache
from typing import Annotated, ClassVar, Literal, Self, cast, get_args

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record, one_of, some_of
from oz_jupyter.core.settings.backend import HUMAN, IN_TMUX, Backend
from oz_jupyter.core.settings.context import Context
from oz_jupyter.core.settings.levels import LEVELS, Level
from oz_jupyter.core.settings.permissions import EVERYTHING, Permissions, define_permissions
from oz_jupyter.core.settings.reply_schema import Schema, define_schema

AgentSlot = str
"""The setting that an agent runs for, such as "backend" or "fallback". Events and frames call it `post`."""
Edits = Literal["off", "propose", "apply"]
ChatFeature = Literal["steps", "choices", "images", "ratings"]
FindBackend = Callable[[JsonValue], Backend]
Parser = Callable[[JsonValue, FindBackend], object]
"""Turns what a user wrote for one key into its value."""

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)]
FileName = Annotated[str, Field(min_length=1)]
UNSAFE_CURE = f'Give that backend runs_in = "sandbox", or accept the risk with permissions = {{{EVERYTHING} = true}}.'


class KeyTrait(Enum):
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


class Settings(Record):
    """The core's settings. A subclass extends a property or a check by calling `super()`."""

    name: Annotated[str, Field(min_length=1, max_length=100)] = "Assistant"
    persona: str = ""
    backend: Annotated[Backend, KeyTrait.NAMES_BACKENDS] = HUMAN
    level: Level = "manual"
    deadline_s: Seconds = 180.0
    fallback: Annotated[Backend, KeyTrait.NAMES_BACKENDS] = HUMAN
    token_budget: Annotated[int, Field(ge=0)] | None = None
    idle_s: Seconds = 1800.0
    workspace: FileName | None = None
    permissions: Permissions = Permissions()
    colour: str | None = None
    greeting: str | None = None
    reply_schema: Schema | None = None
    context: Context = "chat"
    edits: Edits = "propose"
    features: tuple[ChatFeature, ...] = ()
    veto_s: Annotated[Seconds, Field(le=86_400)] = 8.0
    undo_s: Annotated[float, Field(ge=0, le=60, strict=True)] = 0.0
    task: Annotated[str, Field(min_length=1, max_length=200)] | None = None

    parsers: ClassVar[Mapping[str, Parser]] = {
        "level": lambda given, find: one_of("level", given, LEVELS),
        "backend": lambda given, find: find(given),
        "fallback": lambda given, find: HUMAN if given is None else find(given),
        "permissions": lambda given, find: define_permissions({} if given is None else given),
        "reply_schema": lambda given, find: define_schema(given),
        "context": lambda given, find: one_of("context", given, get_args(Context)),
        "edits": lambda given, find: one_of("edits", given, get_args(Edits)),
        "features": lambda given, find: some_of("feature", given, get_args(ChatFeature)),
        "colour": lambda given, find: _parse_colour(given),
    }
    """For this class's own keys, where the type alone cannot check them."""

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
                raise OzError(
                    f"Oz cannot gate the tools of a terminal backend, and {backend.name} is not isolated. {UNSAFE_CURE}"
                )
            if rule := permissions.blanket:
                raise OzError(
                    f"The rule {rule!r} lets a participant use this computer through {backend.name}. {UNSAFE_CURE}"
                )

    def require_cell(self, what: str) -> None:
        """Refuse `what`, which shows the backstage a cell, unless `context` allows that."""
        if self.context == "chat":
            raise OzError(f'{what} shows the backstage a cell, which context = "chat" forbids. Set context = "cell".')

    def replaced(self, **values: object) -> Self:
        """Return a checked copy with these values, which are parsed already."""
        copy = self.model_copy(update=values)
        copy.check()
        return copy
