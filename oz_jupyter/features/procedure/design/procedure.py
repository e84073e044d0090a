"""The `[design]` table: who gets which blocks, and the steps around them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, StrictBool

from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.places import Place
from oz_jupyter.features.procedure.design.tasks import Minutes
from oz_jupyter.features.procedure.forms.standard import PROBE

Order = Literal["balanced", "random", "fixed"]
StepKind = Literal["consent", "form", "wait", "block", "debrief", "reconsent", "end"]
When = Literal["before", "block", "after"]
CLOSING: tuple[StepKind, ...] = ("debrief", "reconsent", "end")
"""These come after the session has ended, however it did."""
PRACTICE = 0
"""The number of the practice block."""


class Procedure(Record):
    within: tuple[str, ...] = ()
    between: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    tasks_each: Annotated[int, Field(ge=1, le=100, strict=True)] | None = None
    order: Order = "balanced"
    minutes: Minutes | None = None
    consent: str | None = None
    before: tuple[str, ...] = ()
    waiting_room: StrictBool | Minutes = False
    practice: str | None = None
    after_block: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    probe: StrictBool = False
    debrief: str | None = None
    reconsent: str | None = None
    code: StrictBool | Annotated[str, Field(min_length=1, max_length=200)] = False
    redirect: str | None = None
    contact: str | None = None
    participants: tuple[str, ...] | None = None
    cap: Annotated[int, Field(ge=0, strict=True)] = 100
    recruiter_id: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    abandon_minutes: Minutes | None = None
    trained: tuple[str, ...] = ()
    tests_run_in: Place = Place(kind="sandbox")
    tests_s: Annotated[float, Field(gt=0, le=50, strict=True)] = 30.0

    @property
    def per_condition(self) -> int:
        return self.tasks_each or (1 if self.within else max(len(self.tasks), 1))

    @property
    def blocks(self) -> int:
        return max(len(self.within), 1) * self.per_condition


@dataclass(frozen=True)
class ProcedureStep:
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
    """None at all, if the design asks for nothing but a chat."""
    steps = [ProcedureStep("consent")] if procedure.consent else []
    steps += [ProcedureStep("form", form=name, when="before") for name in procedure.before]
    steps += [ProcedureStep("wait")] if procedure.waiting_room else []
    steps += [ProcedureStep("block", PRACTICE)] if procedure.practice else []
    for block in range(1, procedure.blocks + 1):
        steps += [
            ProcedureStep("block", block),
            *(ProcedureStep("form", block, name) for name in procedure.after_block),
        ]
    steps += [
        ProcedureStep("form", form=name, when="after")
        for name in (*procedure.after, *(PROBE if procedure.probe else ()))
    ]
    steps += [ProcedureStep("debrief")] if procedure.debrief else []
    steps += [ProcedureStep("reconsent")] if procedure.reconsent else []
    allocated = procedure.within or procedure.between or procedure.tasks
    ends = procedure.code or procedure.redirect or procedure.minutes or procedure.abandon_minutes
    return (*steps, ProcedureStep("end")) if len(steps) > 1 or allocated or ends else ()
