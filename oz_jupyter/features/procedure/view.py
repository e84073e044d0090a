"""What an operator is shown of where a session is in its design."""

from datetime import datetime
from typing import Self

from oz_jupyter.core.feature import SessionViewPart
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.procedure.directing import directions
from oz_jupyter.features.procedure.events import Direction
from oz_jupyter.features.procedure.state import TurnPlacement, day_of, progress_of


class CourseView(Record):
    """Where a session is in its design."""

    page: int
    """For `Direct`."""
    step: str
    number: int
    total: int
    row: int | None
    group: str | None
    condition: str | None
    task: str | None
    keys: list[str]
    """The settings that the conditions vary. Changing one is logged as a deviation."""
    chatting: bool
    started: bool
    paused: bool
    deadline: datetime | None
    remaining_s: float | None
    """While the clock stands still."""
    opens_at: datetime | None
    """During a break, when the next day can begin."""
    directions: list[Direction]
    deviations: int


class AsideView(Record):
    """A message between the participant and the researcher."""

    operator: str | None
    """None for the participant."""
    text: str
    time: datetime


class BlockView(Record):
    """How one block went."""

    number: int
    condition: str | None
    task: str | None
    outcome: str | None
    success: bool | None
    trouble: str | None
    """Why its tests could not be run."""


class RecalledTurn(Record):
    """A turn of an earlier day, which the assistant is to remember."""

    day: int
    prompt: str
    reply: str


class CourseKit(Record):
    """A session's steps, blocks and asides."""

    steps: list[str]
    prompt: str
    blocks: list[BlockView]
    asides: list[AsideView]
    recalled: list[RecalledTurn]


def _course_view(session: SessionState) -> CourseView | None:
    progress, block = progress_of(session), progress_of(session).block
    if progress.step is None:
        return None
    return CourseView(
        page=progress.entry,
        step=progress.step.label,
        number=progress.index + 1,
        total=len(progress.steps),
        row=progress.row.number if progress.row and session.purpose == "study" else None,
        group=progress.group,
        condition=block and block.condition,
        task=block.task.name if block and block.task else None,
        keys=sorted(progress.varied),
        chatting=progress.chatting,
        started=progress.working,
        paused=progress.paused_at is not None,
        deadline=progress.deadline,
        remaining_s=None if progress.deadline else progress.remaining_s(session.started_at),
        opens_at=rest.opens_at if (rest := progress.on_break) and not rest.opened else None,
        directions=directions(session),
        deviations=progress.deviations,
    )


def _course_kit(session: SessionState) -> CourseKit:
    progress = progress_of(session)
    return CourseKit(
        steps=[step.label for step in progress.steps],
        prompt=progress.block.task.prompt if progress.block and progress.block.task else "",
        blocks=[
            BlockView(
                number=block.number,
                condition=block.condition,
                task=block.task_name,
                outcome=block.outcome,
                success=block.tests and block.tests.success,
                trouble=block.tests.output if block.tests and block.tests.success is None else None,
            )
            for block in progress.counted
        ],
        asides=[
            AsideView(operator=aside.body.operator, text=aside.body.text, time=aside.time) for aside in progress.asides
        ],
        recalled=[
            RecalledTurn(
                day=day_of(session, TurnPlacement.of(turn).block),
                prompt=text_of(turn.prompt or ()),
                reply=text_of(turn.reply.whole),
            )
            for turn in session.turns.values()
            if progress.block and turn.visible and progress.recalls(turn, progress.block.number)
        ],
    )


class ProcedureSessionView(SessionViewPart):
    """What the list of sessions shows of the procedure."""

    course: CourseView | None
    excluded: bool

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        return cls(course=_course_view(session), excluded=progress_of(session).excluded)


class ProcedureToolkit(SessionViewPart):
    """The watched session's steps, blocks and asides."""

    course: CourseKit

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        return cls(course=_course_kit(session))
