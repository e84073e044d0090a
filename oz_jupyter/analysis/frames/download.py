"""The frames of what one seat may see, as a file."""

import asyncio
import tempfile
from pathlib import Path

import pandas as pd

from oz_jupyter.analysis.frames import export
from oz_jupyter.analysis.frames.columns.training import DRILLS, attempts_of
from oz_jupyter.analysis.frames.columns.turns import DRAFTS, TURNS, DraftRow, TurnRow, turn_row
from oz_jupyter.analysis.frames.dataframe import frame, typed
from oz_jupyter.analysis.frames.gradebook import gradebook
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.inclusion import Inclusion
from oz_jupyter.model.parts import text_of
from oz_jupyter.model.seats import UNAVAILABLE, Seat
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.study import State


async def file_for(state: State, seat: Seat, name: str, suffix: str) -> bytes:
    return await asyncio.to_thread(_written, _frame(state, seat, name), suffix)


def _frame(state: State, seat: Seat, name: str) -> pd.DataFrame:
    teaching, sessions = (
        seat.role in ("instructor", "owner"),
        [each for each in state.sessions.values() if _has(seat, each)],
    )
    if seat.role == "participant" and name == "turns":
        return _in_front(sessions[0])
    if seat.role in ("participant", "visitor") or (name == "gradebook" and not teaching):
        raise OzError(UNAVAILABLE)
    if name == "gradebook":
        return gradebook(state.training)
    if name == "drills":
        own = seat.name if seat.role == "student" else None
        return frame(DRILLS, (row for row in attempts_of(state.training) if teaching or row.run.trainee == own))
    whole_study = seat.session is None and not seat.run and seat.role not in ("student", "instructor")
    counted = {turn for _, turn in Inclusion().turns(state)} if whole_study else None
    # A draft at shadow is for nobody's eyes while its session runs.
    turns: list[TurnRow] = [
        turn_row(each, turn)
        for each in sessions
        for turn in each.turns.values()
        if not (turn.shadowed and each.status == "open") and (counted is None or turn in counted)
    ]
    if name == "drafts":
        return frame(DRAFTS, (DraftRow(place, turn, each) for place, turn in turns for each in turn.attempts))
    return frame(TURNS, turns)


def _has(seat: Seat, session: SessionState) -> bool:
    run = session.practice and session.practice.run
    if seat.role == "student":
        return bool(run and run.over and seat.name in run.terms.seats)
    return bool(run) if seat.role == "instructor" else seat.sees(session.id) and (bool(seat.run) or not run)


def _in_front(session: SessionState) -> pd.DataFrame:
    """Only the words, and only those of the chat that is on their screen."""
    turns = (each for each in session.turns.values() if each.chat == session.chat and (each.prompt or each.shown))
    rows = ((text_of(each.prompt or ()) or None, text_of(each.shown) or None) for each in turns)
    return typed(rows, prompt="text", reply="text")


def _written(table: pd.DataFrame, suffix: str) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        export.write(table, path := Path(scratch, f"frame{suffix}"))
        return path.read_bytes()
