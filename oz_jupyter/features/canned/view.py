"""The canned replies as the operator is sent them."""

from typing import Self

from oz_jupyter.core.feature import SessionViewPart
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.canned.settings import Canned, CannedSettings, slot_spans
from oz_jupyter.features.canned.state import canned_for


class SlotView(Record):
    """Where a slot is in a canned reply, in code points."""

    start: int
    end: int


class CannedView(Canned):
    """A canned reply, with where its slots are."""

    slots: list[SlotView]

    @classmethod
    def of(cls, canned: Canned) -> "CannedView":
        return cls(**dict(canned), slots=[SlotView(start=start, end=end) for start, end in slot_spans(canned.text)])


class CannedToolkit(SessionViewPart):
    """The replies and guidelines of the watched session."""

    canned: list[CannedView]
    canned_only: bool
    guidelines: list[str]

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        settings, canned = CannedSettings.of(session.settings), list(map(CannedView.of, canned_for(state, session)))
        return cls(canned=canned, canned_only=settings.canned_only, guidelines=list(settings.guidelines))
