"""Labels each event in a few words, for a replay."""

import json
from typing import NamedTuple

from oz_jupyter.core.events.agents import AgentFailed, PermissionDecided, ToolCalled, ToolFinished
from oz_jupyter.core.events.base import Body
from oz_jupyter.core.events.drafts import DraftFailed, DraftFlagged, DraftReady, DraftRejected, DraftStarted
from oz_jupyter.core.events.sessions import SessionConfigured, SessionEnded, SessionReset, SessionStarted, UserLogged
from oz_jupyter.core.events.turns import (
    NoticeShown,
    PartShown,
    ReplyDecided,
    ReplyStreamed,
    ReplyUndone,
    RoundSent,
    TurnAnswered,
    TurnAsked,
    TurnStopped,
)
from oz_jupyter.core.events.work import PermissionShown, WorkShown
from oz_jupyter.core.parts import worded
from oz_jupyter.features.completions.events import SuggestionSent
from oz_jupyter.features.faults.feature import FaultPlanned
from oz_jupyter.features.imports.feature import ActionImported, BlockImported
from oz_jupyter.features.notebook.events import CellEdited, CellFailed, CellFinished, CellsChanged, Snapshot
from oz_jupyter.features.outages.feature import Outage
from oz_jupyter.features.procedure.events import (
    AsideSaid,
    BlockEnded,
    BlockStarted,
    Deviated,
    FormAnswered,
    StepEntered,
)
from oz_jupyter.features.project.events import ChangeSettled, FilesEdited, ProjectOpened, ProjectRan
from oz_jupyter.features.speech.events import ReplyPlayed, SpeechUnsent, TurnTranscribed
from oz_jupyter.features.stages.events import ReviewReady, VerdictGiven
from oz_jupyter.features.team.feature import Remarked
from oz_jupyter.features.telemetry.events import PageRecorded, PageRecordingCapped
from oz_jupyter.features.think_aloud.events import DeviceReported

_SEEN_BY_PARTICIPANT: dict[type[Body], str] = {
    TurnAsked: "The participant sends a message",
    TurnTranscribed: "The message is written down",
    ReplyStreamed: "The reply appears",
    PartShown: "The reply appears",
    NoticeShown: "A step is shown",
    WorkShown: "The plan or a card is shown",
    PermissionShown: "The participant is asked for permission",
    SessionReset: "The chat starts afresh",
    BlockStarted: "The task starts",
    Snapshot: "The notebook is reported",
    CellEdited: "Code is edited",
    CellsChanged: "Cells are added, moved or removed",
    CellFinished: "A cell has run",
    CellFailed: "A cell fails",
    ProjectOpened: "The project opens",
    FilesEdited: "Files are edited",
    PageRecorded: "The web page is used",
}


class EventLabel(NamedTuple):
    """The words for one event in a replay, and whether it was hidden from the participant."""

    what: str
    detail: str = ""
    backstage: bool = True


def label_event(body: Body) -> EventLabel | None:
    """Return the label of an event, or None if a replay does not stop at it."""
    if what := _SEEN_BY_PARTICIPANT.get(type(body)):
        return EventLabel(what, backstage=False)
    if isinstance(body, PageRecordingCapped):
        return EventLabel("The page's recording reaches its limit, and stops until the next task")
    return _of_a_draft(body) or _of_an_action(body) or _of_the_session(body)


def _of_a_draft(body: Body) -> EventLabel | None:
    match body:
        case DraftStarted():
            doing = {"generate": "starts a draft", "review": "starts a review", "check": "starts a check"}[body.role]
            return EventLabel(f"{body.operator or body.backend} {doing}")
        case DraftReady():
            return EventLabel(
                "A review" if isinstance(body, ReviewReady) else "A draft", body.written or worded(body.parts)
            )
        case DraftRejected():
            return EventLabel("The draft is rejected", body.note or "")
        case DraftFailed():
            return EventLabel("The draft fails", body.reason)
        case DraftFlagged():
            return EventLabel("The leak check holds the draft", body.reason)
        case VerdictGiven():
            return EventLabel(f"Verdict: {'approve' if body.passed else 'revise'}", body.notes)
        case FaultPlanned():
            return EventLabel(f"A fault is planned: {body.fault.kind}")
        case ReplyDecided():
            return EventLabel(f"Decided, and held back for now: {body.decision}")
        case RoundSent():
            return EventLabel(f"Sent with tool calls: {body.decision}, by {body.operator or body.source}")
        case TurnAnswered():
            return EventLabel(f"Sent: {body.decision}, by {body.operator or body.source}")
        case ReplyPlayed():
            return EventLabel(f"Speaking the reply: {body.playback}")
        case ReplyUndone():
            return EventLabel("The reply is taken back")
        case TurnStopped():
            return EventLabel("The turn is stopped")
    return None


def _of_an_action(body: Body) -> EventLabel | None:
    match body:
        case ChangeSettled():
            return EventLabel(
                f"The change is {'in conflict' if body.status == 'conflict' else body.status}", backstage=False
            )
        case ProjectRan():
            who = f"The participant presses {body.button.title()}" if body.button else "The operator tries a command"
            return EventLabel(f"{who}: exit code {body.exit_code}", f"{body.command}\n{body.output}".strip())
        case ToolCalled():
            return EventLabel(f"Tool: {body.name}", _shown(body.input))
        case ToolFinished():
            return EventLabel(f"Its result: {body.outcome}", body.output)
        case PermissionDecided():
            return EventLabel(f"{'Allowed' if body.allowed else 'Denied'}: {body.operator or body.cause}")
        case SuggestionSent():
            return EventLabel(f"A completion, by {body.operator or body.source}", body.text)
        case Remarked():
            return EventLabel(f"{body.operator}: {body.tag or 'chat'}", body.text)
        case AgentFailed():
            return EventLabel("The agent fails", body.reason)
        case UserLogged():
            return EventLabel(f"Logged: {body.name}", _shown(body.data))
        case ActionImported():
            return EventLabel(body.action, _shown(body.fields))
    return None


def _of_the_session(body: Body) -> EventLabel | None:
    match body:
        case SessionStarted():
            return EventLabel("The session starts")
        case SessionConfigured():
            return EventLabel(f"Settings: {body.settings.backend.label} at {body.settings.level}")
        case SessionEnded():
            return EventLabel(f"The session is {body.status}")
        case StepEntered():
            return EventLabel(f"Step: {body.step}")
        case FormAnswered():
            return EventLabel(f"Answers to {body.form}", _shown(body.answers))
        case BlockEnded():
            return EventLabel(f"Block {body.block}: {body.outcome}")
        case Deviated():
            return EventLabel(f"Deviation: {body.action}, by {body.operator}", body.reason or "")
        case DeviceReported():
            return EventLabel(f"The {'microphone' if body.source == 'audio' else 'screen'}: {body.state}")
        case SpeechUnsent():
            return EventLabel(
                f"A spoken message was not sent before the end{f' of block {body.block}' * bool(body.block)}"
            )
        case Outage():
            return EventLabel(f"The server was out for {body.seconds:.0f} s")
        case AsideSaid():
            return EventLabel(
                f"{body.operator}, as the researcher" if body.operator else "To the researcher", body.text
            )
        case BlockImported():
            return EventLabel(", ".join(filter(None, [f"Block {body.number}", body.condition, body.task])))
    return None


def _shown(data: object) -> str:
    return json.dumps(data, ensure_ascii=False) if data else ""
