"""What a turn still owes of its agent's calls, and the folds that keep the participant's clock fair."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from oz_jupyter.core.events.agents import PermissionAsked, ToolCalled, ToolFinished
from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.events.drafts import PartDrafted
from oz_jupyter.core.events.work import WorkShown
from oz_jupyter.core.parts import PlanPart, only
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.activity.vocabulary import standard_name
from oz_jupyter.features.outages.feature import Outage, lost_since
from oz_jupyter.features.procedure.events import Deviated

folds = Folds()


class TurnRedirected(Body):
    """The participant stopped the turn with a message that says what to do instead."""

    kind = "turn.redirected"


@dataclass(slots=True)
class TurnActivity(Slice):
    """What the activity of one turn needs, besides what is shown."""

    kept = ("called_at", "new_plan", "asked_by_hand", "redirected")

    called_at: datetime | None = None
    """When its agent last began or ended a call."""
    new_plan: tuple[int, str] | None = None
    """The attempt and the call with a plan that is neither shown nor drafted yet."""
    asked_by_hand: int | None = None
    """The number of the operator's last request."""
    redirected: bool = False


@dataclass(slots=True)
class LastPause(Slice):
    """When the researcher last paused the session."""

    kept = ("since",)

    since: datetime | None = None


@folds.on(ToolCalled, ToolFinished)
def _called(session: SessionState, body: ToolCalled | ToolFinished, event: Event) -> None:
    if body.attempt is not None:
        activity = TurnActivity.of(turn_of(session, event))
        activity.called_at = event.time
        if isinstance(body, ToolCalled) and not body.application and standard_name(body.name) == "plan":
            activity.new_plan = body.attempt, body.call


@folds.on(WorkShown, PartDrafted)
def _planned(session: SessionState, body: WorkShown | PartDrafted, event: Event) -> None:
    if only(PlanPart, body.parts):
        TurnActivity.of(turn_of(session, event)).new_plan = None


@folds.on(PermissionAsked)
def _asked(session: SessionState, body: PermissionAsked, event: Event) -> None:
    if event.actor == "operator":
        TurnActivity.of(turn_of(session, event)).asked_by_hand = body.request


@folds.on(TurnRedirected)
def _redirected(session: SessionState, body: TurnRedirected, event: Event) -> None:
    TurnActivity.of(turn_of(session, event)).redirected = True


@folds.on(Deviated)
def _paused_or_resumed(session: SessionState, body: Deviated, event: Event) -> None:
    pause = LastPause.of(session)
    if pause.since and not session.phase.paused_at:
        for pending in session.requests.pending.values():
            if pending.card:
                pending.since += event.time - max(pause.since, pending.since)
    pause.since = session.phase.paused_at


@folds.on(Outage)
def _outage(session: SessionState, body: Outage, event: Event) -> None:
    for pending in session.requests.pending.values():
        if pending.card and not session.phase.paused_at:
            pending.since += timedelta(seconds=lost_since(body, pending.since))
