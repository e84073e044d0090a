"""How the leak check joins the core."""

from collections.abc import Iterable, Iterator

from oz_jupyter.core.feature import Attendance, Feature, Timer
from oz_jupyter.core.parts import Parts, text_of
from oz_jupyter.core.report import Results, ResultTopic, counted
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.leak_check.leaks import find_leak, relative, safe_start
from oz_jupyter.features.leak_check.settings import LeakSettings
from oz_jupyter.features.leak_check.state import folds
from oz_jupyter.features.leak_check.unattended import unattended_timer


class LeakCheckFeature(Feature):
    settings = LeakSettings
    folds = folds

    def rewrite(self, session: SessionState, text: str) -> str:
        return relative(session, text)

    def objection(self, session: SessionState, parts: Parts, model: str | None) -> str | None:
        return find_leak(session, parts, model)

    def forbids_streaming(self, session: SessionState, turn: TurnState) -> bool:
        check = LeakSettings.of(session.settings).leak_check
        return bool(check and check.patterns)

    def safe_start(self, session: SessionState, turn: TurnState, text: str) -> str:
        return safe_start(session, text, len(text_of(turn.reply.shown)), turn.model)

    def timers(self, session: SessionState, attendance: Attendance) -> Iterable[Timer]:
        check, since = LeakSettings.of(session.settings).leak_check, attendance.alone_since
        if check and since:
            return filter(None, (unattended_timer(session, turn, check, since) for turn in session.waiting))
        return ()

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "incidents" and (stopped := len(of.drafts.dropna(subset="leak"))):
            yield f"The leak check stopped {counted(stopped, 'draft')}."
