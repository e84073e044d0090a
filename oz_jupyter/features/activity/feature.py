"""How the activity joins the core."""

from collections.abc import Iterable, Sequence

from oz_jupyter.core.commands import Approve, Reply, Send, SessionCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.turns import TurnStopped
from oz_jupyter.core.feature import Attendance, Feature, Fields, Timer
from oz_jupyter.core.feature_list import first
from oz_jupyter.core.prompt import Brief, Prompt
from oz_jupyter.core.report import Results, ResultTopic, SetupTopic
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import AgentSlot, Settings
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.activity import state as activity_state
from oz_jupyter.features.activity.briefing import with_earlier_work, with_plan_tool
from oz_jupyter.features.activity.cards import close_abandoned, show_calls, slow_call_timer
from oz_jupyter.features.activity.commands import check_reply, commands
from oz_jupyter.features.activity.frames import COLUMNS, PERMISSIONS
from oz_jupyter.features.activity.report import describe, report
from oz_jupyter.features.activity.requests import pass_on, request_timers
from oz_jupyter.features.activity.settings import ActivitySettings, shows_cards
from oz_jupyter.features.activity.state import TurnActivity, TurnRedirected
from oz_jupyter.features.activity.view import ActivityToolkit, ActivityTurnView


class ActivityFeature(Feature):
    settings = ActivitySettings
    events = activity_state
    folds = activity_state.folds
    commands = commands
    turn_view = ActivityTurnView
    toolkit = ActivityToolkit
    turn_columns = (COLUMNS,)
    tables = (PERMISSIONS,)
    service = "oz_jupyter.features.activity.service:ActivityService"

    def before_command(self, session: SessionState, seat: Seat, command: SessionCommand) -> list[PendingEvent]:
        if isinstance(command, Reply | Approve):
            check_reply(session, command)
        if not (isinstance(command, Send) and command.redirect):
            return []
        turns = [turn.number for turn in session.open_turns.values() if turn.visible]
        return [PendingEvent(body, turn, "participant") for turn in turns for body in (TurnRedirected(), TurnStopped())]

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        return with_plan_tool(brief) if shows_cards(session.settings) else brief

    def amend_prompt(self, session: SessionState, work: Work, prompt: Prompt) -> Prompt:
        before = session.turns.get(work.turn.number - 1)
        told = shows_cards(session.settings) or (before is not None and TurnActivity.of(before).redirected)
        return with_earlier_work(session, work, prompt) if told and work.attempt.role == "generate" else prompt

    def next_step(self, state: State, session: SessionState) -> list[PendingEvent]:
        return (
            first(show_calls(session, work) for work in session.pool.works.values() if work.attempt.tools)
            or pass_on(session)
            or first(close_abandoned(turn) for turn in session.waiting)
            or []
        )

    def timers(self, session: SessionState, attendance: Attendance) -> Iterable[Timer]:
        slow = (slow_call_timer(session, work) for work in session.pool.works.values())
        return [*filter(None, slow), *request_timers(session)]

    def profile_fields(self, session: SessionState) -> Fields:
        return {"redirects": shows_cards(session.settings)}

    def report(self, topic: ResultTopic, of: Results) -> Iterable[str]:
        return report(topic, of)

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterable[str]:
        return describe(topic, used)
