"""A session as it stood at any moment: what the participant saw, what went on backstage, and their code."""

from bisect import bisect_right
from datetime import datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

from oz_jupyter.analysis.display import markup
from oz_jupyter.analysis.display.event_labels import EventLabel, label_event
from oz_jupyter.analysis.display.project_moment import ProjectMoment, project_moment
from oz_jupyter.analysis.display.replay_media import ReplayMedia, clips_in, replay_media
from oz_jupyter.core.events.base import Body, Event, known
from oz_jupyter.core.events.sessions import SessionConfigured, SessionErased
from oz_jupyter.core.events.turns import ReplyStreamed
from oz_jupyter.core.folds.fold import fold_stored
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.views.curtain import Chat, curtain
from oz_jupyter.features.notebook.events import CellEdited, Snapshot
from oz_jupyter.features.notebook.mirror import Notebook, replay
from oz_jupyter.features.procedure.events import BlockStarted, StepEntered
from oz_jupyter.features.project.events import FilesEdited
from oz_jupyter.features.project.state import store_of
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.telemetry.events import PageRecorded, PageRecordingCapped
from oz_jupyter.features.think_aloud.events import PieceRecorded, Utterance
from oz_jupyter.features.think_aloud.state import Recordings, sources_of
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.session_files import SessionFiles
from oz_jupyter.log.takes import read_take

_BURST = timedelta(seconds=2)
"""Typing or streaming is one moment for this long."""
_RECORDED_BURST = timedelta(seconds=0.2)
"""The same beside a recording, which the code must keep in step with."""
_MOST_SHOWN = 100
_LONGEST_DETAIL = 2000


class Moment(NamedTuple):
    """One stop of a replay: an event and its label."""

    event: Event
    label: EventLabel


class Replay:
    """One session's moments, each of which can be drawn as HTML."""

    def __init__(self, source: LogReader, session: str) -> None:
        self._source, self._session = source, session
        self._events: list[Event] = []
        self.moments: list[Moment] = []
        self._state, self._folded = FEATURES.new_state(), 0
        self._burst = _BURST
        self._whole, self._whole_count = FEATURES.new_state(), 0
        """The session as it is now, whichever moment is drawn."""
        self.catch_up()

    def catch_up(self) -> None:
        """Add the events that have been logged since the last call."""
        new = list(self._source.events(self._events[-1].seq if self._events else 0, session=self._session))
        if self._events and any(isinstance(event.body, SessionErased) for event in new):
            self._events, self.moments, self._state, self._folded = [], [], FEATURES.new_state(), 0
            self._whole, self._whole_count = FEATURES.new_state(), 0
            new = list(self._source.events(session=self._session))
        began = None
        for event in new:
            self._events.append(event)
            if isinstance(event.body, SessionConfigured):
                self._burst = _RECORDED_BURST if sources_of(event.body.settings) else _BURST
            if event.session is None or (label := label_event(event.body)) is None:
                continue
            last = self.moments[-1].event if self.moments else None
            bursting = (
                isinstance(event.body, CellEdited | FilesEdited | PageRecorded | ReplyStreamed)
                and last
                and last.kind == event.kind
            )
            if bursting and began and event.time - began < self._burst:
                self.moments.pop()
            else:
                began = event.time
            self.moments.append(Moment(event, label))

    def at_event(self, seq: int) -> int:
        """Return the index of the first moment that includes this event."""
        return min(bisect_right(self.moments, seq - 1, key=lambda moment: moment.event.seq), len(self.moments) - 1)

    def at_time(self, time: datetime) -> int:
        """Return the index of the last moment by that time."""
        return max(bisect_right(self.moments, time, key=lambda moment: moment.event.time) - 1, 0)

    def at_turn(self, turn: int) -> int | None:
        """Return the index of a turn's last moment, or None if there is no such turn."""
        return max((at for at, moment in enumerate(self.moments) if moment.event.turn == turn), default=None)

    def html(self, at: int) -> str:
        """Return the chat, the backstage and the code as they stood at one moment."""
        event, label = self.moments[at]
        count = bisect_right(self._events, event.seq, key=lambda event: event.seq)
        panes = {"Front stage": _participant_view(self._chat(count)), "Backstage": self._backstage(at)}
        if any(isinstance(moment.event.body, Snapshot) for moment in self.moments):
            panes["Code"] = _code(self._notebook(count), event.body)
        drawn = "".join(
            f'<div><small>{name}</small><div class="oz-pane" role="region" aria-label="{name}" tabindex="0">'
            f"<div>{body}</div></div></div>"
            for name, body in panes.items()
        )
        return markup.view(
            f'<p><b>{self._stamp(event)}</b> {markup.words(label.what)}</p><div class="oz-panes">{drawn}</div>'
        )

    def project(self, at: int) -> ProjectMoment | None:
        """Return the project as it stood at one moment, if there was one."""
        event = self.moments[at].event
        session = self._session_after(bisect_right(self._events, event.seq, key=lambda event: event.seq))
        return project_moment(session, event, [moment.event.seq for moment in self.moments])

    def page(self, at: int) -> int | None:
        """Return the last event of the web page's recording in a moment's step, or 0. None if the session has none."""
        seq, latest = self.moments[at].event.seq, None
        for event in self._events:
            if isinstance(event.body, PageRecorded) and event.body.rrweb:
                latest = event.seq if event.seq <= seq else latest or 0
            elif isinstance(event.body, StepEntered | PageRecordingCapped) and event.seq <= seq and latest:
                latest = 0
        return latest

    def recording(self, seq: int) -> str:
        """Return the take that an event belongs to, as far as that event and with no piece missing."""
        recorded = [event.body for event in self._events if event.seq <= seq and isinstance(event.body, PageRecorded)]
        pieces = {body.piece: body.rrweb for body in recorded if body.take == recorded[-1].take}
        return "".join(pieces[number] for number in takewhile(pieces.__contains__, range(len(pieces))))

    def media(self) -> ReplayMedia | None:
        """Return what there is to play, if the session has a recording or a spoken message."""
        if not any(isinstance(event.body, PieceRecorded) or clips_in(event.body) for event in self._events):
            return None
        return replay_media(self._now(), [moment.event for moment in self.moments])

    def take(self, name: str) -> tuple[bytes, list[Utterance]]:
        """Return a take with what was said in it, or raise `OzError` if it has been erased."""
        said = [said.utterance for said in Recordings.of(self._now()).said if said.take.name == name]
        return read_take(self._source.folder, self._session, name), said

    def clip(self, sha256: str) -> bytes:
        """Return the audio of a spoken message, or raise `OzError` if it has been erased."""
        return SessionFiles(self._source.folder, self._session).read(sha256)

    def _now(self) -> SessionState:
        for event in self._events[self._whole_count :]:
            fold_stored(self._whole, event)
        self._whole_count = len(self._events)
        return self._whole.sessions[self._session]

    def read(self, version: str) -> bytes | None:
        """Return a version of a file, or None if it has been erased."""
        store = store_of(self._session_after(self._folded or len(self._events)))
        if version not in store:  # The replay has gone back since this was asked for.
            store = store_of(self._session_after(len(self._events)))
        return store.read(version) if version in store else None

    def attachment(self, sha256: str, offset: int, length: int) -> bytes:
        """Return a piece of an attachment, or raise `OzError` if it has been erased."""
        return SessionFiles(self._source.folder, self._session).piece(sha256, offset, length)

    def _chat(self, count: int) -> Chat:
        """Return the chat after `count` events, by the same rule that decided what the participant was sent."""
        return curtain(self._session_after(count), 0, self._events[count - 1].time)

    def _session_after(self, count: int) -> SessionState:
        if count < self._folded:
            self._state, self._folded = FEATURES.new_state(), 0
        for event in self._events[self._folded : count]:
            fold_stored(self._state, event)
        self._folded = count
        return self._state.sessions[self._session]

    def _notebook(self, count: int) -> Notebook | None:
        start = max((at for at in range(count) if isinstance(self._events[at].body, BlockStarted)), default=0)
        return replay(self._events[start:count]).get(self._session)

    def _backstage(self, at: int) -> str:
        entries = [moment for moment in self.moments[: at + 1] if moment.label.backstage]
        cards = [f"<small>{len(entries) - _MOST_SHOWN:,} earlier</small>"] if len(entries) > _MOST_SHOWN else []
        for moment in entries[-_MOST_SHOWN:]:
            what, detail, _ = moment.label
            cut = f"{detail[:_LONGEST_DETAIL]}…" if len(detail) > _LONGEST_DETAIL else detail
            body = (
                f"<small>{self._stamp(moment.event)}</small> <b>{markup.words(what)}</b><div>{markup.words(cut)}</div>"
            )
            cards.append(markup.card(body, "unseen", *["latest"] * (moment is self.moments[at])))
        return "".join(cards)

    def _stamp(self, event: Event) -> str:
        zero = next((time for moment in self.moments if (time := known(moment.event.time))), None)
        return " ".join(filter(None, [_clock(zero, known(event.time)), f"#{event.turn}" if event.turn else ""]))


def _clock(zero: datetime | None, time: datetime | None) -> str:
    if zero is None or time is None:
        return ""
    minutes, seconds = divmod(int((time - zero).total_seconds()), 60)
    return f"{minutes}:{seconds:02}"


def _participant_view(chat: Chat) -> str:
    page = chat.surround and chat.surround.page
    cards = []
    if page:
        questions = "".join(f"<li>{markup.words(item.text)}</li>" for item in page.items)
        title = markup.words(f"{page.title}{' (paused)' if page.paused else ''}")
        cards.append(markup.card(f"<b>{title}</b>{markup.prose(page.text)}<ol>{questions}</ol>"))
    if not page or page.task:
        for message in chat.messages[-_MOST_SHOWN:]:
            typed = message.author == "you"
            body = markup.work(message.plan, message.cards) + markup.said(message.parts, typed=typed)
            cards.append(markup.card(body, *["asked"] * typed))
        if chat.working:
            cards.append(f"<small>{markup.words(chat.steps[-1].text if chat.steps else 'Working…')}</small>")
    return "".join(cards) or "<small>Nothing has been said yet.</small>"


def _code(notebook: Notebook | None, body: Body) -> str:
    if notebook is None:
        return "<small>No notebook has been reported yet.</small>"
    cards = []
    for cell in notebook.cells.values():
        output = f"<small>Output</small>{markup.code(cell.output)}" if cell.output else ""
        cards.append(
            markup.card(markup.code(cell.source) + output, *["latest"] * (cell.id == getattr(body, "cell", None)))
        )
    return "".join(cards)
