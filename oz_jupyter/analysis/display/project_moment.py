"""What a replay shows of a project at one moment."""

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.drafts import DraftReady
from oz_jupyter.core.events.turns import TurnAnswered
from oz_jupyter.core.parts import ChangePart, FileChange
from oz_jupyter.core.record import Record
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.project.contents import Listing
from oz_jupyter.features.project.merging import count_lines
from oz_jupyter.features.project.settings import preview_of
from oz_jupyter.features.project.state import Project, change_in, latest_project, project_of, store_of


class ProjectMoment(Record):
    """The participant's files, and the change that the moment is about, or else the last one before it."""

    number: int
    files: Listing
    change: ChangePart | None
    caption: str
    static_app: bool


def project_moment(session: SessionState, event: Event, stops: list[int]) -> ProjectMoment | None:
    """Return the project of a session that is folded up to `event`. `stops` has the sequence number of each moment."""
    if (project := latest_project(session)) is None:
        return None
    change = change_in(event.body.parts) if isinstance(event.body, DraftReady | TurnAnswered) else None
    if change:
        caption = "The draft's change, not sent" if isinstance(event.body, DraftReady) else "The reply's change"
    elif project.history:
        last = project.history[-1]
        change = _change_since(session, project, max((seq for seq in stops if seq < last.seq), default=0))
        caption = f"Last change: #{last.turn}, {last.status}" if last.turn else "Last change: by the participant"
    else:
        caption = "Nothing has changed yet"
    static = project is project_of(session) and preview_of(session.settings) is True
    return ProjectMoment(number=project.number, files=project.files, change=change, caption=caption, static_app=static)


def _change_since(session: SessionState, project: Project, seq: int) -> ChangePart | None:
    """All of it, since a moment can be several saves."""
    before, read, files = project.files_at(seq), store_of(session).read_or_none, []
    for path in sorted({*before, *project.files}):
        if (old := before.get(path)) != (new := project.files.get(path)):
            added, removed = count_lines(read(old), read(new))
            files.append(FileChange(path=path, old=old, new=new, added=added, removed=removed))
    return ChangePart(project=project.number, files=tuple(files)) if files else None
