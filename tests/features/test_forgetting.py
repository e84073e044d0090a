"""A withdrawal takes from memory all that erasure takes from the log, whichever feature holds it."""

import shutil
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from oz_jupyter.core.commands import Reply
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import SessionEnded
from oz_jupyter.core.folds.fold import fold
from oz_jupyter.core.parts import AttachmentPart
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tools import Tool
from oz_jupyter.features.activity.commands import ShowCard
from oz_jupyter.features.attachments.state import AttachmentStored
from oz_jupyter.features.embedding.events import PageToolsOffered
from oz_jupyter.features.prepared.feature import ChoosePrepared
from oz_jupyter.features.prepared.state import PreparedChange, PreparedChanges, PreparedLoaded
from oz_jupyter.features.project.commands import EditFiles
from oz_jupyter.features.project.contents import FileStore
from oz_jupyter.features.project.events import FilesStored, ProjectOpened
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.format import from_row, to_event, to_row, to_stored
from oz_jupyter.log.reading import LogReader
from tests.core.play import Play

# It has every kind of event of its release.
SAMPLE = max(Path(__file__).parents[1].glob("releases/*/study"))


def released_rows():
    with TemporaryDirectory() as scratch:  # SQLite may leave files beside a log that it reads.
        return [to_row(event) for event in LogReader(shutil.copytree(SAMPLE, Path(scratch, "study"))).stored()]


def newer_rows():
    """A session with states that the sample does not reach."""
    play = Play(project="app", prepared="changes", edits="apply", activity="full")
    stored = [FileStore().to_store(content) for content in (b"start", b"prepared")]
    start, prepared = ({"secret.txt": file.version} for file in stored)
    loaded = PreparedLoaded(changes=[PreparedChange(name="one", script={"reply": "Prepared words"}, files=prepared)])
    opened = ProjectOpened(entry=0, folder="app", files=start)
    play.commit([PendingEvent(body) for body in (FilesStored(files=stored), opened, loaded)])
    play.do(EditFiles, files={"private.txt": {"text": "Their own"}})
    page_tools = PageToolsOffered(tools=[Tool(name="theirs", description="Their page's", parameters={})], refused="Why")
    play.commit([PendingEvent(page_tools)])
    file = AttachmentPart(name="mine.txt", media_type="text/plain", kind="text", size=1, sha256="a" * 64)
    play.commit([PendingEvent(AttachmentStored(upload="first", file=file, objection="Its reason"))])
    play.send("Please")
    play.do(ShowCard, turn=1, kind="command", subject="cat private.txt", output="Their own")
    play.do(ChoosePrepared, name="one")
    play.do(Reply, text="Done", extras=[PreparedChanges.of(play.session).chosen.change])
    return [to_row(to_stored(event)) for event in play.events]


def withdrawn_state(*, erased):
    """The states of both logs once everybody has withdrawn, folded from whole events or from erased ones."""
    return [withdrawn(rows(), erased=erased) for rows in (released_rows, newer_rows)]


def withdrawn(rows, *, erased):
    state = FEATURES.new_state()
    for row in rows:
        fold(state, last := to_event(from_row((*row[:-1], None) if erased and row[2] else row)))
    for name in state.sessions:
        fold(
            state, replace(last, seq=state.position + 1, session=name, turn=None, body=SessionEnded(status="withdrawn"))
        )
    return state


def reachable(root):
    seen, todo = {}, [root]
    while todo:
        if id(value := todo.pop()) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, dict):
            todo += [*value.keys(), *value.values()]
        elif isinstance(value, list | tuple | set | frozenset):
            todo += value
        elif isinstance(value, BaseModel):
            todo += vars(value).values()
        elif is_dataclass(value) and not isinstance(value, type):
            todo += [getattr(value, field.name) for field in fields(value)]
    return list(seen.values())


def texts(state):
    return {value for value in reachable(state) if isinstance(value, str | bytes)}


def test_no_text_is_left_that_the_erased_log_does_not_have():
    forgotten = withdrawn_state(erased=False)
    # An agent's version is logged outside the content, but it takes the erased settings to say whose it is.
    versions = {
        version for state in forgotten for session in state.sessions.values() for version in session.pool.versions
    }
    assert texts(forgotten) - texts(withdrawn_state(erased=True)) <= versions


def test_the_sample_reaches_the_state_of_every_feature():
    reached = {type(value).__name__ for value in reachable(withdrawn_state(erased=False)) if isinstance(value, Slice)}
    owned = {
        kind.__name__ for kind in Slice.__subclasses__() if set(kind.kept) != {field.name for field in fields(kind)}
    }
    assert len(owned) > 10 and owned - reached == set()
