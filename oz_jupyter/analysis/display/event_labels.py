"""Labels each event in a few words, for a replay."""

import json
from typing import NamedTuple

from oz_jupyter.model import events as e
from oz_jupyter.model.events import course as k
from oz_jupyter.model.events import telemetry as t
from oz_jupyter.model.events.later import ActionImported, BlockImported
from oz_jupyter.model.parts import worded

_SEEN_BY_PARTICIPANT: dict[type[e.Body], str] = {
    e.TurnAsked: "The participant sends a message",
    e.ReplyStreamed: "The reply appears",
    e.PartShown: "The reply appears",
    e.NoticeShown: "A step is shown",
    e.SessionReset: "The chat starts afresh",
    k.BlockStarted: "The task starts",
    t.Snapshot: "The notebook is reported",
    t.CellEdited: "Code is edited",
    t.CellsChanged: "Cells are added, moved or removed",
    t.CellFinished: "A cell has run",
    t.CellFailed: "A cell fails",
}


class EventLabel(NamedTuple):
    """The words for one event in a replay, and whether it was hidden from the participant."""

    what: str
    detail: str = ""
    backstage: bool = True


def label_event(body: e.Body) -> EventLabel | None:
    """Return the label of an event, or None if a replay does not stop at it."""
    if what := _SEEN_BY_PARTICIPANT.get(type(body)):
        return EventLabel(what, backstage=False)
    return _of_a_draft(body) or _of_an_action(body) or _of_the_session(body)


def _of_a_draft(body: e.Body) -> EventLabel | None:
    match body:
        case e.DraftStarted():
            doing = {"generate": "starts a draft", "review": "starts a review", "check": "starts a check"}[body.role]
            return EventLabel(f"{body.operator or body.backend} {doing}")
        case e.DraftReady():
            return EventLabel(
                "A review" if isinstance(body, e.ReviewReady) else "A draft", body.written or worded(body.parts)
            )
        case e.DraftRejected():
            return EventLabel("The draft is rejected", body.note or "")
        case e.DraftFailed():
            return EventLabel("The draft fails", body.reason)
        case e.DraftFlagged():
            return EventLabel("The leak check holds the draft", body.reason)
        case e.VerdictGiven():
            return EventLabel(f"Verdict: {'approve' if body.passed else 'revise'}", body.notes)
        case e.FaultPlanned():
            return EventLabel(f"A fault is planned: {body.fault.kind}")
        case e.ReplyDecided():
            return EventLabel(f"Decided, and held back for now: {body.decision}")
        case e.TurnAnswered():
            return EventLabel(f"Sent: {body.decision}, by {body.operator or body.source}")
        case e.ReplyUndone():
            return EventLabel("The reply is taken back")
        case e.TurnStopped():
            return EventLabel("The turn is stopped")
    return None


def _of_an_action(body: e.Body) -> EventLabel | None:
    match body:
        case e.ToolCalled():
            return EventLabel(f"Tool: {body.name}", _shown(body.input))
        case e.ToolFinished():
            return EventLabel(f"Its result: {body.outcome}", body.output)
        case e.PermissionDecided():
            return EventLabel(f"{'Allowed' if body.allowed else 'Denied'}: {body.operator or body.cause}")
        case e.SuggestionSent():
            return EventLabel(f"A completion, by {body.operator or body.source}", body.text)
        case e.Remarked():
            return EventLabel(f"{body.operator}: {body.tag or 'chat'}", body.text)
        case e.AgentFailed():
            return EventLabel("The agent fails", body.reason)
        case e.UserLogged():
            return EventLabel(f"Logged: {body.name}", _shown(body.data))
        case ActionImported():
            return EventLabel(body.action, _shown(body.fields))
    return None


def _of_the_session(body: e.Body) -> EventLabel | None:
    match body:
        case e.SessionStarted():
            return EventLabel("The session starts")
        case e.SessionConfigured():
            return EventLabel(f"Settings: {body.settings.backend.label} at {body.settings.level}")
        case e.SessionEnded():
            return EventLabel(f"The session is {body.status}")
        case k.StepEntered():
            return EventLabel(f"Step: {body.step}")
        case k.FormAnswered():
            return EventLabel(f"Answers to {body.form}", _shown(body.answers))
        case k.BlockEnded():
            return EventLabel(f"Block {body.block}: {body.outcome}")
        case k.Deviated():
            return EventLabel(f"Deviation: {body.action}, by {body.operator}", body.reason or "")
        case k.Outage():
            return EventLabel(f"The server was out for {body.seconds:.0f} s")
        case k.AsideSaid():
            return EventLabel(
                f"{body.operator}, as the researcher" if body.operator else "To the researcher", body.text
            )
        case BlockImported():
            return EventLabel(", ".join(filter(None, [f"Block {body.number}", body.condition, body.task])))
    return None


def _shown(data: object) -> str:
    return json.dumps(data, ensure_ascii=False) if data else ""
