"""A plain account, for an ethics board, of what a study records and what it sends where."""

from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from oz_jupyter.core.rules.destinations import destination
from oz_jupyter.core.settings.backend import IN_TMUX
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.study import State
from oz_jupyter.core.version import VERSION
from oz_jupyter.features.custom_ui.settings import UiSettings
from oz_jupyter.features.examples.settings import ExampleSettings
from oz_jupyter.features.faults.settings import FaultSettings
from oz_jupyter.features.procedure.design.procedure import steps_of
from oz_jupyter.features.procedure.design.study import StudyDesign, settings_by_arm
from oz_jupyter.features.promotion.settings import PromotionSettings
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.routing.settings import RoutingSettings
from oz_jupyter.features.stages.settings import stages_of
from oz_jupyter.features.telemetry.settings import RecordSettings
from oz_jupyter.features.tools.settings import ToolSettings

_RECORDED = {
    "edits": "each change to the code, as it is typed",
    "runs": "each run of a cell, and its output",
    "errors": "the errors that runs end in",
    "clipboard": "text that is copied or pasted in the notebook or the chat",
    "focus": "which part of the window has the focus, and when the window is left",
    "idle": "when the participant is idle",
    "display": "when each reply was on the screen",
    "snapshots": "copies of the whole notebook",
}
_SEEN = {"chat": "the chat", "cell": "the chat and the active cell", "notebook": "the chat and the whole notebook"}
_WRITERS = {
    "manual": "a member of the research team writes every reply",
    "shadow": "a member of the research team writes every reply, while a program drafts one that is never shown",
    "review": "a program drafts each reply, and a member of the research team approves, edits or replaces it",
    "veto": "a program drafts each reply, which is sent unless a member of the research team steps in",
    "auto": "a program writes the replies, and a member of the research team can take over",
}


class Markdown(str):
    """Text that a notebook shows formatted."""

    def _repr_markdown_(self) -> str:
        return str(self)


def statement(design: StudyDesign, state: State) -> str:
    """Return the statement for a design, and for the sessions so far, whose cells may have set more."""
    arms = settings_by_arm(design, {})
    real = [
        session
        for session in state.sessions.values()
        if session.purpose in ("study", "pilot") and session.status != "withdrawn"
    ]
    plain = {
        f"session {session.id}": session.settings
        for session in real
        if not design.conditions and session.control.declared
    }
    everything = [*arms.values(), *(session.settings for session in real)]
    everything += [
        FEATURES.settings_type(backend=backend) for session in real for backend in session.control.backends.values()
    ]
    sections = {
        "Procedure": _procedure(design),
        "Who writes the replies": _writers(arms | plain),
        "What is recorded": _recorded(design, [*arms.values(), *(session.settings for session in real)]),
        "Where it is kept": _kept(everything),
        "What is sent elsewhere": _sent(design, everything),
        "Leaving and withdrawal": _leaving(design),
        "For the researcher to add": iter(
            ["Who can use the computer, how long the data is kept, and the terms of each service named above."]
        ),
    }
    lines = [
        "# What this study records and sends",
        "",
        f"Written by oz-jupyter {VERSION} from design {design.version or '(no study file)'} and the settings of "
        f"{len(real)} sessions so far. A later change of settings can change it.",
    ]
    for title, points in sections.items():
        lines += ["", f"## {title}", "", *(f"- {point}" for point in dict.fromkeys(points))]
    texts = {"Consent text": design.procedure.consent, "Debrief text": design.procedure.debrief}
    for title, text in texts.items():
        lines += ["", f"## {title}", "", *(f"> {line}" for line in text.split("\n"))] if text else []
    return "\n".join(lines) + "\n"


def _procedure(design: StudyDesign) -> Iterator[str]:
    procedure = design.procedure
    yield f"The steps are: {_listed(step.label for step in steps_of(procedure)[:-1]) or 'one chat'}."
    if procedure.consent:
        yield "Before consent, only the time of arrival is logged; through the open link, not even that."
    else:
        yield "**The software asks for no consent.** Recording begins at once, so consent must be taken beforehand."
    if not procedure.debrief:
        yield "**The software shows no debrief.** If participants are misled, they must be told in another way."


def _writers(arms: dict[str, Settings]) -> Iterator[str]:
    told = set()
    for name, settings in arms.items():
        human = settings.backend.kind == "human" and not stages_of(settings)
        writer = _WRITERS["manual" if human else settings.level]
        text = f"{writer}. The team and the program see {_SEEN[settings.context]}."
        if RoutingSettings.of(settings).rules or PromotionSettings.of(settings).promote:
            text += " Rules may change this for some kinds of request."
        if FaultSettings.of(settings).faults:
            text += (
                f" Faults are planted on purpose: {_listed(fault.kind for fault in FaultSettings.of(settings).faults)}."
            )
        if not (name.startswith("session ") and text in told):
            yield f"In {name}, {text}" if name else text[0].upper() + text[1:]
        told.add(text)
    names = _listed(f'"{settings.name}"' for settings in arms.values())
    yield f"The participant sees an assistant named {names}. The interface does not say who or what writes its replies."


def _recorded(design: StudyDesign, everything: list[Settings]) -> Iterator[str]:
    yield "The participant's id, their messages, the replies, every draft and tool call behind them, and their times."
    yield "Messages between participant and researcher, and the research team's notes."
    kinds = [
        words
        for kind, words in _RECORDED.items()
        if any(kind in RecordSettings.of(settings).record for settings in everything)
    ]
    if kinds:
        yield f"While they work in a notebook or the editor: {'; '.join(kinds)}."
    if any(task.notebook for task in design.tasks.values()):
        yield "The code that is handed in for each task, and the result of any tests on it."
    if forms := _listed(form.name for form in design.forms.values() if form.items):
        yield f"Answers to these forms: {forms}."
    if key := design.procedure.recruiter_id:
        yield f"The id that the recruiter gives them ({key}), once they have agreed."
    if any(UiSettings.of(settings).ui for settings in everything):
        yield "Whatever the study's own interface logs."
    yield "No network address, cookie, audio or video is recorded."


def _kept(everything: list[Settings]) -> Iterator[str]:
    yield "The record is log.sqlite and log.sessions, in the study's folder. The software does not encrypt it."
    agents = [backend for settings in everything for backend in settings.slots.values() if backend.kind in IN_TMUX]
    if agents:
        yield "Coding agents keep transcripts and working files in the software's private folder on the same computer."
    for host in filter(None, (backend.runs_in.host for backend in agents)):
        yield f"An agent runs on {host.rpartition('@')[2]}, and keeps its transcript and working files there."
    yield "The participant's browser keeps unsent text, code and answers, so that a reload loses nothing."


def _sent(design: StudyDesign, everything: list[Settings]) -> Iterator[str]:
    procedure, sent = design.procedure, list[str]()
    for settings in everything:
        also = " and the task's files" if any(task.materials for task in design.tasks.values()) else ""
        for backend in settings.slots.values():
            if where := destination(backend):
                what = _SEEN[settings.context] + (also if backend.kind in IN_TMUX else "")
                sent.append(f"The content of {what} goes to {where}.")
        if tools := ToolSettings.of(settings).tools:
            sent.append(f"The functions in {tools} get what a backend passes them, and may send it on.")
        if ui := UiSettings.of(settings).ui:
            sent.append(f"The study's own interface, {ui}, can reach other sites from the browser.")
        if ExampleSettings.of(settings).examples == "study":
            sent.append("One participant's messages may be given to the model as examples in another's session.")
    for address in filter(None, [*(form.url for form in design.forms.values()), procedure.redirect]):
        with_id = ", with their id in the address" if "{" in address.replace("{code}", "") else ""
        sent.append(f"The participant is sent to {urlsplit(address).hostname}{with_id}.")
    yield from sent or ["Nothing is sent to a model provider or any other service."]
    if any(backend.rehearsal for settings in everything for backend in settings.slots.values()):
        yield (
            "**A scripted stand-in takes the place of a model.** With a real model, what participants write may go to "
            "its provider. Set the study's real backend, and write this statement again."
        )
    yield (
        "Traffic to a participant's device on the local network is encrypted (TLS), unless the researcher shares an "
        "http:// address. The certificate is self-signed, so a browser warns once. If an HTTPS tunnel or proxy is "
        "used, its provider can read the traffic."
    )


def _leaving(design: StudyDesign) -> Iterator[str]:
    procedure = design.procedure
    if steps_of(procedure):
        then = ", and are then shown the debrief" if procedure.debrief else ""
        yield f"Participants can leave at any step{then}. Their link lets them erase their data, also afterwards."
    if procedure.reconsent:
        yield "After the debrief they are asked again. If they say no, their data is erased."
    yield "The researcher can erase a session on request."
    yield (
        "Erasure removes messages, code, answers, notebook copies, notes and agents' transcripts. The participant's "
        "id, their conditions, and the kinds and times of events remain, so that withdrawals can be counted."
    )
    yield "It does not reach exports, backups, the participant's own files, or what was sent elsewhere."


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))
