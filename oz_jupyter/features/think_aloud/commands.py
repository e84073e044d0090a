"""Which pieces of a recording are taken, and which reports of a device are logged."""

from datetime import datetime
from typing import Literal

from oz_jupyter.core.commands import SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.speech import container_of
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.speech.settings import has_voice
from oz_jupyter.features.think_aloud.events import DeviceReported, DeviceState, PieceRecorded, Source
from oz_jupyter.features.think_aloud.messages import RecordPiece
from oz_jupyter.features.think_aloud.state import Recordings, sources_of

LARGEST_RECORDING = 2_000_000_000
"""The bytes of one step's."""
_AT_ONCE, _A_SECOND = 20_000_000, 500_000
"""Bytes. That is ten times what a browser is asked for, and keeps a stranger from filling the disk at once."""
_LARGEST_TAKE = 200_000_000
_MOST_TAKES = _MOST_REPORTS = 5000

commands = Commands()


class RecordingFullError(OzError):
    """A step's recording has reached its limit."""


def is_new(session: SessionState, piece: RecordPiece, now: datetime) -> bool:
    """Return whether a piece is still to be stored, or refuse it. It may come long after its step has ended."""
    own = Recordings.of(session)
    step, take = own.steps.get(piece.page), own.takes.get(piece.take)
    if step is None or piece.source not in step.sources:
        raise OzError(UNAVAILABLE)
    if take and piece.piece < take.pieces:
        return False
    follows = take and (take.source, take.entry, take.pieces, take.closed) == (
        piece.source,
        piece.page,
        piece.piece,
        False,
    )
    if not (follows if take else piece.piece == 0 and container_of(piece.content)):
        raise OzError(UNAVAILABLE)
    ends = (block.ended_at for block in progress_of(session).blocks if block.entry == piece.page)
    seconds = ((next(ends, session.ended_at) or now) - step.since).total_seconds()
    room = min(_AT_ONCE + _A_SECOND * seconds, LARGEST_RECORDING) - step.size
    if len(piece.content) > room or (take.size > _LARGEST_TAKE if take else len(own.takes) >= _MOST_TAKES):
        raise RecordingFullError(UNAVAILABLE)
    return True


def recorded(
    session: SessionState, piece: RecordPiece, sha256: str, arrived_at: datetime, now: datetime
) -> list[PendingEvent]:
    """Return the event for a piece that has been stored."""
    if not is_new(session, piece, now):
        return []
    body = PieceRecorded(
        source=piece.source,
        entry=piece.page,
        take=piece.take,
        sha256=sha256,
        container=None if piece.piece else container_of(piece.content),
        size=len(piece.content),
        until_s=piece.until_s,
        age_s=round(piece.age_s + (now - arrived_at).total_seconds(), 3),
        last=piece.last,
    )
    return [PendingEvent(body, actor="participant")]


def reported(session: SessionState, source: Source, state: DeviceState) -> list[PendingEvent]:
    """Return the event for a device's state, if that is news."""
    own = Recordings.of(session)
    same = (before := own.last_report(source)) and before.state == state
    news = not same and len(own.reports) < _MOST_REPORTS and session.status != "withdrawn"
    return [PendingEvent(DeviceReported(source=source, state=state), actor="participant")] if news else []


class ReportDevice(SessionCommand):
    """Reports whether the microphone or the screen is working."""

    roles, after_end, automatic = ("participant",), "ignore", True
    type: Literal["device"] = "device"
    source: Source
    state: DeviceState


@commands.on(ReportDevice)
def _report(state: State, session: SessionState, seat: Seat, command: ReportDevice) -> list[PendingEvent]:
    needed = command.source in sources_of(session.settings) or (
        command.source == "audio" and has_voice(session.settings)
    )
    return reported(session, command.source, command.state) if needed and session.phase.admitted else []
