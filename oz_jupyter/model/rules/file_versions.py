"""Which version of each named file a session uses. One that changes under it is a deviation."""

from collections.abc import Mapping

from oz_jupyter.model.design.design import Design
from oz_jupyter.model.events import Fact
from oz_jupyter.model.events.course import Deviated, FilesRead
from oz_jupyter.model.state.session import SessionState


def files_read(session: SessionState | None, design: Design, versions: Mapping[str, str]) -> list[Fact]:
    """Return the events for files that have just been read. `session` is None if it is just starting on `design`."""
    known = design.files | (session.course.files if session else {})
    new = {name: version for name, version in versions.items() if known.get(name) != version}
    facts = [Fact(FilesRead(versions=new))] if new else []
    if session is None:
        return facts
    # A file that only the session's cell names is in no hash, so it may change freely until the session begins.
    begun, step = session.turns or session.course.touched, session.course.step
    return facts + [
        Fact(Deviated(action="changed file", step=step.label if step else "chat", operator="owner", reason=name))
        for name in new
        if name in design.files or (begun and name in known)
    ]
