"""Arms the rules on which the assistant speaks first, from activity that a study need not log."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import partial

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.observed import Observed
from oz_jupyter.core.feature import Timer
from oz_jupyter.core.parts import ContextPart
from oz_jupyter.core.settings.context import within_context
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.features.notebook.events import (
    CellEdited,
    CellFailed,
    CellFinished,
    CellRun,
    CellsChanged,
    CellSelected,
    EditSettled,
)
from oz_jupyter.features.notebook.service.session import SessionNotebook
from oz_jupyter.features.proactive.feature import Cue, ProactiveSettings, cued
from oz_jupyter.features.telemetry.events import Copied, Pasted, ReplyRated

_ACTIVITY = (CellEdited, CellsChanged, CellSelected, CellRun, Copied, Pasted, EditSettled, ReplyRated)


class ProactiveService(Service):
    """Gives each session its cues."""

    def attach(self, context: SessionContext) -> SessionService:
        return Cues(context)


class Cues(SessionService):
    """Keeps the time at which each of one session's rules is due."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self._armed: dict[Cue, Timer] = {}
        self._fired_at: dict[Cue, datetime] = {}
        self._firing: tuple[Cue, int] | None = None
        """The rule whose turn is being logged, and that turn. If the write fails, the rule is still armed."""
        self._rules: tuple[Cue, ...] = ()
        self._waiting = False

    def notice(self) -> None:
        """Waiting for a reply is not idling, and nor is the start of reading it."""
        session = self._context.session
        if self._firing and (turn := session.turns.get(self._firing[1])) and turn.prompt is None:
            self._armed.pop(self._firing[0], None)
            self._fired_at[self._firing[0]], self._firing = self._context.event_store.now(), None
        rules = ProactiveSettings.of(session.settings).speak_first
        waiting = any(turn.prompt is not None for turn in session.open_turns.values()) or not session.phase.working
        if (rules, waiting) != (self._rules, self._waiting):
            self._rules, self._waiting = rules, waiting
            self._note_activity()

    def attend(self, *, arrived: bool) -> None:
        if arrived:
            self._note_activity()

    def timers(self) -> Iterable[Timer]:
        return self._armed.values()

    def observe(self, items: Sequence[Observed]) -> None:
        """Take in what the participant's browser has reported."""
        for item in items:
            if isinstance(item, _ACTIVITY):
                self._note_activity()
            elif isinstance(item, CellFinished):
                self._arm("error", None, on=False)
            elif isinstance(item, CellFailed) and not item.cancelled:
                self._arm("error", item.cell, on=True)
        if self._rules:
            self._context.reschedule()

    def note_use(self) -> None:
        """Count a key or a click in the web page that holds the assistant."""
        self._note_activity()
        if self._rules:
            self._context.reschedule()

    def _note_activity(self) -> None:
        """Each stretch of idling cues once."""
        self._arm("idle", None, on=self._context.present > 0)

    def _arm(self, kind: str, cell: str | None, *, on: bool) -> None:
        self._armed = {cue: timer for cue, timer in self._armed.items() if cue.on != kind}
        for cue in self._rules:
            if on and cue.on == kind:
                due = self._context.event_store.now() + timedelta(seconds=cue.delay_s)
                self._armed[cue] = Timer(due, partial(self._fire, cue, cell))

    def _fire(self, cue: Cue, cell: str | None) -> list[PendingEvent]:
        context, session, last = self._context, self._context.session, self._fired_at.get(cue)
        rested = last is None or (context.event_store.now() - last).total_seconds() >= cue.gap_s
        notebook = context.service(SessionNotebook).live.notebook
        whole = ContextPart(cells=tuple(notebook.cells.values()), active=cell or notebook.active)
        shared = within_context(whole, session.settings.context) if notebook.cells else None
        events = cued(session, cue, shared) if context.present and rested else []
        self._firing = (cue, session.last_turn + 1) if events else None
        if not events:
            del self._armed[cue]
        return events
