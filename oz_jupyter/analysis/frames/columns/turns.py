"""Turns, and the drafts behind them."""

from typing import NamedTuple

from oz_jupyter.analysis.frames.columns.column import GROUP, TURN, Column, Place, Table, between, keys
from oz_jupyter.analysis.frames.columns.tokens import token_columns
from oz_jupyter.analysis.frames.waits import added_s, missed_s, split
from oz_jupyter.model.parts import Parts, data_of, text_of
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.turn import Attempt, TurnState


class TurnRow(NamedTuple):
    place: Place
    turn: TurnState


class DraftRow(NamedTuple):
    place: Place
    turn: TurnState
    attempt: Attempt


def turn_row(session: SessionState, turn: TurnState) -> TurnRow:
    return TurnRow(Place(session, turn.block, turn.condition, turn.task, turn.counted), turn)


def text(parts: Parts | None) -> str | None:
    return text_of(parts) if parts else None


def edit_distance(draft: Parts | None, turn: TurnState) -> int | None:
    from rapidfuzz.distance import Levenshtein

    known = draft and turn.shown and turn.status == "answered"
    # With the hint, the time goes by the size of the edit, and not by the square of the reply's.
    return Levenshtein.distance(text_of(draft or ()), text_of(turn.shown), score_hint=64) if known else None


def _as_written(turn: TurnState) -> str | None:
    draft = turn.draft
    return next((each.written for each in turn.attempts if each.draft is draft), None) or text(draft)


def _copied(row: TurnRow) -> bool | None:
    imported = row.place.session and row.place.session.imported
    recorded = imported == "realhumaneval" if imported else "clipboard" in row.turn.settings.record
    return row.turn.copied or (False if recorded else None)


COUNTED = 'False if its block was started again later. Such rows need `include="repeated"`'
TURNS = Table[TurnRow](
    "turns",
    "a message and its reply, or an unprompted reply",
    (
        *keys(),
        Column("turn", "int", TURN, lambda r: r.turn.number),
        Column("group", "text", GROUP, lambda r: r.turn.group),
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
            "Who really wrote the reply: `human`, a backend's name, or `rule` for a cue's fixed words. "
            "An edited draft counts as the backend's",
            lambda r: r.turn.source,
        ),
        Column(
            "operator",
            "text",
            "Who sent the reply: the name that they gave, or else `owner` (a notebook) or `operator` (a link)",
            lambda r: r.turn.operator,
        ),
        Column(
            "decision",
            "text",
            "`written` (by hand, with no draft), `canned`, `approved`, `edited`, `replaced` (by hand, after a draft or "
            "part of one), `unopposed` (a veto ran out) or `automatic`",
            lambda r: r.turn.decision,
        ),
        Column(
            "prompt", "text", "Exactly what was typed. Missing for an unprompted reply", lambda r: text(r.turn.prompt)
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
            lambda r: text(r.turn.shown),
        ),
        Column("prompt_data", "data", "The `data` that went with the message", lambda r: data_of(r.turn.prompt or ())),
        Column("reply_data", "data", "The `data` that went with the reply", lambda r: data_of(r.turn.shown)),
        Column("asked_at", "time", "When the message was logged", lambda r: r.turn.asked_at),
        Column("answered_at", "time", "When the whole reply had gone out", lambda r: r.turn.answered_at),
        Column(
            "latency_s",
            "float",
            "From the message to the whole reply. The next five add up to it",
            lambda r: between(r.turn.asked_at, r.turn.answered_at),
        ),
        Column("queue_s", "float", "Waiting behind earlier messages", lambda r: split(r.turn).queue_s),
        Column(
            "generation_s",
            "float",
            "Backends and checks at work, an agent's start included. 0 at `shadow`",
            lambda r: split(r.turn).generation_s,
        ),
        Column("permission_s", "float", "Tool calls waiting for permission", lambda r: r.turn.permission_s),
        Column(
            "review_s",
            "float",
            "With the operator: noticing, reading, editing or writing, or a veto's clock",
            lambda r: split(r.turn).review_s,
        ),
        Column("added_s", "float", "Added by Oz: pacing, an undo delay or a planned delay", lambda r: added_s(r.turn)),
        Column(
            "waited_s",
            "float",
            "Like `latency_s`, but from the first of the messages that the reply covers",
            lambda r: between(r.turn.first_asked_at or r.turn.asked_at, r.turn.answered_at),
        ),
        Column(
            "outage_s", "float", "How long the server was down or asleep during the wait", lambda r: r.turn.outage_s
        ),
        Column(
            "paused", "bool", "The session was paused during the wait, which includes that", lambda r: r.turn.paused
        ),
        Column("target_s", "float", "The wait that `pacing` aimed at", lambda r: r.turn.target_s),
        Column("missed_s", "float", "By how much the reply was too late for that", lambda r: missed_s(r.turn)),
        Column("kind", "text", "The kind of request, by `rules` or the operator's tag", lambda r: r.turn.kind),
        Column("fault", "text", "The kind of fault that was planned", lambda r: r.turn.fault and r.turn.fault.kind),
        Column("fault_delivered", "bool", "It went out", lambda r: r.turn.fault_delivered),
        Column("fault_fails", "bool?", "Its code fails the fault's check", lambda r: r.turn.fault_fails),
        Column(
            "displayed_at",
            "time",
            "When the server heard that the whole reply was on the participant's screen",
            lambda r: r.turn.displayed_at,
        ),
        Column("rating", "text", "The participant's thumbs: `up` or `down`", lambda r: r.turn.rating),
        Column("copied", "bool?", "They copied from the reply. Missing if that was not recorded", _copied),
        Column("counted", "bool", COUNTED, lambda r: r.turn.counted),
        Column("cue", "text", "`error` or `idle`, if a rule had the assistant speak first", lambda r: r.turn.cue),
        Column(
            "model",
            "text",
            "The model that last worked on it, as the provider named it. Codex gives the name that was asked for",
            lambda r: r.turn.model,
        ),
        *token_columns(TurnRow, "in all its attempts", lambda r: r.turn.usage),
        Column("rehearsal", "bool", "The scripted rehearsal model worked on it", lambda r: r.turn.rehearsal),
    ),
)

DRAFTS = Table[DraftRow](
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
        Column("draft", "text", "What was written, or what the check printed", lambda r: text(r.attempt.draft)),
        Column("draft_data", "data", "Its `data`", lambda r: data_of(r.attempt.draft or ())),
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
        Column("counted", "bool", COUNTED, lambda r: r.turn.counted),
        Column("shadow", "bool", "It was drafted unseen", lambda r: r.turn.shadowed),
        Column("sent", "bool", "It became the reply", lambda r: r.attempt is r.turn.picked),
        Column(
            "edit_distance",
            "int?",
            "Characters inserted, deleted or changed from this draft to the reply (Levenshtein)",
            lambda r: edit_distance(r.attempt.draft, r.turn) if r.attempt.role == "generate" else None,
        ),
        Column("started_at", "time", "When it began", lambda r: r.attempt.started_at),
        Column("seconds", "float", "How long it took", lambda r: between(r.attempt.started_at, r.attempt.ended_at)),
        *token_columns(DraftRow, "in this attempt", lambda r: r.attempt.usage),
    ),
)
