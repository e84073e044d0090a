"""The study file with its conditions, tasks, forms and steps."""

from typing import Literal, NamedTuple

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError, at
from oz_jupyter.core.settings.backend import RawConfig
from oz_jupyter.core.settings.design import Design, opening_settings
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.study import State
from oz_jupyter.features.procedure.design.factors import joined, levels_in
from oz_jupyter.features.procedure.design.procedure import Procedure, steps_of
from oz_jupyter.features.procedure.design.tasks import Task
from oz_jupyter.features.procedure.forms.definition import Form


class StudyDesign(Design):
    """What `study.toml` says of the procedure, with the files that it names."""

    conditions: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    """With those that the factors cross to."""
    factors: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each with its levels. Not a dict, whose order the design's hash would ignore."""
    tasks: dict[str, Task] = Field(default_factory=dict)
    forms: dict[str, Form] = Field(default_factory=dict)
    """With the wording of the built-in ones that it uses."""
    procedure: Procedure = Procedure()

    @property
    def invited(self) -> tuple[str, ...] | None:
        return self.procedure.participants

    @property
    def has_steps(self) -> bool:
        return bool(steps_of(self.procedure))

    @property
    def secret_files(self) -> list[str]:
        return [secret for task in self.tasks.values() for secret in task.secrets]

    def layers(self, group: str | None, condition: str | None) -> list[dict[str, JsonValue]]:
        """Return the settings of a block's conditions, the later winning."""
        names = [name for name in dict.fromkeys((group, condition)) if name in self.conditions]
        tables = [self.conditions[name] for name in names]
        return [joined(tables)] if self.factors and len(names) > 1 else tables

    @property
    def arms(self) -> list[tuple[str | None, str | None]]:
        """Each group and condition that a block can have."""
        between, within = self.procedure.between, self.procedure.within
        return [(group, condition) for group in between or [None] for condition in within or [group]]


class Factor(NamedTuple):
    """One thing that a design varies."""

    name: str
    levels: tuple[str, ...]
    varied: Literal["within", "between"]


def factors_of(design: StudyDesign) -> list[Factor]:
    """Return a design's factors. A plain list of conditions is one too, named as its column is."""
    within, between, written = design.procedure.within, design.procedure.between, dict(design.factors)
    found = []
    for how in ("within", "between"):
        names = within if how == "within" else between
        own = [Factor(name, written[name], how) for name in levels_in(next(iter(names), None)) if name in written]
        found += own or [Factor("group" if how == "between" and within else "condition", names, how)] * bool(names)
    return found


def design_of(state: State) -> StudyDesign:
    """Return the study's latest design."""
    return StudyDesign.of(state.design)


def arm_name(group: str | None, condition: str | None) -> str:
    """Return the name of a group and a condition together."""
    return " and ".join(dict.fromkeys(filter(None, (group, condition))))


def settings_with_tasks(design: StudyDesign, declared: RawConfig) -> list[Settings]:
    """Return the settings of each arm with each task that has settings of its own."""
    found = []
    for task in (task for task in design.tasks.values() if task.settings):
        with at("tasks", task.name):
            found += [opening_settings(design, declared, *design.layers(*arm), task.settings) for arm in design.arms]
    return found


def settings_by_arm(design: StudyDesign, declared: RawConfig) -> dict[str, Settings]:
    """Return the settings of each arm, by its name. With no conditions, the one name is empty."""
    found = {}
    for arm in design.arms:
        try:
            found[arm_name(*arm)] = opening_settings(design, declared, *design.layers(*arm))
        except OzError as error:
            raise OzError(f"In the condition {arm_name(*arm)}: {error}" if any(arm) else str(error)) from None
    return found
