"""A session's takes. Only counts are kept of their pieces, so that a long recording takes no more memory."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple, get_args

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.sessions import SessionConfigured
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.procedure.events import Deviated, StepEntered
from oz_jupyter.features.telemetry.settings import RecordSettings
from oz_jupyter.features.think_aloud.events import (
    DeviceReported,
    DeviceState,
    PieceRecorded,
    Source,
    TakeTranscribed,
    Utterance,
)

folds = Folds()


@dataclass(slots=True)
class Take:
    """One run of one recorder."""

    name: str
    source: Source
    entry: int
    container: str
    began_at: datetime
    """On the log's clock. A piece can only be late, so the one that was least so tells it best."""
    pieces: int = 0
    size: int = 0
    seconds: float = 0.0
    closed: bool = False
    transcribed: int = 0
    """How many of its pieces."""

    @property
    def ended_at(self) -> datetime:
        return self.began_at + timedelta(seconds=self.seconds)

    @property
    def media_type(self) -> str:
        return f"{'audio' if self.source == 'audio' else 'video'}/{self.container}"


class SaidAloud(NamedTuple):
    """An utterance, in its take."""

    take: Take
    utterance: Utterance
    model: str

    @property
    def started_at(self) -> datetime:
        return self.take.began_at + timedelta(seconds=self.utterance.start_s)


class DeviceReport(NamedTuple):
    """What a browser said of a device, and when."""

    source: Source
    state: DeviceState
    time: datetime


@dataclass(slots=True)
class RecordedStep:
    """A step that is to be recorded."""

    seq: int
    since: datetime
    sources: set[Source] = field(default_factory=set)
    size: int = 0
    pauses: list[tuple[datetime, datetime | None]] = field(default_factory=list)
    """When each began and ended. The last has no end if the step was not resumed."""


@dataclass(slots=True)
class Recordings(Slice):
    """What a session is to record, and what has come."""

    steps: dict[int, RecordedStep] = field(default_factory=dict)
    """By their entries."""
    takes: dict[str, Take] = field(default_factory=dict)
    reports: list[DeviceReport] = field(default_factory=list)
    said: list[SaidAloud] = field(default_factory=list)
    """An utterance's number is its place here, from 1, so a label stays with it."""
    hosts: set[str] = field(default_factory=set)
    """The servers that have been sent a take."""

    def last_report(self, source: Source) -> DeviceReport | None:
        """Return what a browser last said of a device."""
        return next((report for report in reversed(self.reports) if report.source == source), None)


def sources_of(settings: Settings) -> tuple[Source, ...]:
    """Return what these settings record."""
    return tuple(source for source in get_args(Source) if source in RecordSettings.of(settings).record)


@folds.on(SessionConfigured, StepEntered)
def _asked(session: SessionState, body: SessionConfigured | StepEntered, event: Event) -> None:
    if session.phase.chatting and (sources := sources_of(session.settings)):
        step = Recordings.of(session).steps.setdefault(session.phase.entry, RecordedStep(event.seq, event.time))
        step.sources.update(sources)


@folds.on(Deviated)
def _paused(session: SessionState, body: Deviated, event: Event) -> None:
    if body.action in ("pause", "resume") and (step := Recordings.of(session).steps.get(session.phase.entry)):
        began = step.pauses.pop()[0] if step.pauses and step.pauses[-1][1] is None else event.time
        step.pauses.append((began, event.time if body.action == "resume" else None))


@folds.on(PieceRecorded)
def _recorded(session: SessionState, body: PieceRecorded, event: Event) -> None:
    own, began = Recordings.of(session), event.time - timedelta(seconds=body.age_s)
    if not body.take or body.entry not in own.steps:
        return
    take = own.takes.setdefault(body.take, Take(body.take, body.source, body.entry, body.container or "webm", began))
    take.began_at, take.seconds, take.closed = min(take.began_at, began), max(take.seconds, body.until_s), body.last
    take.pieces, take.size = take.pieces + 1, take.size + body.size
    own.steps[body.entry].size += body.size


@folds.on(DeviceReported)
def _reported(session: SessionState, body: DeviceReported, event: Event) -> None:
    Recordings.of(session).reports.append(DeviceReport(body.source, body.state, event.time))


@folds.on(TakeTranscribed)
def _transcribed(session: SessionState, body: TakeTranscribed, event: Event) -> None:
    own = Recordings.of(session)
    if take := own.takes.get(body.take):
        take.transcribed = body.pieces
        own.said += (SaidAloud(take, utterance, body.model) for utterance in body.utterances)
        own.hosts.update(filter(None, [body.host]))
