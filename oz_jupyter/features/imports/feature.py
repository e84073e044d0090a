"""Sessions that were brought in from other tools."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.commands import Request
from oz_jupyter.core.events.base import Body, Content, Event
from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.record import Record
from oz_jupyter.core.report import Results, ResultTopic, gap, name_list, were
from oz_jupyter.core.state.outline import SessionFact
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.procedure.design.tasks import Task
from oz_jupyter.features.procedure.state import Block, progress_of

folds = Folds()


class BlockImported(Body):
    """The imported turns that follow are in this block."""

    kind = "import.block"
    number: int
    condition: str | None
    task: str | None


class ActionImported(Body):
    """Something that was no message, such as a wizard's private search."""

    kind = "import.action"
    action: str
    fields: Content[dict[str, JsonValue]] = Field(default_factory=dict)


class SessionImported(Body):
    """The last event of an imported session, and its only one with the time of the import."""

    kind = "import.finished"
    fingerprint: str


@dataclass(slots=True)
class ImportMark(Slice):
    """A hash of the conversation that a session was imported from, so that a second import passes it over."""

    kept = ("fingerprint",)

    fingerprint: str | None = None


fingerprint_of = SessionFact("fingerprint", lambda session: ImportMark.of(session).fingerprint)


@folds.on(BlockImported)
def _block(session: SessionState, body: BlockImported, event: Event) -> None:
    progress, task = progress_of(session), Task.model_construct(name=body.task) if body.task else None
    progress.block = Block(body.number, body.number, event.seq, body.condition, task, None, frozenset())
    progress.blocks.append(progress.block)


@folds.on(SessionImported)
def _imported(session: SessionState, body: SessionImported, event: Event) -> None:
    ImportMark.of(session).fingerprint = body.fingerprint


Speaker = Literal["participant", "wizard", "model", "note"]


class Options(Record):
    """The options of `study.import_log`."""

    prefix: str = ""
    dates: Literal["dmy", "mdy", "hm", "ms"] | None = None
    timezone: str | None = None
    speakers: dict[str, Speaker] = Field(default_factory=dict)


class Import(Request):
    """Imports another tool's log."""

    type: Literal["import"] = "import"
    path: str
    format: str
    options: Options


class ImportsFeature(Feature):
    facts = (fingerprint_of,)
    folds = folds
    requests = (Import,)

    def leftovers(self, state: State, session: SessionState) -> CopiesListed | None:
        return CopiesListed(copies=("The file that it was imported from.",)) if session.start.imported else None

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "sources" and len(formats := of.sessions.imported.dropna()):
            source = gap("their source, the system that they ran on, and whether people really wrote the replies")
            yield f"{were(len(formats), 'session')} imported ({name_list(formats)}). {source}"
