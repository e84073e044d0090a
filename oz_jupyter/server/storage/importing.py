"""Imports another tool's log. Its sessions go straight to their folders, and never through the engine's memory."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from oz_jupyter.analysis.importers.conversation import Conversation, Names
from oz_jupyter.analysis.importers.formats import read_conversations
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import UNKNOWN_TIME, Event
from oz_jupyter.core.events.sessions import kind_of
from oz_jupyter.engine.engine import Engine
from oz_jupyter.features.imports.feature import Options, fingerprint_of
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.format import Filed, to_stored
from oz_jupyter.log.loading import catch_up
from oz_jupyter.log.reading import Head, LogReader
from oz_jupyter.log.session_folder import FINISHED, IMPORTED, SessionFolder, folder_name
from oz_jupyter.server.storage.filing import derive, drop_unfinished_imports, file_session
from oz_jupyter.server.storage.helper_process import in_helper_process

_SMALL_FILE = 10_000
"""Such a file is read in less time than a helper takes to start."""
_AT_ONCE = 50
"""Live sessions get their turn between two commits of an import."""


class WrittenImport(NamedTuple):
    """An import whose folders are written, and which the log has yet to take."""

    rows: list[Filed]
    turns: int
    known: int
    """How many of the file's sessions the study had already."""


class Importer:
    """Runs a study's imports, one at a time."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._one_at_a_time = asyncio.Lock()

    async def run(self, path: Path, form: str, options: Options) -> str:
        """Import a file, and say what it added. The whole file is checked first, and a cut import can be redone."""
        engine, log = self._engine, LogReader(self._engine.folder)
        job = (engine.folder, path, form, options)
        async with self._one_at_a_time:
            try:
                if path.is_file() and path.stat().st_size < _SMALL_FILE:
                    written = await asyncio.to_thread(write_import, *job)
                else:
                    written = await in_helper_process(write_import, *job)
                for at in range(0, len(written.rows), _AT_ONCE):
                    store, rows = await engine.event_store.writer.drained(), written.rows[at : at + _AT_ONCE]
                    if taken := next((row.session for row in rows if row.session in engine.state.sessions), None):
                        raise OzError(f"A session named {taken!r} began during the import, which stopped there.")
                    store.add_imported(rows)
                    catch_up(engine.state, log, commands=True)
                    engine.event_store.publish(None)
                    await asyncio.sleep(0.01)
            except BaseException:
                await asyncio.to_thread(drop_unfinished_imports, log)
                raise
            if written.rows:
                with suppress(OSError):  # It only helps to notice a database that was put back from a backup.
                    SessionFolder(engine.folder, written.rows[0]).path.with_name(FINISHED).touch()
        before = f" {written.known:,} were there already." if written.known else ""
        return f"Imported {len(written.rows):,} sessions with {written.turns:,} turns.{before}"


def write_import(study: Path, path: Path, form: str, options: Options) -> WrittenImport:
    """Read a file, and write a folder for each session of it that is new to the study."""
    catch_up(state := FEATURES.new_state(), log := LogReader(study), commands=False)
    drop_unfinished_imports(log)  # An import that failed while the study's folder was away could not do it.
    conversations = read_conversations(path, form, options, Names(state))
    known = set(map(fingerprint_of, state.sessions.values()))
    new = [conversation for conversation in conversations if conversation.fingerprint not in known]
    if taken := next((conversation.session for conversation in new if conversation.session in state.sessions), None):
        raise OzError(
            f"The study already has another session named {taken!r}, so nothing was imported. "
            'To keep both, give the new ones a prefix, such as prefix="b-".'
        )
    parent = f"{IMPORTED}{uuid4().hex[:8]}"
    try:
        rows = [_write(study, parent, conversation) for conversation in new]
    except OSError as error:
        raise OzError(f"Cannot write in {study}: {error.strerror}. Nothing was imported.") from None
    return WrittenImport(rows, sum(conversation.turns for conversation in new), len(conversations) - len(new))


def _write(study: Path, parent: str, conversation: Conversation) -> Filed:
    name = conversation.session
    events = [
        Event(seq, event.time or UNKNOWN_TIME, name, event.turn, event.actor, kind_of(event.body), None, event.body)
        for seq, event in enumerate(conversation.events, 1)
    ]
    head = Head(1, len(events), Filed(name, f"{parent}/{folder_name(name)}"))
    return file_session(study, head, map(to_stored, events), derive(FEATURES.new_state(), events, head))
