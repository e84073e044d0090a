"""Makes the file that a seat downloads, with only the rows that it may see."""

import asyncio
import tempfile
from pathlib import Path

import pandas as pd

from oz_jupyter.analysis.frames import export
from oz_jupyter.analysis.frames.columns.turns import DRAFTS, TURNS, draft_rows
from oz_jupyter.analysis.frames.dataframe import frame, typed
from oz_jupyter.analysis.frames.gradebook import gradebook
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.procedure.inclusion import Inclusion
from oz_jupyter.features.procedure.placement import TurnRow, turn_row
from oz_jupyter.features.training.frames import DRILLS, attempts_of
from oz_jupyter.features.training.state import Training, practice_of


async def file_for(state: State, seat: Seat, name: str, suffix: str) -> bytes:
    """Return the bytes of a file with the rows of a frame that this seat may see. Its sessions are loaded."""
    return await asyncio.to_thread(_written, _frame(state, seat, name), suffix)


def _frame(state: State, seat: Seat, name: str) -> pd.DataFrame:
    teaching, sessions = (
        seat.role in ("instructor", "owner"),
        [session for session in state.loaded() if _may_see(seat, session)],
    )
    if seat.role == "participant" and name == "turns":
        return _shown_turns(sessions[0])
    if seat.role in ("participant", "visitor") or (name == "gradebook" and not teaching):
        raise OzError(UNAVAILABLE)
    if name == "gradebook":
        return gradebook(Training.of(state))
    if name == "drills":
        own = seat.name if seat.role == "student" else None
        return frame(DRILLS, (row for row in attempts_of(Training.of(state)) if teaching or row.run.trainee == own))
    whole_study = seat.session is None and not seat.run and seat.role not in ("student", "instructor")
    counted = {turn for _, turn in Inclusion().turns(state)} if whole_study else None
    # A draft at shadow is for nobody's eyes while its session runs.
    turns: list[TurnRow] = [
        turn_row(session, turn)
        for session in sessions
        for turn in session.turns.values()
        if not (turn.review.shadowed and session.status == "open") and (counted is None or turn in counted)
    ]
    if name == "drafts":
        return frame(DRAFTS, draft_rows(turns))
    return frame(TURNS, turns)


def _may_see(seat: Seat, session: SessionState) -> bool:
    run = (practice := practice_of(session)) and practice.run
    if seat.role == "student":
        return bool(run and run.over and seat.name in run.terms.seats)
    return bool(run) if seat.role == "instructor" else seat.sees(session.id) and (bool(seat.run) or not run)


def _shown_turns(session: SessionState) -> pd.DataFrame:
    """Return the prompts and replies of the chat that is on the participant's screen."""
    turns = (turn for turn in session.turns.values() if turn.chat == session.chat and (turn.prompt or turn.reply.whole))
    rows = ((text_of(turn.prompt or ()) or None, text_of(turn.reply.whole) or None) for turn in turns)
    return typed(rows, prompt="text", reply="text")


def _written(table: pd.DataFrame, suffix: str) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        export.write(table, path := Path(scratch, f"frame{suffix}"))
        return path.read_bytes()
