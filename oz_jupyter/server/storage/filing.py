"""Files sessions' events, and works out what is kept beside them. Every call blocks."""

import logging
import shutil
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from oz_jupyter.analysis.frames.row_cache import lines_of, write_rows
from oz_jupyter.analysis.frames.tables import DERIVED
from oz_jupyter.core.columns import SessionRecord
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Event, Unrecognised
from oz_jupyter.core.state.study import State
from oz_jupyter.core.views.outlining import make_outline
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.files.paths import SESSIONS_FOLDER
from oz_jupyter.log.edition import EDITION
from oz_jupyter.log.format import FORMAT, Filed, StoredEvent, too_new
from oz_jupyter.log.gc_pause import gc_paused
from oz_jupyter.log.loading import fold_alone, study_alone
from oz_jupyter.log.reading import OWN, Head, LogReader, existing_log
from oz_jupyter.log.session_folder import IN_IMPORTS, ROWS, SessionFolder
from oz_jupyter.log.store import Store, TakenError, WriteError, filing_lock
from oz_jupyter.progress import counted, progress

UPDATING = ".updating"
"""A file that tells other processes to wait on, since the holder of the study's lock has long work to do first."""
_LARGE_INBOX = 4_000_000
_CLOSING_S = 20.0
"""How long a study that is closing spends on derived rows. The rest are made when it next runs."""
_log = logging.getLogger(__name__)


class Derived(NamedTuple):
    """What is worked out from one session's events."""

    frames: Mapping[str, bytes] = {}
    outline: str | None = None


@gc_paused()
def derive(study: State, events: list[Event], head: Head) -> Derived:
    """Return a session's rows of every frame, and its outline. Raises `OzError` if its events do not add up."""
    if head.filed.session == OWN:
        return Derived()
    alone = FEATURES.new_state()
    fold_alone(study, alone, (event for event in events if event.kind not in FEATURES.unfolded), head.last)
    session = alone.sessions[head.filed.session]
    record = SessionRecord(session, lambda kinds: [event for event in events if type(event.body) in kinds])
    try:
        frames = {table.name: lines_of(table, table.rows(record), head) for table in DERIVED if table.rows}
        outline = make_outline(alone, session)
    except Exception:  # Our own fault, which must cost only speed. Whoever asks for that frame gets the error.
        _log.exception("Could not work out the rows of session %s", session.id)
        return Derived()
    return Derived(frames, outline.model_dump_json() if outline else None)


def file_session(study: Path, head: Head, events: Iterable[StoredEvent], derived: Derived | None) -> Filed:
    """Add events to a session's folder, and return the row that counts them once it is committed."""
    filed = SessionFolder(study, head.filed).append(events)
    filed = filed._replace(edition=EDITION, derived=derived is not None, outline=derived and derived.outline)
    if derived:
        write_rows(SessionFolder(study, filed), derived.frames)
    return filed


def file_sessions(study: Path, heads: Iterable[Head], to_derive: Collection[str], seconds: float) -> list[Filed]:
    """File sessions as far as their heads, and for `seconds` derive some too. One that fails stays in the inbox."""
    log, rows, deadline = LogReader(study), [], time.monotonic() + seconds
    designs = study_alone(log)
    for head in heads:
        try:
            wanted = head.filed.session in to_derive and time.monotonic() < deadline
            derived = derive(designs, _events(log, head), head) if wanted else None
            if derived or not head.settled:
                rows.append(file_session(study, head, _unfiled(log, head), derived))
        except (OzError, OSError) as error:
            _log.warning("Could not file session %s. %s", head.filed.session, error)
    return rows


def file_beside_engine(study: Path, heads: list[Head], to_derive: Collection[str], seconds: float) -> list[Filed]:
    """Do the same in a helper process, which may outlive an engine that is killed."""
    existing_log(study)  # The lock would make the folder again, if it was moved while this process started.
    with filing_lock(study):
        return file_sessions(study, heads, to_derive, seconds)


def open_store(folder: Path) -> Store:
    """Open a study's log for its engine, in the present format and with a small inbox."""
    store = Store(folder)
    try:
        log = LogReader(folder)
        drop_unfinished_imports(log)
        if _is_behind(log):
            _update(store, log)
        store.shrink()
    except BaseException:
        store.close()
        raise
    finally:
        (folder / UPDATING).unlink(missing_ok=True)  # An update that was killed leaves it.
    return store


def owed_filing(log: LogReader) -> dict[str, Head]:
    """Return the sessions that have events in the inbox, or no derived rows."""
    return {name: head for name, head in log.heads()[1].items() if not (head.settled and head.filed.derived)}


def close_store(store: Store) -> None:
    """File what is left, and close the log."""
    with closing(store), suppress(OzError):  # It all stays in the inbox, where it is as safe.
        if store.in_place():
            if owed := owed_filing(LogReader(store.folder)):
                store.flush()
                store.mark_filed(file_sessions(store.folder, owed.values(), owed, _CLOSING_S))
            store.shrink()


def prepare(folder: Path) -> None:
    """Do in this process, where its progress shows, the long work that a study's engine would do as it opens."""
    try:
        behind = _is_behind(LogReader(folder))
    except OzError:  # The engine makes the study, or says what is wrong with it.
        return
    if behind:
        with suppress(TakenError), closing(Store(folder)) as store:
            _update(store, LogReader(folder))


def drop_unfinished_imports(log: LogReader) -> None:
    """Delete the folders that an import wrote and the log never took."""
    if folders := set(filter(Path.is_dir, (log.folder / SESSIONS_FOLDER).glob(IN_IMPORTS))):
        for folder in folders - {SessionFolder(log.folder, head.filed).path for head in log.heads()[1].values()}:
            shutil.rmtree(folder)


def _is_behind(log: LogReader) -> bool:
    if log.study is None:
        return False
    return (
        log.format() < FORMAT
        or sum(unfiled.size for unfiled in log.backlog().values()) > _LARGE_INBOX
        or any(_is_outdated(log, head) for head in log.heads()[1].values())
    )


def _is_outdated(log: LogReader, head: Head) -> bool:
    lost = head.filed.derived and not (SessionFolder(log.folder, head.filed).path / ROWS).exists()
    return lost or head.filed.edition not in ("", EDITION)


@progress("Updating the study")
def _update(store: Store, log: LogReader) -> None:
    with suppress(OSError):  # The update says what is wrong with the disk.
        (store.folder / UPDATING).touch()
    try:
        _file_everything(store, log)
        store.shrink()
    finally:
        (store.folder / UPDATING).unlink(missing_ok=True)


def _file_everything(store: Store, log: LogReader) -> None:
    """File the whole inbox, which for a format 1 log is its migration. The inbox keeps all until the last commit."""
    heads = [head for head in log.heads()[1].values() if not head.settled or _is_outdated(log, head)]
    designs = study_alone(log)
    # All is read before anything is written, so that a log with a bad event is left as it is.
    derived = [derive(designs, _events(log, head), head) for head in counted(heads, "reading session")]
    migrating = log.format() < FORMAT  # Otherwise a folder may have attachments, which are nowhere else.
    try:
        # An older Oz must now refuse the log, since its erasure would miss the folders.
        store.upgrade()
        store.flush()
        pairs = counted(list(zip(heads, derived, strict=True)), "writing session")
        store.mark_all_filed([file_session(store.folder, head, _unfiled(log, head), own) for head, own in pairs])
    except (OSError, WriteError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.__cause__ or error
        for head in heads:
            if migrating:
                shutil.rmtree(SessionFolder(store.folder, head.filed).path, ignore_errors=True)
        raise OzError(
            f"Cannot update the study in {store.folder}: {cause}. "
            "Nothing is lost, and oz.read(folder) still reads it. Free as much room as its log takes, and try again."
        ) from None


@gc_paused()
def _events(log: LogReader, head: Head) -> list[Event]:
    events = list(map(log.event, log.stored(0, head.last, among=[head.filed.session])))
    if later := next((event for event in events if isinstance(event.body, Unrecognised)), None):
        raise too_new(log.folder, later.kind)
    return events


def _unfiled(log: LogReader, head: Head) -> Iterable[StoredEvent]:
    return log.stored(head.filed.last, head.last, among=[head.filed.session])
