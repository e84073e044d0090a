"""What an operator is shown of where a session is in its design."""

from datetime import datetime

from oz_jupyter.model.events.course import Direction
from oz_jupyter.model.record import Record
from oz_jupyter.model.rules.conducting import directions
from oz_jupyter.model.state.session import SessionState


class CourseView(Record):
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
    directions: list[Direction]
    deviations: int


class AsideView(Record):
    operator: str | None
    """None for the participant."""
    text: str
    time: datetime


class BlockView(Record):
    number: int
    condition: str | None
    task: str | None
    outcome: str | None
    success: bool | None
    trouble: str | None
    """Why its tests could not be run."""


class CourseKit(Record):
    steps: list[str]
    prompt: str
    blocks: list[BlockView]
    asides: list[AsideView]


def course_view(session: SessionState) -> CourseView | None:
    course, block = session.course, session.course.block
    if course.step is None:
        return None
    return CourseView(
        page=course.entry,
        step=course.step.label,
        number=course.index + 1,
        total=len(course.steps),
        row=course.row.number if course.row and session.purpose == "study" else None,
        group=course.group,
        condition=block and block.condition,
        task=block.task.name if block and block.task else None,
        keys=sorted(course.varied),
        chatting=course.chatting,
        started=course.working,
        paused=course.paused_at is not None,
        deadline=course.deadline,
        remaining_s=None if course.deadline else course.remaining_s(session.started_at),
        directions=directions(session),
        deviations=course.deviations,
    )


def course_kit(session: SessionState) -> CourseKit:
    course = session.course
    return CourseKit(
        steps=[step.label for step in course.steps],
        prompt=course.block.task.prompt if course.block and course.block.task else "",
        blocks=[
            BlockView(
                number=each.number,
                condition=each.condition,
                task=each.task_name,
                outcome=each.outcome,
                success=each.tests and each.tests.success,
                trouble=each.tests.output if each.tests and each.tests.success is None else None,
            )
            for each in course.counted
        ],
        asides=[AsideView(operator=each.body.operator, text=each.body.text, time=each.time) for each in course.asides],
    )
