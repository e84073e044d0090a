"""The `[design]` table: who gets which blocks, and the steps around them."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, JsonValue, StrictBool

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.names import Spellings
from oz_jupyter.core.settings.places import Place, RunsIn
from oz_jupyter.core.written import Table, Texts, checked, listed, looked_up, parse, shorthand
from oz_jupyter.features.language.words import IN_ENGLISH
from oz_jupyter.features.procedure.addresses import check_address
from oz_jupyter.features.procedure.design.days import Days, FormNames
from oz_jupyter.features.procedure.design.tasks import Minutes, StudyReading, TextFile
from oz_jupyter.features.procedure.forms.standard import PROBE

Order = Literal["balanced", "random", "fixed"]
StepKind = Literal["consent", "form", "wait", "block", "break", "debrief", "reconsent", "end"]
When = Literal["before", "block", "day", "after"]
CLOSING: tuple[StepKind, ...] = ("debrief", "reconsent", "end")
"""These come after the session has ended, however it did."""
PRACTICE = 0
"""The number of the practice block."""


def _prose(key: str) -> BeforeValidator:
    """Annotate a text that is written in place, or is in a file."""

    def text_of(given: JsonValue, reading: StudyReading) -> str | None:
        if given is False or (given is True and key == "reconsent"):
            return IN_ENGLISH("reconsent_text") if given else None
        if isinstance(given, str) and re.fullmatch(r"[^\n]{1,100}\.(md|txt|html|docx?|pdf)", given.strip(), re.I):
            cure = f'To show the file, write {key} = {{file = "{given}"}}.'
            raise OzError(f"People would be shown just those words. {cure}")
        text = reading.files.text(parse(TextFile, given).file) if isinstance(given, dict) else given
        if not isinstance(text, str) or not text.strip():
            example = f'{key} = """Some text.""" or {key} = {{file = "{key}.md"}}'
            raise OzError(f"The {key} text is empty. Write {example}, or remove the key.")
        return text.strip()

    return looked_up(text_of, str | TextFile | bool)


def _task_names(given: JsonValue) -> JsonValue:
    if isinstance(given, str) and re.search(r"\.\w+$|/$", given):
        raise OzError(f'tasks lists names. To load tasks, write tasks_from = "{given}".')
    return listed(given)


def _people(given: JsonValue, reading: StudyReading) -> object:
    if isinstance(given, list) and all(isinstance(person, str) for person in given):
        return list(dict.fromkeys(map(Spellings().of, map(str, given))))
    return reading.files.participants(given) if isinstance(given, str) else given


def _day_count(given: JsonValue) -> JsonValue:
    return given if isinstance(given, dict) else {"count": given}


_Code = StrictBool | Annotated[str, Field(min_length=1, max_length=200)]
_Redirect = Annotated[str, checked(lambda address: check_address("redirect", address))]
Ending = Literal["finished", "screened out", "failed a check", "declined"]


class Farewell(Table):
    """The last page of somebody who does not finish."""

    text: str | None = None
    """What the page says, in place of Oz's own polite words."""
    code: _Code = False
    """Their completion code between quotes, or true for one for each person."""
    redirect: _Redirect | None = None
    """An address that the page's button leads to."""


class Procedure(Table):
    """Who gets which blocks, and the steps around them."""

    within: Texts = ()
    """The conditions that everybody gets, a block each. Or factors, of which everybody gets every crossing."""
    between: Texts = ()
    """The conditions of which each person gets one, as their group. Or factors, of which they get one crossing.

    With `within` too, the design is mixed.
    """
    tasks: Annotated[tuple[str, ...], shorthand(_task_names, list[str] | str)] = ()
    """The tasks that are used.

    By default they are all but the practice task.
    """
    tasks_from: str = Field(default="", exclude=True)  # The tasks are stored in its place.
    """A table of tasks, such as "tasks.csv", or a folder of notebooks, to load many tasks at once."""
    tasks_each: Annotated[int, Field(ge=1, le=100, strict=True)] | None = None
    """How many blocks each condition has.

    By default it is 1 with `within`, and otherwise one for each task. With more `days` than that makes blocks, it is
    as many as give each day one block.
    """
    days: Annotated[Days, shorthand(_day_count, Days | int)] = Days(count=1)
    """The number of days that the study takes, or a table such as {count = 3, forms = ["diary"]}.

    See [A study over several days](days.md).
    """
    order: Order = "balanced"
    """The order of conditions and tasks: "balanced", "random" from the seed, or "fixed" as written."""
    minutes: Minutes | None = None
    """The time limit of a task that has none of its own."""
    consent: Annotated[str | None, _prose("consent")] = None
    """The text that the participant agrees to.

    Until they do, only one arrival is logged, and no agent starts.
    """
    before: FormNames = ()
    """The forms before the first block."""
    waiting_room: StrictBool | Minutes = False
    """Whether the participant waits until an operator's panel is open on the session.

    With a number of minutes, Oz apologises after that long, and keeps the link working.
    """
    practice: str | None = None
    """The name of the practice task.

    It is block 0, has no condition, and is left out of the frames.
    """
    after_block: FormNames = ()
    """The forms after each block."""
    after: FormNames = ()
    """The forms after the last block."""
    probe: StrictBool = False
    """Whether to ask how they think the assistant worked, and on the next page whether a person wrote.

    To reword the questions, define `[forms.suspicion_open]` or `[forms.suspicion_direct]`.
    """
    debrief: Annotated[str | None, _prose("debrief")] = None
    """The text that tells the participant how the study really worked.

    The session is `completed` when they reach it, or the end.
    """
    reconsent: Annotated[str | None, _prose("reconsent")] = None
    """Asks for consent again after the debrief: true, or your own question.

    "No" withdraws the participant.
    """
    code: _Code = False
    """A completion code between quotes, such as "C7K2", or true for one for each person.

    Only those who finished get it, even if they then withdraw.
    """
    redirect: _Redirect | None = None
    """An address that the last page's button leads to.

    Only those who finished get it, even if they then withdraw.
    """
    screened_out: Farewell = Farewell()
    """The last page of somebody whom a [screener](forms.md#checks-and-screening) turns away, such as {code = "S4"}."""
    failed_check: Farewell = Farewell()
    """The same for somebody who fails a check."""
    declined: Farewell = Farewell()
    """The same for somebody who does not consent."""
    contact: str | None = None
    """A line that every page shows, such as whom to write to."""
    participants: Annotated[tuple[str, ...] | None, looked_up(_people, list[str] | str)] = None
    """The only ids that may take part: a list such as ["007", "008"], or a table's file.

    The [table](data.md#tables-that-you-bring) has a column `id`. Pilots may have any id.
    """
    cap: Annotated[int, Field(ge=0, strict=True)] = 100
    """The number of people at which the open link closes.

    Somebody who abandons, withdraws, is excluded or leaves the waiting room frees a place. So does somebody who has
    been gone for `abandon_minutes`, or else for 15, though their link still works.
    """
    recruiter_id: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    """The parameter of the open link's address that holds a person's id at a recruiter, such as "PROLIFIC_PID".

    If it is missing, or is an unfilled placeholder such as `%SURVEY_CODE%`, the person is asked.
    """
    abandon_minutes: Minutes | None = None
    """The minutes that a participant may be disconnected, before a session that has begun counts as abandoned."""
    trained: Texts = ()
    """The drills that an operator must have passed.

    See [Training](training.md#requiring-it).
    """
    tests_run_in: RunsIn = Place(kind="sandbox")
    """The environment where hidden tests run.

    See [Hidden tests](studies.md#hidden-tests).
    """
    tests_s: Annotated[float, Field(gt=0, le=50, strict=True)] = 30.0
    """The seconds that hidden tests may take, apart from the time that the cells take."""

    @property
    def farewells(self) -> dict[Ending, Farewell]:
        return {
            "finished": Farewell(code=self.code, redirect=self.redirect),
            "screened out": self.screened_out,
            "failed a check": self.failed_check,
            "declined": self.declined,
        }

    @property
    def abandons(self) -> bool:
        """Whether Oz gives up on somebody who stays away."""
        return bool(self.abandon_minutes or self.days.abandon_days)

    @property
    def per_condition(self) -> int:
        usual, conditions = 1 if self.within else max(len(self.tasks), 1), max(len(self.within), 1)
        return self.tasks_each or max(usual, self.days.count // conditions)

    @property
    def blocks(self) -> int:
        return max(len(self.within), 1) * self.per_condition

    @property
    def per_day(self) -> int:
        return self.blocks // self.days.count

    @property
    def one_condition_a_day(self) -> bool:
        return self.per_condition % self.per_day == 0

    def day_of(self, block: int) -> int:
        """Return the day of the block with that number. Practice is on the first."""
        return max(block - 1, 0) // self.per_day + 1


@dataclass(frozen=True)
class ProcedureStep:
    """One page or block that a session goes through."""

    kind: StepKind
    block: int | None = None
    """For a form too, if it is about one."""
    form: str | None = None
    when: When = "block"
    day: int = 1
    """For a break, the day that follows it."""

    @property
    def label(self) -> str:
        if self.kind == "block":
            return "practice" if self.block == PRACTICE else f"block {self.block}"
        if self.form and self.when == "day":
            return f"{self.form} after day {self.day}"
        if self.form:
            return f"{self.form} after block {self.block}" if self.block else self.form
        if self.kind == "break":
            return f"break before day {self.day}"
        return {"wait": "waiting room", "reconsent": "consent again"}.get(self.kind, self.kind)


def steps_of(procedure: Procedure) -> tuple[ProcedureStep, ...]:
    """Return a session's steps in order, or none if the design asks for nothing but a chat."""
    steps = [ProcedureStep("consent")] if procedure.consent else []
    steps += [ProcedureStep("form", form=name, when="before") for name in procedure.before]
    steps += [step for day in range(1, procedure.days.count + 1) for step in _steps_of_day(procedure, day)]
    last_forms = (*procedure.after, *(PROBE if procedure.probe else ()))
    steps += [ProcedureStep("form", form=name, when="after", day=procedure.days.count) for name in last_forms]
    steps += [ProcedureStep("debrief")] if procedure.debrief else []
    steps += [ProcedureStep("reconsent")] if procedure.reconsent else []
    allocated = procedure.within or procedure.between or procedure.tasks
    ends = procedure.code or procedure.redirect or procedure.minutes or procedure.abandon_minutes
    return (*steps, ProcedureStep("end")) if len(steps) > 1 or allocated or ends else ()


def _steps_of_day(procedure: Procedure, day: int) -> list[ProcedureStep]:
    steps = [ProcedureStep("break", day=day)] if day > 1 else []
    steps += [ProcedureStep("wait", day=day)] if procedure.waiting_room else []
    steps += [ProcedureStep("block", PRACTICE)] if procedure.practice and day == 1 else []
    for block in range((day - 1) * procedure.per_day + 1, day * procedure.per_day + 1):
        steps.append(ProcedureStep("block", block, day=day))
        steps += [ProcedureStep("form", block, name, day=day) for name in procedure.after_block]
    return steps + [ProcedureStep("form", form=name, when="day", day=day) for name in procedure.days.forms]
