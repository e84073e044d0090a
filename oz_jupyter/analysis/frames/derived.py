"""The rows of any frame for a whole study. Only a session that has changed is worked out again."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pydantic_core import from_json

from oz_jupyter.analysis.frames.dataframe import ARROW_TYPES
from oz_jupyter.analysis.frames.row_cache import COUNTED, ORDER, lines_of, read_rows
from oz_jupyter.core.columns import FrameTable, SessionRecord
from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.state.study import State
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.gc_pause import gc_paused
from oz_jupyter.log.loading import catch_up_study, fold_alone
from oz_jupyter.log.reading import OWN, Head, LogReader
from oz_jupyter.progress import counted, progress


@dataclass
class _Kept:
    rows: pa.Table
    last: dict[str, int] = field(default_factory=dict)
    """Each session's last event when its rows were made."""


class DerivedRows:
    """Gives a study's rows as Arrow tables. Use it only inside `now`."""

    def __init__(self, log: LogReader) -> None:
        self.log = self._source = log
        self.heads: dict[str, Head] = {}
        """Of each session."""
        self.study = FEATURES.new_state()
        """The state of the study without its sessions."""
        self._lock = threading.RLock()
        self._kept: dict[str, _Kept] = {}
        self._folded: dict[str, State] = {}

    @contextmanager
    def now(self) -> Iterator["DerivedRows"]:
        """Take up the log as it stands. Every frame that is made in the block is of that one moment."""
        with self._lock:
            if self.log is not self._source:
                yield self
                return
            with progress("Reading the study"), self._source.for_many_reads() as self.log:
                try:
                    last, self.heads = self.log.heads()
                    if (own := self.heads.pop(OWN, None)) and own.last > self.study.position:
                        catch_up_study(self.study, self.log, last)
                    self.study.position = last
                    yield self
                finally:
                    self.log = self._source

    @gc_paused()
    def of(self, table: FrameTable[Any]) -> pa.Table:
        """Return every session's rows of a frame, in order."""
        kept = self._kept.get(table.name) or self._kept.setdefault(table.name, _Kept(self.parsed(table, {})))
        if changed := [name for name, head in self.heads.items() if kept.last.get(name) != head.last]:
            new = self.parsed(table, {name: self._lines(table, name) for name in counted(changed, "session")})
            same = kept.rows.filter(pc.invert(pc.is_in(kept.rows["session"], pa.array(changed, pa.large_string()))))
            kept.rows = pa.concat_tables([same, new]).sort_by(ORDER) if len(same) else new
            kept.last |= {name: self.heads[name].last for name in changed}
        return kept.rows

    def record(self, name: str) -> SessionRecord:
        """Return a session as its events have it, folding only those that are new."""
        last, state = self.heads[name].last, self._folded.get(name) or FEATURES.new_state()

        def events(kinds: Sequence[type[Body]]) -> Iterator[Event]:
            return map(self.log.event, self.log.stored(0, last, only=[body.kind for body in kinds], among=[name]))

        if state.position < last:
            self._folded.pop(name, None)  # An error must not leave it half folded.
            new = self.log.stored(state.position, last, without=FEATURES.unfolded, among=[name])
            fold_alone(self.study, state, map(self.log.event, new), last)
            self._folded[name] = state  # Its next event, or the next frame, will need it again.
        return SessionRecord(state.sessions[name], events)

    def parsed(self, table: FrameTable[Any], lines: dict[str, bytes]) -> pa.Table:
        """Return the lines of some sessions as one table, in order."""
        columns = [(column.name, ARROW_TYPES[column.kind]) for column in table.columns]
        schema = pa.schema([*columns, (ORDER, pa.int64()), (COUNTED, pa.bool_())])
        rows: list[dict[str, Any]] = []
        for name, text in lines.items():
            # Not Arrow's own JSON reader, which refuses a line as long as a large notebook's.
            own, base = from_json(b"[%s]" % b",".join(text.splitlines())), self.heads[name].filed.base
            for row in own if base else ():
                row[ORDER] += base
            rows += own
        return pa.Table.from_struct_array(pa.array(rows, pa.struct(schema))).sort_by(ORDER)

    def _lines(self, table: FrameTable[Any], name: str) -> bytes:
        assert table.rows
        head = self.heads[name]
        kept = read_rows(self.log.folder, head, table.name)
        return lines_of(table, table.rows(self.record(name)), head) if kept is None else kept
