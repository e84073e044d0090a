"""The plan, and the answers and scores of forms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import JsonValue

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.procedure.asking import asked, questions
from oz_jupyter.features.procedure.columns import DAY, GROUP
from oz_jupyter.features.procedure.design.counterbalance import Allocation, Assignment
from oz_jupyter.features.procedure.forms.definition import Form
from oz_jupyter.features.procedure.forms.questions import Question
from oz_jupyter.features.procedure.forms.scoring import score
from oz_jupyter.features.procedure.placement import Placement, keys
from oz_jupyter.features.procedure.state import FormAnswers, progress_of


class PlanRow(NamedTuple):
    """A row of `plan()`."""

    row: Allocation
    position: int
    given: Assignment
    day: int


class AnswerRow(NamedTuple):
    """A row of `answers()`."""

    place: Placement
    answered: FormAnswers
    item: Question
    position: int | None
    option: str | None
    value: JsonValue
    written: JsonValue = None
    """Under `other`, in a choice of several."""


class ScoreRow(NamedTuple):
    """A row of `scores()`."""

    place: Placement
    answered: FormAnswers
    scale: str
    score: float


def _answers(record: SessionRecord) -> Iterator[AnswerRow]:
    """Yield a row for each item that a session answered.

    A ranking, or a choice of several, has a row for each option.
    """
    for place, answered, form in _forms_of(record.session):
        offered = questions(record.session, progress_of(record.session).steps.index(answered.step))
        positions = {item.name: at for at, item in enumerate(asked(offered, answered.answers), 1)}
        for item in (item for item in form.items if item.name in positions or item.name in answered.answers):
            given, about = answered.answers.get(item.name), (place, answered, item, positions.get(item.name))
            chosen = item.chosen(given)
            if item.type != "ranking" and not item.multiple:
                yield AnswerRow(*about, item.other if item.other and item.other in chosen else None, given)
                continue
            for option in (*item.options, *filter(None, [item.other])):
                value = written = None
                if isinstance(given, list):
                    value = int(option in chosen) if item.multiple else given.index(option) + 1
                    written = given[chosen.index(option)] if value and option == item.other else None
                yield AnswerRow(*about, option, value, written)


def _mistakes(row: AnswerRow) -> int | None:
    tries, name = (*row.answered.earlier, row.answered.answers), row.item.name
    return None if row.item.right is None else sum(not row.item.is_right(one[name]) for one in tries if name in one)


def _scores(record: SessionRecord) -> Iterator[ScoreRow]:
    """Yield a row for each scale of each form that a session answered."""
    for place, answered, form in _forms_of(record.session):
        yield from (
            ScoreRow(place, answered, scale.name, score(form, scale, answered.answers)) for scale in form.scales
        )


def _forms_of(session: SessionState) -> Iterator[tuple[Placement, FormAnswers, Form]]:
    progress = progress_of(session)
    blocks = {block.number: block for block in progress.counted}
    for _, answered in sorted(progress.answers.items()):
        form = progress.design.forms[answered.step.form or ""]
        if answered.step.when == "day":
            yield Placement(session, None, progress.condition_at(answered.step), None), answered, form
        elif answered.step.block is None:
            # Between participants, a form about the whole session is about its one condition.
            yield (
                Placement(session, None, None if progress.design.procedure.within else progress.group, None),
                answered,
                form,
            )
        elif (block := blocks[answered.step.block]).ended_at and answered.time >= block.ended_at:
            # An answer about an earlier go says nothing of the one that counts.
            yield Placement(session, block.number, block.condition, block.task_name), answered, form


PLAN = FrameTable[PlanRow](
    "plan",
    "a block of one row of the allocation",
    (
        Column("row", "int", "Counts from 1. Each participant takes one", lambda r: r.row.number),
        Column("position", "int", "The block's place in the order, from 1", lambda r: r.position),
        Column("condition", "text", "Its condition", lambda r: r.given.condition),
        Column("task", "text", "Its task", lambda r: r.given.task),
        Column("group", "text", GROUP, lambda r: r.row.group),
        Column("day", "int", DAY, lambda r: r.day),
    ),
)

_OF_FORM: Sequence[Column[AnswerRow | ScoreRow]] = (
    *keys("int?"),
    Column("group", "text", GROUP, lambda r: r.place.session and progress_of(r.place.session).group),
    Column("day", "int", DAY, lambda r: r.answered.step.day),
    Column(
        "when",
        "text",
        "`before` the blocks, after a `block`, at the end of a `day`, or `after` them all",
        lambda r: r.answered.step.when,
    ),
    Column("form", "text", "The form's name", lambda r: r.answered.step.form),
)

ANSWERS = FrameTable[AnswerRow](
    "answers",
    "an item of a form that was sent, or one option of a ranking or a choice of several",
    (
        *_OF_FORM,
        Column("item", "text", "The item's name", lambda r: r.item.name),
        Column("type", "text", "`likert`, `slider`, `number`, `choice`, `ranking` or `text`", lambda r: r.item.type),
        Column("question", "text", "As it was shown", lambda r: f"{r.item.matrix} {r.item.text}".strip()),
        Column("order", "int?", "Its place among the questions that this person got, from 1", lambda r: r.position),
        Column(
            "option",
            "text",
            "The option that the row is about, or the words of `other` if they chose that",
            lambda r: r.option,
        ),
        Column(
            "value",
            "float",
            "The number as given, never reversed; an option's rank; or 1 or 0 for whether it was chosen",
            lambda r: None if isinstance(r.value, str) else r.value,
        ),
        Column(
            "text",
            "text",
            "What they wrote, or the one option that they chose. A skipped item has neither this nor a value",
            lambda r: r.value if isinstance(r.value, str) else r.written,
        ),
        Column(
            "correct",
            "bool?",
            "For a check, whether their last answer was right",
            lambda r: r.item.is_right(r.answered.answers.get(r.item.name)),
        ),
        Column("mistakes", "int?", "For a check, in how many tries it was wrong", _mistakes),
        Column("answered_at", "time", "When the form was sent", lambda r: r.answered.time),
    ),
    _answers,
)

SCORES = FrameTable[ScoreRow](
    "scores",
    "a scale of a form that was sent",
    (
        *_OF_FORM,
        Column("scale", "text", "The scale's name", lambda r: r.scale),
        Column("score", "float", "Missing if any of its items was skipped", lambda r: r.score),
    ),
    _scores,
)
