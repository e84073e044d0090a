"""What marks a session as imported."""

from dataclasses import dataclass

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.state.outline import SessionFact
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.imports.events import BlockImported, SessionImported
from oz_jupyter.features.procedure.design.tasks import Task
from oz_jupyter.features.procedure.state import Block, progress_of

folds = Folds()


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
