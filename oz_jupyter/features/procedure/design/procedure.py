"""The `[design]` table: who gets which blocks, and the steps around them."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, JsonValue, StrictBool

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.names import Spellings
from oz_jupyter.core.settings.places import Place, RunsIn
from oz_jupyter.core.written import Table, Texts, checked, listed, looked_up, one_or_more, parse, shorthand
from oz_jupyter.features.procedure.addresses import check_address
from oz_jupyter.features.procedure.design.tasks import Minutes, StudyReading, TextFile
from oz_jupyter.features.procedure.forms.standard import PROBE

Order = Literal["balanced", "random", "fixed"]
StepKind = Literal["consent", "form", "wait", "block", "debrief", "reconsent", "end"]
When = Literal["before", "block", "after"]
CLOSING: tuple[StepKind, ...] = ("debrief", "reconsent", "end")
"""These come after the session has ended, however it did."""
PRACTICE = 0
"""The number of the practice block."""
_RECONSENT = "Now that you know how the study worked, may we keep and use your data?"
_Forms = Annotated[tuple[str, ...], one_or_more(Annotated[str, Field(examples=["sus", "tlx"])])]


def _prose(key: str) -> BeforeValidator:
    """Annotate a text that is written in place, or is in a file."""

    def text_of(given: JsonValue, reading: StudyReading) -> str | None:
        if given is False or (given is True and key == "reconsent"):
            return _RECONSENT if given else None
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


class Procedure(Table):
    """Who gets which blocks, and the steps around them."""

    within: Texts = ()
    """Conditions that everybody gets."""
    between: Texts = ()
    """Conditions of which each person gets one."""
    tasks: Annotated[tuple[str, ...], shorthand(_task_names, list[str] | str)] = ()
    """Which tasks are used. Default: all but the practice task."""
    tasks_from: str = Field(default="", exclude=True)  # The tasks are stored in its place.
    """One table of tasks, such as "tasks.csv", or one folder of notebooks."""
    tasks_each: Annotated[int, Field(ge=1, le=100, strict=True)] | None = None
    """How many blocks each condition has."""
    order: Order = "balanced"
    """How conditions and tasks are ordered."""
    minutes: Minutes | None = None
    """The time limit of a task that has none of its own."""
    consent: Annotated[str | None, _prose("consent")] = None
    """The text to agree to."""
    before: _Forms = ()
    """Forms before the first block."""
    waiting_room: StrictBool | Minutes = False
    """Wait for an operator. With minutes, apologise after them."""
    practice: str | None = None
    """The name of the practice task."""
    after_block: _Forms = ()
    """Forms after each block."""
    after: _Forms = ()
    """Forms after the last block."""
    probe: StrictBool = False
    """Ask whether they suspected a person."""
    debrief: Annotated[str | None, _prose("debrief")] = None
    """The reveal."""
    reconsent: Annotated[str | None, _prose("reconsent")] = None
    """Ask again after the reveal: true, or your own question."""
    code: StrictBool | Annotated[str, Field(min_length=1, max_length=200)] = False
    """A completion code between quotes, such as "C7K2", or true for one for each person."""
    redirect: Annotated[str, checked(lambda address: check_address("redirect", address))] | None = None
    """An address to go on to at the end."""
    contact: str | None = None
    """A line that every page shows."""
    participants: Annotated[tuple[str, ...] | None, looked_up(_people, list[str] | str)] = None
    """The only ids that are let in: a list such as ["007", "008"], or a table's file."""
    cap: Annotated[int, Field(ge=0, strict=True)] = 100
    """The most people that the open link enrols."""
    recruiter_id: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    """The parameter of the open link's address that has a recruiter's id."""
    abandon_minutes: Minutes | None = None
    """A session is abandoned when its participant is gone for this long."""
    trained: Texts = ()
    """Drills that an operator must have passed."""
    tests_run_in: RunsIn = Place(kind="sandbox")
    """Where hidden tests run."""
    tests_s: Annotated[float, Field(gt=0, le=50, strict=True)] = 30.0
    """Seconds that hidden tests may take."""

    @property
    def per_condition(self) -> int:
        return self.tasks_each or (1 if self.within else max(len(self.tasks), 1))

    @property
    def blocks(self) -> int:
        return max(len(self.within), 1) * self.per_condition


@dataclass(frozen=True)
class ProcedureStep:
    """One page or block that a session goes through."""

    kind: StepKind
    block: int | None = None
    """For a form too, if it is about one."""
    form: str | None = None
    when: When = "block"

    @property
    def label(self) -> str:
        if self.kind == "block":
            return "practice" if self.block == PRACTICE else f"block {self.block}"
        if self.form:
            return f"{self.form} after block {self.block}" if self.block else self.form
        return {"wait": "waiting room", "reconsent": "consent again"}.get(self.kind, self.kind)


def steps_of(procedure: Procedure) -> tuple[ProcedureStep, ...]:
    """Return a session's steps in order, or none if the design asks for nothing but a chat."""
    steps = [ProcedureStep("consent")] if procedure.consent else []
    steps += [ProcedureStep("form", form=name, when="before") for name in procedure.before]
    steps += [ProcedureStep("wait")] if procedure.waiting_room else []
    steps += [ProcedureStep("block", PRACTICE)] if procedure.practice else []
    for block in range(1, procedure.blocks + 1):
        steps.append(ProcedureStep("block", block))
        steps += [ProcedureStep("form", block, name) for name in procedure.after_block]
    last_forms = (*procedure.after, *(PROBE if procedure.probe else ()))
    steps += [ProcedureStep("form", form=name, when="after") for name in last_forms]
    steps += [ProcedureStep("debrief")] if procedure.debrief else []
    steps += [ProcedureStep("reconsent")] if procedure.reconsent else []
    allocated = procedure.within or procedure.between or procedure.tasks
    ends = procedure.code or procedure.redirect or procedure.minutes or procedure.abandon_minutes
    return (*steps, ProcedureStep("end")) if len(steps) > 1 or allocated or ends else ()
