"""What a backend is told of the project: that it has one, and what has happened to it since its last reply."""

from dataclasses import replace

from pydantic import JsonValue

from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.settings.backend import IN_TMUX, Backend
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.project.settings import has_project
from oz_jupyter.features.project.state import SentChange, change_in, shared_project
from oz_jupyter.features.project.tools import file_tools

_LISTED = 50
ABOUT_PROJECT = "a copy of the project that this person is working on."
_WHERE = {
    True: f"Your working directory is {ABOUT_PROJECT}",
    False: f"The file tools work on {ABOUT_PROJECT}",
}
_EDITS = {
    "propose": "To change it, edit its files. They get your changes with your answer, to accept or decline.",
    "apply": "To change it, edit its files. They get your changes with your answer.",
    "off": "You may read it, but no change that you make reaches them.",
}
_NEWS = (
    "Do not repeat whole files in your answer. Before each message the copy is set to the project as they have it, so "
    "the changes of a rejected or stopped answer are gone. In the background, `project` lists the files that they have "
    "`edited` since your last answer, and those of your changes that are `not_in_project`. Read such a file again."
)


def with_project(settings: Settings, backend: Backend, brief: Brief) -> Brief:
    """Return an agent's brief with the project's instructions, and with file tools if it has none of its own."""
    if not has_project(settings):
        return brief
    own_tools, taken = backend.kind in IN_TMUX, {tool.name for tool in brief.tools}
    tools = () if own_tools else tuple(tool for tool in file_tools(settings) if tool.name not in taken)
    instruction = f"{_WHERE[own_tools]} {_EDITS[settings.edits]} {_NEWS}"
    return replace(brief, instructions=(*brief.instructions, instruction), tools=(*brief.tools, *tools))


def project_news(session: SessionState, turn: TurnState) -> dict[str, JsonValue] | None:
    """Return what has happened to the project since the turn before this one, if anything has."""
    if (project := shared_project(session)) is None:
        return None
    earlier = [other for other in session.turns.values() if other.chat == turn.chat and other.number < turn.number]
    since = earlier[-1].seq if earlier else project.opened
    edited = {path for change in project.history if change.seq > since and not change.turn for path in change.after}
    missing: dict[str, str] = {}
    for other in earlier:
        sent = SentChange.of(other)
        if (change := change_in(other.reply.shown)) and (other is earlier[-1] or sent.settled_in >= earlier[-1].number):
            missing |= {file.path: sent.statuses.get(file.path, "not yet accepted") for file in change.files}
    absent = [(path, status) for path, status in missing.items() if status not in ("applied", "accepted")]
    news: dict[str, JsonValue] = {"edited": [*sorted(edited)[:_LISTED]], "not_in_project": dict(absent[:_LISTED])}
    return {key: value for key, value in news.items() if value} or None
