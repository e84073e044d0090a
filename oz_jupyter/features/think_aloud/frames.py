"""The `recordings()` and `transcript()` frames."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord, between
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.procedure.placement import Placement, keys, place_at
from oz_jupyter.features.procedure.state import TurnPlacement, progress_of
from oz_jupyter.features.think_aloud.events import Source
from oz_jupyter.features.think_aloud.state import RecordedStep, Recordings, SaidAloud, Take

_SHORTEST_GAP = timedelta(seconds=1)


class RecordingRow(NamedTuple):
    """A row of `recordings()`."""

    place: Placement
    source: Source
    started_at: datetime
    ended_at: datetime
    take: Take | None = None
    reason: str | None = None


class TranscriptRow(NamedTuple):
    """A row of `transcript()`."""

    place: Placement
    number: int
    said: SaidAloud
    block_began: datetime | None
    turn: int | None


def place_of(session: SessionState, take: Take) -> Placement:
    """Return where a session was while a take was recorded."""
    return place_at(session, Recordings.of(session).steps[take.entry].seq)


def _span(session: SessionState, entry: int) -> tuple[datetime | None, datetime | None]:
    """A session with no steps runs from the first sign of the participant."""
    for block in progress_of(session).blocks:
        if block.entry == entry:
            return block.started_at, block.ended_at
    own = Recordings.of(session)
    signs = [*(turn.asked_at for turn in session.turns.values()), *(report.time for report in own.reports[:1])]
    first = min(filter(None, signs), default=None)
    return first and max(first, own.steps[entry].since), session.ended_at


def _recordings(record: SessionRecord) -> Iterator[RecordingRow]:
    own = Recordings.of(session := record.session)
    for entry, step in own.steps.items():
        place, (start, end) = place_at(session, step.seq), _span(session, entry)
        for source in sorted(step.sources):
            takes, covered = (
                (take for take in own.takes.values() if (take.entry, take.source) == (entry, source)),
                start,
            )
            for take in sorted(takes, key=lambda take: take.began_at):
                yield from _gaps(own, step, place, source, covered, take.began_at)
                yield RecordingRow(place, source, take.began_at, take.ended_at, take)
                covered = covered and max(covered, take.ended_at)
            yield from _gaps(own, step, place, source, covered, end)


def _gaps(
    own: Recordings, step: RecordedStep, place: Placement, source: Source, start: datetime | None, end: datetime | None
) -> Iterator[RecordingRow]:
    """Yield a gap in parts. A pause explains only its own time, and the moment that a browser takes to follow it."""
    if not (start and end):
        return
    parts: list[tuple[datetime, datetime, str]] = []
    for paused, resumed in step.pauses:
        first, last = max(paused, start), min(resumed or end, end)
        if first < last:
            first = start if first - start < _SHORTEST_GAP else first
            last = end if end - last < _SHORTEST_GAP else last
            parts += [(start, first, _reason(own, source, start, first)), (first, last, "paused")]
            start = last
    for first, last, reason in (*parts, (start, end, _reason(own, source, start, end))):
        if last - first >= _SHORTEST_GAP:
            yield RecordingRow(place, source, first, last, reason=reason)


def _reason(own: Recordings, source: Source, start: datetime, end: datetime) -> str:
    reports = [report for report in own.reports if report.source == source and report.time < end]
    during = [*(report for report in reports if report.time <= start)][-1:]
    during += [report for report in reports if report.time > start]
    return next((report.state for report in during if report.state not in ("on", "paused")), "no data")


def transcript_rows(record: SessionRecord) -> list[TranscriptRow]:
    """Return what a session's participant said aloud, in the order in which they said it."""
    session, rows = record.session, []
    for number, said in enumerate(Recordings.of(session).said, 1):
        place = place_of(session, said.take)
        asked = (
            turn for turn in reversed(session.turns.values()) if turn.asked_at and turn.asked_at <= said.started_at
        )
        turn = next((turn.number for turn in asked if TurnPlacement.of(turn).block == place.block), None)
        rows.append(TranscriptRow(place, number, said, _span(session, said.take.entry)[0], turn))
    return sorted(rows, key=lambda row: row.said.started_at)


RECORDINGS = FrameTable[RecordingRow](
    "recordings",
    "a take of the microphone or the screen, or a gap of a second or more in which there should have been one",
    (
        *keys(),
        Column("source", "text", "`audio` or `screen`", lambda r: r.source),
        Column("status", "text", "`recorded` or `gap`", lambda r: "recorded" if r.take else "gap"),
        Column("reason", "text", "[Why](think-aloud.md#gaps) there is a gap", lambda r: r.reason),
        Column("started_at", "time", "When it began", lambda r: r.started_at),
        Column("ended_at", "time", "When it ended", lambda r: r.ended_at),
        Column("seconds", "float", "How long it is", lambda r: between(r.started_at, r.ended_at)),
        Column("take", "text", "The take's name", lambda r: r.take and r.take.name),
        Column("type", "text", "Its media type, such as `video/webm`", lambda r: r.take and r.take.media_type),
        Column("size", "int?", "Its bytes", lambda r: r.take and r.take.size),
        Column(
            "transcribed",
            "bool?",
            "For audio, whether `transcript()` has all of it",
            lambda r: r.take.transcribed == r.take.pieces if r.take and r.source == "audio" else None,
        ),
    ),
    _recordings,
)

TRANSCRIPT = FrameTable[TranscriptRow](
    "transcript",
    "a stretch of what a participant said while thinking aloud",
    (
        *keys(),
        Column("utterance", "int", "Its number in the session, which never changes", lambda r: r.number),
        Column("after_turn", "int?", "The block's last turn that had been asked by then", lambda r: r.turn),
        Column("started_at", "time", "When they began to say it", lambda r: r.said.started_at),
        Column("seconds", "float", "How long they took", lambda r: r.said.utterance.end_s - r.said.utterance.start_s),
        Column(
            "block_s", "float", "Seconds from the block's start", lambda r: between(r.block_began, r.said.started_at)
        ),
        Column("speech", "text", "The words, as the model heard them", lambda r: r.said.utterance.text),
        Column("transcriber", "text", "That model", lambda r: r.said.model),
    ),
    transcript_rows,
)
