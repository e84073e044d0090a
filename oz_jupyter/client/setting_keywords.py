"""The settings as keywords, for type checkers. `make reference` writes this file from their declarations."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict


class SettingKeywords(TypedDict, total=False):
    """What `study.session` and the other calls that take settings accept."""

    name: str
    persona: str
    backend: str | Mapping[str, Any] | Callable[..., Any]
    level: Literal["manual", "shadow", "review", "veto", "auto"]
    deadline_s: float
    fallback: str | Mapping[str, Any] | Callable[..., Any] | None
    token_budget: int | None
    idle_s: float
    workspace: str | PathLike[str] | None
    permissions: Mapping[str, Any] | None
    colour: str | None
    greeting: str | None
    reply_schema: Mapping[str, Any] | None
    context: Literal["chat", "page", "cell", "notebook"]
    edits: Literal["off", "propose", "apply"]
    features: (
        Sequence[Literal["steps", "choices", "images", "ratings", "attachments", "voice"]]
        | Literal["steps", "choices", "images", "ratings", "attachments", "voice"]
        | bool
        | None
    )
    veto_s: float
    undo_s: float
    task: str | None
    language: str
    words: Mapping[str, Any]
    tools: str | PathLike[str] | None
    avatar: str | PathLike[str] | None
    ui: str | PathLike[str] | None
    editor: Mapping[str, Any] | bool | None
    project: str | PathLike[str] | None
    run: Mapping[str, Any] | str
    preview: Mapping[str, Any] | bool
    faults: Sequence[Mapping[str, Any]] | Mapping[str, Any] | None
    examples: Literal["session", "study"] | bool | None
    canned: Sequence[str | Mapping[str, Any]] | Mapping[str, Any] | str | PathLike[str] | None
    canned_only: bool
    guidelines: Sequence[str] | str | None
    rules: Sequence[Mapping[str, Any]] | Mapping[str, Any] | None
    promote: Mapping[str, Any] | bool | None
    pacing: Mapping[str, Any] | bool | None
    stages: Sequence[Mapping[str, Any]] | Mapping[str, Any] | None
    completions: str | Mapping[str, Any] | bool | Callable[..., Any] | None
    prepared_completions: Sequence[str] | str | None
    record: (
        Sequence[
            Literal[
                "edits",
                "runs",
                "errors",
                "clipboard",
                "focus",
                "idle",
                "display",
                "snapshots",
                "page",
                "audio",
                "screen",
            ]
        ]
        | Literal[
            "edits", "runs", "errors", "clipboard", "focus", "idle", "display", "snapshots", "page", "audio", "screen"
        ]
        | Mapping[str, Any]
        | bool
        | None
    )
    speech: Mapping[str, Any]
    speak_first: Sequence[Mapping[str, Any]] | Mapping[str, Any] | None
    leak_check: Mapping[str, Any] | bool | None
    activity: Literal["summary", "full"]
    prepared: str | PathLike[str] | None
    embed: Sequence[str] | str | None
    embed_label: str | None
