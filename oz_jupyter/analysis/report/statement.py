"""A plain account, for an ethics board, of what a study records and what it sends where."""

from collections.abc import Iterable, Iterator

from oz_jupyter.core.report import counted, distinct
from oz_jupyter.core.rules.destinations import destination
from oz_jupyter.core.settings.backend import IN_TMUX
from oz_jupyter.core.settings.settings import KeyTrait, Settings
from oz_jupyter.core.state.study import State
from oz_jupyter.core.version import VERSION
from oz_jupyter.features.endpoint.frames import RECORDED, TOOLS, WHOLE
from oz_jupyter.features.endpoint.state import PASSED_THROUGH, RequestPieces
from oz_jupyter.features.language.feature import shown_name
from oz_jupyter.features.procedure.design.study import StudyDesign, settings_by_arm, settings_with_tasks
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.speech.settings import has_voice
from oz_jupyter.features.think_aloud.state import sources_of

_SEEN = {
    "chat": "the chat",
    "page": "the chat and the state of the web page",
    "cell": "the chat and the active cell",
    "notebook": "the chat and the whole notebook",
}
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
    used = [*arms.values(), *settings_with_tasks(design, {}), *(session.settings for session in real)]
    everything = list(used)
    everything += [
        FEATURES.settings_type(backend=backend) for session in real for backend in session.control.backends.values()
    ]
    product = any(RequestPieces.of(session).expected for session in real)
    sections: dict[str, Iterable[str]] = {
        "Procedure": FEATURES.describe(design, everything, "steps"),
        "Who writes the replies": [*_writers(design, arms | plain, product=product), *[TOOLS] * product],
        "What is recorded": [*_recorded(design, used), *[RECORDED] * product],
        "Where it is kept": _kept(everything),
        "What is sent elsewhere": _sent(design, everything, product=product),
        "Leaving and withdrawal": _leaving(design),
        "For the researcher to add": [
            "Who can use the computer, how long the data is kept, and the terms of each service named above."
        ],
    }
    lines = [
        "# What this study records and sends",
        "",
        f"Written by oz-jupyter {VERSION} from design {design.version or '(no study file)'} and the settings of "
        f"{counted(len(real), 'session')} so far. A later change of settings can change it.",
    ]
    for title, points in sections.items():
        lines += ["", f"## {title}", "", *(f"- {point}" for point in dict.fromkeys(points))]
    texts = {"Consent text": design.procedure.consent, "Debrief text": design.procedure.debrief}
    for title, text in texts.items():
        lines += ["", f"## {title}", "", *(f"> {line}" for line in text.split("\n"))] if text else []
    return "\n".join(lines) + "\n"


def _writers(design: StudyDesign, arms: dict[str, Settings], *, product: bool) -> Iterator[str]:
    told = set()
    for name, settings in arms.items():
        staged = settings.in_use(KeyTrait.REPLACES_BACKEND)
        writer = _WRITERS["manual" if settings.backend.kind == "human" and not staged else settings.level]
        text = f"{writer}. The team and the program see {_SEEN[settings.context]}"
        text += f", and {WHOLE}." if product else "."
        if settings.in_use(KeyTrait.ROUTES) - staged:
            text += " Rules may change this for some kinds of request."
        text = " ".join([text, *FEATURES.describe(design, [settings], "manipulations")])
        if not (name.startswith("session ") and text in told):
            yield f"In {name}, {text}" if name else text[0].upper() + text[1:]
        told.add(text)
    names = distinct(f'"{shown_name(settings)}"' for settings in arms.values())
    yield f"The participant sees an assistant named {names}. The interface does not say who or what writes its replies."


def _recorded(design: StudyDesign, everything: list[Settings]) -> Iterator[str]:
    yield "The participant's id, their messages, the replies, every draft and tool call behind them, and their times."
    yield "Messages between participant and researcher, and the research team's notes."
    yield from FEATURES.describe(design, everything, "activity", "answers", "other records")
    attaching = any("attachments" in settings.features for settings in everything)
    if any(has_voice(settings) or sources_of(settings) for settings in everything):
        yield "No network address or cookie is recorded, and no camera is used."
    else:
        unless = ", unless it is attached as a file" * attaching
        yield f"No network address, cookie, audio or video is recorded{unless}."


def _kept(everything: list[Settings]) -> Iterator[str]:
    yield "The record is log.sqlite and log.sessions, in the study's folder. The software does not encrypt it."
    agents = [backend for settings in everything for backend in settings.slots.values() if backend.kind in IN_TMUX]
    if agents:
        yield "Coding agents keep transcripts and working files in the software's private folder on the same computer."
    for host in filter(None, (backend.runs_in.host for backend in agents)):
        yield f"An agent runs on {host.rpartition('@')[2]}, and keeps its transcript and working files there."
    yield "The participant's browser keeps unsent text, files, code and answers, so that a reload loses nothing."


def _sent(design: StudyDesign, everything: list[Settings], *, product: bool) -> Iterator[str]:
    sent = list[str]()
    for settings in everything:
        also = " and the task's files" if any(task.materials for task in design.tasks.values()) else ""
        for backend in settings.slots.values():
            if where := destination(backend):
                what = _SEEN[settings.context] + (also if backend.kind in IN_TMUX else "")
                sent.append(f"The content of {what} goes to {where}.")
                sent += (
                    [f"The content of {WHOLE}, goes to {where}."] if product and backend.kind in PASSED_THROUGH else []
                )
        sent += FEATURES.describe(design, [settings], "sent")
    sent += FEATURES.describe(design, everything, "sites visited")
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
    yield from FEATURES.describe(design, [], "leaving")
    yield "The researcher can erase a session on request."
    yield (
        "Erasure removes messages, attachments, recordings, code, answers, notebook copies, notes and agents' "
        "transcripts. The participant's id, their conditions, and the kinds and times of events remain, so that "
        "withdrawals can be counted."
    )
    yield "It does not reach exports, backups, the participant's own files, or what was sent elsewhere."
