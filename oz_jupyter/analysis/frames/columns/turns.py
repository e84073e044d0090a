"""Turns, and the drafts behind them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from oz_jupyter.core.columns import Column, FrameTable, between, edit_distance, text_or_none, token_columns
from oz_jupyter.core.parts import data_of
from oz_jupyter.core.state.attempt import Attempt
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.procedure.columns import COUNTED
from oz_jupyter.features.procedure.placement import TURN, Placement, TurnRow, keys, turn_rows
from oz_jupyter.features.procedure.state import TurnPlacement
from oz_jupyter.features.project.changes import diff_of
from oz_jupyter.features.project.state import change_in
from oz_jupyter.features.registry import FEATURES


class DraftRow(NamedTuple):
    """A row of `drafts()`."""

    place: Placement
    turn: TurnState
    attempt: Attempt


def draft_rows(turns: Iterable[TurnRow]) -> Iterator[DraftRow]:
    """Yield a row for each attempt in these turns."""
    return (DraftRow(place, turn, attempt) for place, turn in turns for attempt in turn.attempts)


def _as_written(turn: TurnState) -> str | None:
    draft = turn.draft
    return next((attempt.written for attempt in turn.attempts if attempt.draft is draft), None) or text_or_none(draft)


def _with_features(*own: Column[TurnRow]) -> list[Column[TurnRow]]:
    """Put each feature's columns after the one that they name, or at the end if no feature has that."""
    groups = [group for feature in FEATURES for group in feature.turn_columns]

    def expanded(columns: Iterable[Column[TurnRow]]) -> Iterator[Column[TurnRow]]:
        for column in columns:
            yield column
            yield from expanded(added for group in groups if group.after == column.name for added in group.columns)

    placed = list(expanded(own))
    return [*placed, *(column for group in groups for column in group.columns if column not in placed)]


def _diff(row: DraftRow) -> str | None:
    return diff_of(row.place.session, change_in(row.attempt.draft)) if row.place.session else None


def _sent(row: DraftRow) -> bool:
    return row.attempt in (row.turn.reply.picked, *(sent.picked for sent in row.turn.reply.rounds))


def _edit_distance(row: DraftRow) -> int | None:
    own = next((sent.parts for sent in row.turn.reply.rounds if row.attempt.number <= sent.attempts), None)
    return edit_distance(row.attempt.draft, row.turn, own) if row.attempt.role == "generate" else None


TURNS = FrameTable[TurnRow](
    "turns",
    "a message and its reply, or an unprompted reply",
    _with_features(
        *keys(),
        Column("turn", "int", TURN, lambda r: r.turn.number),
        Column(
            "status",
            "text",
            "`open`, `answered`, `merged` (a later reply covered it), `stopped` or `unanswered` (the chat ended)",
            lambda r: r.turn.status,
        ),
        Column("level", "text", "As assigned when the message was sent", lambda r: r.turn.level),
        Column("backend", "text", "As assigned when the message was sent", lambda r: r.turn.backend),
        Column(
            "source",
            "text",
            "Who really wrote the reply: `human`, a backend's name, or `rule` for `speak_first`'s words. "
            "An edited draft counts as the backend's",
            lambda r: r.turn.reply.source,
        ),
        Column(
            "operator",
            "text",
            "Who sent the reply: the name that they gave, or else `owner` (a notebook) or `operator` (a link)",
            lambda r: r.turn.reply.operator,
        ),
        Column(
            "decision",
            "text",
            "`written` (by hand, with no draft), `canned`, `approved`, `edited`, `replaced` (by hand, after a draft or "
            "part of one), `unopposed` (a veto ran out) or `automatic`",
            lambda r: r.turn.reply.decision,
        ),
        Column(
            "prompt",
            "text",
            "Exactly what was typed. Missing for an unprompted reply",
            lambda r: text_or_none(r.turn.prompt),
        ),
        Column(
            "draft",
            "text",
            "The last draft as the backend wrote it, even if it was rejected or at `shadow`. "
            "Of several candidates, the one that was sent",
            lambda r: _as_written(r.turn),
        ),
        Column(
            "reply",
            "text",
            "Exactly what was shown, which for a turn that is not `answered` is what had streamed by then",
            lambda r: text_or_none(r.turn.reply.whole),
        ),
        Column("prompt_data", "data", "The `data` that went with the message", lambda r: data_of(r.turn.prompt or ())),
        Column("reply_data", "data", "The `data` that went with the reply", lambda r: data_of(r.turn.reply.shown)),
        Column("asked_at", "time", "When the message was logged", lambda r: r.turn.asked_at),
        Column("answered_at", "time", "When the whole reply had gone out", lambda r: r.turn.reply.answered_at),
        Column(
            "latency_s",
            "float",
            "From the message to the whole reply. The next five add up to it, with `product_s` if it has that",
            lambda r: between(r.turn.asked_at, r.turn.reply.answered_at),
        ),
        Column(
            "model",
            "text",
            "The model that last worked on it, as the provider named it. Codex gives the name that was asked for",
            lambda r: r.turn.model,
        ),
        *token_columns(TurnRow, "in all its attempts", lambda r: r.turn.usage),
        Column("rehearsal", "bool", "The scripted rehearsal model worked on it", lambda r: r.turn.rehearsal),
    ),
    turn_rows,
    lambda r: r.turn.seq,
)

DRAFTS = FrameTable[DraftRow](
    "drafts",
    "a try at a draft, a review or check of one, or an operator's edit between stages",
    (
        *keys(),
        Column("turn", "int", TURN, lambda r: r.turn.number),
        Column("attempt", "int", "Counts from 1 in each turn", lambda r: r.attempt.number),
        Column("stage", "int", "Counts from 1", lambda r: r.attempt.stage + 1),
        Column("role", "text", "`generate`, `review` or `check`", lambda r: r.attempt.role),
        Column("backend", "text", "Who did it", lambda r: r.attempt.backend),
        Column("operator", "text", "The operator, if it was by hand", lambda r: r.attempt.operator),
        Column(
            "status", "text", "`drafting`, `ready`, `rejected`, `failed` or `cancelled`", lambda r: r.attempt.status
        ),
        Column("draft", "text", "What was written, or what the check printed", lambda r: text_or_none(r.attempt.draft)),
        Column("draft_data", "data", "Its `data`", lambda r: data_of(r.attempt.draft or ())),
        Column("diff", "text", "Its change to the project, as a unified diff", _diff),
        Column(
            "verdict",
            "text",
            "`approve` or `revise`: the one that it gave, or the last that it was given",
            lambda r: {True: "approve", False: "revise", None: None}[r.attempt.passed],
        ),
        Column(
            "note",
            "text",
            "A reviewer's or operator's notes, or why it failed",
            lambda r: r.attempt.note or r.attempt.reason,
        ),
        Column("leak", "text", "Why the leak check held it", lambda r: r.attempt.leak),
        Column("counted", "bool", COUNTED, lambda r: TurnPlacement.of(r.turn).counted),
        Column("shadow", "bool", "It was drafted unseen", lambda r: r.turn.review.shadowed),
        Column("sent", "bool", "It became the reply, or a round of it", _sent),
        Column(
            "edit_distance",
            "int?",
            "Characters inserted, deleted or changed from this draft to the reply (Levenshtein)",
            _edit_distance,
        ),
        Column("started_at", "time", "When it began", lambda r: r.attempt.started_at),
        Column("seconds", "float", "How long it took", lambda r: between(r.attempt.started_at, r.attempt.ended_at)),
        *token_columns(DraftRow, "in this attempt", lambda r: r.attempt.usage),
    ),
    lambda record: draft_rows(turn_rows(record)),
    lambda r: r.turn.seq,
)
