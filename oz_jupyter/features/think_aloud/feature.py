"""How think-aloud recording joins the core."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Self

from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature, Fields, SessionViewPart
from oz_jupyter.core.record import Record
from oz_jupyter.core.report import SetupTopic
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.speech.report import copies_at
from oz_jupyter.features.speech.settings import has_voice, speech_of
from oz_jupyter.features.think_aloud import events
from oz_jupyter.features.think_aloud.commands import commands
from oz_jupyter.features.think_aloud.events import DeviceState, Source
from oz_jupyter.features.think_aloud.frames import RECORDINGS, TRANSCRIPT
from oz_jupyter.features.think_aloud.messages import RecordPiece, TranscribeTakes
from oz_jupyter.features.think_aloud.state import Recordings, folds, sources_of

_RECORDED = {
    "audio": "All that the participant's microphone picks up during each task, which may include other people.",
    "screen": "A video of the screen, window or tab that the participant chooses to share, during each task.",
}


class DeviceView(Record):
    """How one of the participant's devices is doing."""

    source: Source
    state: DeviceState | None
    records: bool
    until: datetime | None
    """How far its recording of this step has arrived, or when it should have begun if that is later."""


class DevicesSessionView(SessionViewPart):
    devices: list[DeviceView]

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        settings, entry = session.settings, session.phase.entry
        if session.status != "open" or not session.phase.chatting:
            return cls(devices=[])
        own, recorded, views = Recordings.of(session), sources_of(settings), []
        spoken: tuple[Source, ...] = ("audio",) if has_voice(settings) else ()
        began = block.started_at if (block := progress_of(session).block) else None
        for source in dict.fromkeys((*spoken, *recorded)):
            said = own.last_report(source)
            ends = [take.ended_at for take in own.takes.values() if (take.source, take.entry) == (source, entry)]
            records = source in recorded and session.phase.working
            until = max(filter(None, (*ends, began, said and said.time)), default=None)
            views.append(DeviceView(source=source, state=said.state if said else None, records=records, until=until))
        return cls(devices=views)


class ThinkAloudFeature(Feature):
    events = events
    folds = folds
    commands = commands
    requests = (RecordPiece, TranscribeTakes)
    tables = (RECORDINGS, TRANSCRIPT)
    session_view = DevicesSessionView
    service = "oz_jupyter.features.think_aloud.service:ThinkAloudService"

    def profile_fields(self, session: SessionState) -> Fields:
        sources = sources_of(session.settings) if session.phase.chatting else ()
        return {"devices": sources, "step": session.phase.entry} if sources else {}

    def leftovers(self, state: State, session: SessionState) -> CopiesListed | None:
        return copies_at(sorted(Recordings.of(session).hosts))

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        sources = dict.fromkeys(source for settings in used for source in sources_of(settings))
        if topic == "delivery" and sources:
            named = " and ".join("microphone" if source == "audio" else source for source in sources)
            yield f"Participants' {named} {'were' if len(sources) > 1 else 'was'} recorded during each task."
        elif topic == "activity" and sources:
            yield from (_RECORDED[source] for source in sources)
            yield (
                "A notice and the browser ask before that recording, and a sign shows while it runs. The participant "
                "can go on without it. Their browser holds each piece until the server has it."
            )
        elif topic == "sent":
            hosts = (speech_of(settings).transcriber.host for settings in used if "audio" in sources)
            for host in filter(None, hosts):
                yield f"To be transcribed, the recording of the microphone goes to the speech server at {host}."
