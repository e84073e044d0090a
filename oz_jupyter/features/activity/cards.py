"""Turns an agent's tool calls into a plan and cards, or into the few words of a summary."""

import re
from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.feature import Timer
from oz_jupyter.core.parts import MAX_STEPS, CardKind, CardPart, CardStatus, PlanPart, WorkPart
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.composing import RUN_CELL
from oz_jupyter.core.rules.holds import may_stream
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.attempt import Attempt, ToolCall, ToolStatus
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.activity import wording
from oz_jupyter.features.activity.settings import shows_cards
from oz_jupyter.features.activity.state import TurnActivity
from oz_jupyter.features.activity.vocabulary import patched_files, standard_call, standard_name
from oz_jupyter.features.language.words import words_of
from oz_jupyter.features.leak_check.state import PrivatePaths
from oz_jupyter.features.project.settings import has_project

_SLOW = timedelta(seconds=0.5)
"""A call is shown as running only after this long. By then it has passed the gate, or is known to wait there."""
_KINDS: dict[str, CardKind] = {
    **{"read": "read", "list": "list", "search": "search", "move": "move", "delete": "delete"},
    **{"read_notebook": "read", "shell": "command", RUN_CELL: "command"},
    **dict.fromkeys(("write", "edit", "patch", "edit_cell", "insert_cell"), "edit"),
}
_IN_NOTEBOOK = {"read_notebook": "notebook", "edit_cell": "cell", "insert_cell": "new cell", RUN_CELL: "cell"}
# These are speech, or a harness's own housekeeping.
_NO_ACTION = re.compile(
    r"plan|show_progress|offer_choices|show_image|attach_file|send_message_to_user_async|write_stdin"
    r"|\w*curr_time|\w+_mcp_resource\w*"
)
_SUMMARIES: dict[CardKind, str] = {
    **dict.fromkeys(("read", "list", "search"), "step_reading"),
    **dict.fromkeys(("edit", "move", "delete"), "step_writing"),
    "command": "step_running",
    "tool": "step_looking",
}
_STATUSES: dict[ToolStatus, CardStatus] = {"running": "running", "ok": "ok", "error": "error"}


def card_id(attempt: Attempt, index: int) -> str:
    """Return the id of the card for an attempt's call."""
    return f"{attempt.number}.{index}"


def kind_of(call: ToolCall) -> CardKind | None:
    """Return the kind of card that a call gets, or None if it is no action."""
    if call.application and call.name != RUN_CELL:
        return "tool"
    name = standard_name(call.name)
    return None if _NO_ACTION.fullmatch(name) else _KINDS.get(name, "tool")


def cards_of(session: SessionState, call: ToolCall, key: str) -> list[CardPart]:
    """Return a call's cards: one, or for a patch one for each file. None names a harness's own tool."""
    if (kind := kind_of(call)) is None:
        return []
    if kind in ("edit", "move", "delete") and session.settings.edits == "off" and has_project(session.settings):
        return []  # The change reaches nobody, so the card would be untrue.
    standard, status = standard_call(call.name, call.input, PrivatePaths.of(session).paths), _status(call)
    if kind == "tool":
        subject = call.name.replace("_", " ") if call.application else ""
    elif standard.tool == "patch":
        files = patched_files(standard.text("patch"))
        keys = [*(f"{key}.{at}" for at in range(1, len(files))), key]  # With the last card, the call is done.
        return [
            wording.card(session, "delete" if deleted else "edit", path, "", status, own)
            for own, (path, deleted) in zip(keys, files, strict=False)
        ]
    elif kind == "move":
        subject = f"{standard.text('path')} → {standard.text('to')}"
    else:
        named = standard.text("command") or standard.text("pattern") or standard.text("path")
        subject = _IN_NOTEBOOK.get(call.name, named)
    return [wording.card(session, kind, subject, _output(session, call), status, key)]


def show_calls(session: SessionState, work: Work) -> list[PendingEvent]:
    """Return the events for the next thing that an agent has done, and its draft or the chat does not have yet."""
    if work.attempt.role == "generate" and (part := next(_news(session, work), None)):
        return delivery.extend(session, work, part)
    return [] if shows_cards(session.settings) else _summarise(session, work)


def slow_call_timer(session: SessionState, work: Work) -> Timer | None:
    """Return when a call that takes its time appears as running."""
    called_at = TurnActivity.of(work.turn).called_at
    if not (called_at and shows_cards(session.settings) and may_stream(session, work.turn)) or session.requests.pending:
        return None
    for index, call in enumerate(work.attempt.tools.values()):
        if call.status == "running":
            for card in cards_of(session, call, card_id(work.attempt, index)):
                if _known(work, card.id) is None:
                    since = max(called_at, session.requests.changed_at or called_at)
                    return Timer(since + _SLOW, partial(delivery.extend, session, work, card))
    return None


def close_abandoned(turn: TurnState) -> list[PendingEvent]:
    """End the running cards of drafts that will never be sent. Their output was not approved, and stays backstage."""
    ended = [
        card.model_copy(update={"status": _status(call)})
        for attempt in (turn.attempts if turn.reply.work.shown else ())
        if attempt.status in ("rejected", "failed", "cancelled")
        for index, call in enumerate(attempt.tools.values())
        if isinstance(card := turn.reply.work.shown.get(card_id(attempt, index)), CardPart) and card.status == "running"
    ]
    return delivery.show_work(turn.number, ended, "oz")


def _news(session: SessionState, work: Work) -> Iterator[WorkPart]:
    full, new_plan = shows_cards(session.settings), TurnActivity.of(work.turn).new_plan
    for index, (name, call) in enumerate(work.attempt.tools.items() if full or work.turn.reply.work.shown else ()):
        if full and new_plan == (work.attempt.number, name) and (plan := _plan(session, call)):
            yield plan
        known = _known(work, key := card_id(work.attempt, index))
        if call.status == "running" or (known and known.status != "running"):
            continue
        if known and key in work.turn.reply.work.requests:  # It keeps the words that the participant allowed.
            yield wording.card(session, known.kind, known.subject, _output(session, call), _status(call), key)
        elif known or (full and call.status != "denied"):  # What was refused backstage never happened.
            for card in cards_of(session, call, key):
                if (earlier := _known(work, card.id)) is None or earlier.status == "running":
                    yield card


def _plan(session: SessionState, call: ToolCall) -> PlanPart | None:
    given = standard_call(call.name, call.input).input
    listed = given.get("steps") if isinstance(given, dict) else None
    steps = [
        wording.step(session, text, done=bool(step["done"]))
        for step in (listed[:MAX_STEPS] if isinstance(listed, list) else ())
        if isinstance(step, dict) and isinstance(text := step.get("text"), str) and text.strip()
    ]
    return PlanPart(steps=tuple(steps)) if steps else None


def _summarise(session: SessionState, work: Work) -> list[PendingEvent]:
    running = [call for call in work.attempt.tools.values() if call.status == "running"]
    kind = kind_of(running[-1]) if running else None
    if kind is None or (text := words_of(session.settings)(_SUMMARIES[kind])) in work.turn.on_screen.steps:
        return []
    return delivery.notify(session, work.turn, text, None, None)


def _known(work: Work, key: str) -> CardPart | None:
    card = work.attempt.extras.get(key) or work.turn.reply.work.shown.get(key)
    return card if isinstance(card, CardPart) else None


def _status(call: ToolCall) -> CardStatus:
    return _STATUSES.get(call.status, "stopped")


def _output(session: SessionState, call: ToolCall) -> str:
    """Only a command's. What other tools say is in their harness's own words."""
    shown = shows_cards(session.settings) and kind_of(call) == "command" and call.status in ("ok", "error")
    return wording.command_output(call.output) if shown else ""
