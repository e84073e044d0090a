"""Finds damage that SQLite would not report: in the journal, and between the database and the sessions' folders."""

from itertools import chain
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Unrecognised
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.files.paths import LOG_FILE, SESSIONS_FOLDER
from oz_jupyter.log.format import WORK_IN_PROGRESS, too_new, unreadable
from oz_jupyter.log.journal import dropped_transactions
from oz_jupyter.log.pages import rows_on
from oz_jupyter.log.reading import LogReader, existing_log
from oz_jupyter.log.salvage_folders import last_uncounted
from oz_jupyter.log.session_folder import EVENTS, FINISHED, IN_IMPORTS, SessionFolder


def checked_reader(folder: Path) -> LogReader:
    """Return a reader, unless damage to the journal hides events that were acknowledged. SQLite would not say."""
    path = existing_log(folder)
    try:
        # First the journal and then SQLite, which by then has whatever a running engine wrote in between.
        acknowledged = _last_acknowledged(dropped_transactions(path))
    except OSError as error:
        raise unreadable(path, error) from None
    reader = LogReader(folder)
    if acknowledged and acknowledged > reader.last():
        raise unreadable(path, "its journal is damaged, and the newest events would be lost")
    return reader


def refuse_damaged(folder: Path) -> None:
    """Raise if a log is damaged or too new. It only reads: a writing connection would change the journal."""
    path, filed = folder / LOG_FILE, {found.parent for found in (folder / SESSIONS_FOLDER).glob(f"*/{EVENTS}")}
    if not path.exists():
        if filed or any((folder / SESSIONS_FOLDER).glob(f"{IN_IMPORTS}/{EVENTS}")):
            raise OzError(
                f"{folder} has {SESSIONS_FOLDER} but no {LOG_FILE}. Put that back, or copy out what can be read with "
                f"`oz salvage FOLDER NEW_FOLDER`. To start a new study here, delete {SESSIONS_FOLDER} too."
            )
        return
    if not path.stat().st_size:
        raise unreadable(path, "it is empty, which a new study's never is. To start one here, delete it")
    reader = checked_reader(folder)
    reader.check()
    if later := sorted(kind for kind in reader.recent_kinds() if FEATURES.body_class(kind) is Unrecognised):
        raise too_new(folder, later[0])
    imported = (found.parent for found in (folder / SESSIONS_FOLDER).glob(f"{IN_IMPORTS}/{EVENTS}"))
    filed |= {own for own in imported if own.with_name(FINISHED).exists()}
    for head in reader.heads()[1].values():
        own = SessionFolder(folder, head.filed)
        # Only a filing that was cut short leaves more, and then the inbox still has those events.
        if (own.check_sizes() and head.settled) or last_uncounted(own) > head.last:
            filed.add(own.path)
        else:
            filed.discard(own.path)
    if filed:
        raise unreadable(path, f"it is older than {min(filed)}, and the newer events would be lost")


def _last_acknowledged(transactions: list[list[bytes]]) -> int:
    """Return the position of the last event in them that was surely on the disk once, or 0.

    A power cut can leave holes before any work in progress, and before the last transaction. Nobody was told of those.
    """
    if len(transactions) < 2:
        return 0
    settled, acknowledged = 0, [0]
    for pages, earlier in ((list(chain(*transactions[:-1])), True), (transactions[-1], False)):
        for row in rows_on(pages, width=6):
            match row:
                case (int(seq), None, int(), _, _, str(), str(kind)):
                    settled = max(settled, seq * earlier)
                    acknowledged += [] if FEATURES.body_class(kind) in WORK_IN_PROGRESS else [seq]
                case (_, str(), str(), int(), int(), int(last), int()):  # An import never passes through the inbox.
                    acknowledged.append(last)
                case (_, "events" | "inbox", int(count), None, *_) if earlier:  # SQLite's own count.
                    settled = max(settled, count)
    return max(seq for seq in acknowledged if seq <= settled)
