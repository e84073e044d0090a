"""Checks what `study.toml` says, and makes the design of it. Each error knows the table or key that it is about."""

import hashlib
import json
import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError, at, unknown, wrong
from oz_jupyter.core.names import Spellings
from oz_jupyter.core.record import build
from oz_jupyter.core.report import counted
from oz_jupyter.core.settings.backend import Backend, RawConfig
from oz_jupyter.core.settings.design import Design, opening_settings
from oz_jupyter.core.written import Table, parse
from oz_jupyter.features.language.words import IN_ENGLISH, words_in, words_of
from oz_jupyter.features.procedure.design.branches import check_branches
from oz_jupyter.features.procedure.design.factors import FactorTables, SettingsTable, check_factors, expanded, levels_in
from oz_jupyter.features.procedure.design.procedure import Procedure, steps_of
from oz_jupyter.features.procedure.design.study import StudyDesign, settings_by_arm, settings_with_tasks
from oz_jupyter.features.procedure.design.tasks import StudyFiles, StudyReading, Task, TaskTable
from oz_jupyter.features.procedure.forms.definition import Form, FormTable
from oz_jupyter.features.procedure.forms.standard import standard_forms
from oz_jupyter.features.procedure.forms.translated import refuse_untranslated, written_form

_LISTS = {"within": "condition", "between": "condition", "tasks": "task"}
_LISTS |= dict.fromkeys(("before", "after_block", "after"), "form")
S = TypeVar("S")


class StudyFile(Table, Generic[S]):
    """An oz-jupyter study."""

    # `S` is a table of settings. A design keeps those as they were written, since they are applied in layers.
    seed: int | None = None
    """A number that fixes whatever is drawn at random."""
    assistant: S | None = None
    """Settings for every session."""
    backends: dict[str, Backend] = Field(default_factory=dict)
    """Backends, each under a heading such as [backends.coder]."""
    conditions: dict[str, S] = Field(default_factory=dict)
    """Conditions, each a table of settings under a heading such as [conditions.fast]."""
    factors: dict[str, dict[str, S]] = Field(default_factory=dict)
    """Factors, each under a heading such as [factors.explains], with a table of settings for each of its levels.

    See [Factors](studies.md#factors).
    """
    tasks: dict[str, TaskTable] = Field(default_factory=dict)
    """Tasks, each under a heading such as [tasks.sort]."""
    forms: dict[str, FormTable] = Field(default_factory=dict)
    """Forms, each under a heading such as [forms.trust]."""
    design: Procedure = Procedure()
    """Who gets which blocks, and the steps around them."""


def parse_design(
    kind: type[Design], written: RawConfig, files: StudyFiles, added_kinds: tuple[str, ...] = ()
) -> StudyDesign:
    """Return the design that a study file describes, as the class `kind`."""
    study = parse(StudyFile[dict[str, JsonValue]], written, StudyReading(added_kinds=added_kinds, files=files))
    backends = {name: backend.model_copy(update={"name": name}) for name, backend in study.backends.items()}
    with at("assistant"):
        words = words_in(study.assistant or {})
    forms, tasks, (conditions, plan) = standard_forms(words), _tasks(study, files), _conditions(study)
    for name, form in study.forms.items():
        with at("forms", name):
            forms[name] = written_form(name, form, words)
    chosen = plan.tasks if "tasks" in plan.model_fields_set else tuple(name for name in tasks if name != plan.practice)
    reconsent = words("reconsent_text") if plan.reconsent == IN_ENGLISH("reconsent_text") else plan.reconsent
    procedure = plan.model_copy(update={"tasks": chosen, "tasks_from": "", "reconsent": reconsent})
    with at("design"):
        _check_procedure(procedure, conditions, tasks, forms)
        with at("days"):
            _check_days(procedure, forms)
        used = {step.form: forms[step.form] for step in steps_of(procedure) if step.form}
        _check_scales(used.values())
    parts = {"assistant": study.assistant or {}, "backends": backends, "tasks": tasks, "forms": used}
    parts |= {"conditions": conditions, "factors": [(name, list(levels)) for name, levels in study.factors.items()]}
    design = StudyDesign.of(build(kind, dict(study) | parts | {"procedure": procedure, "added_kinds": added_kinds}))
    _check_settings(design, study.factors)
    check_branches(design)
    return design.model_copy(update={"version": _version(design)})


def with_files(design: StudyDesign, version_of: Callable[[str], str | None]) -> StudyDesign:
    """Return the design with the content of the files that its settings name as part of its hash."""
    used = (*settings_by_arm(design, {}).values(), *settings_with_tasks(design, {}))
    names = sorted({name for settings in used for name in settings.files})
    files = {name: version for name in names if (version := version_of(name))}
    design = design.model_copy(update={"files": files, "version": ""})
    return design.model_copy(update={"version": _version(design)})


def _version(design: StudyDesign) -> str:
    # Recruiting one more person changes nothing about what anybody goes through.
    apart = {"added_kinds": True, "procedure": {"participants", "cap"}}
    meant = design.model_dump(mode="json", exclude_defaults=True, exclude=apart)  # type: ignore[arg-type]
    meant = {key: value for key, value in meant.items() if value != {}}
    return hashlib.sha256(json.dumps(meant, sort_keys=True).encode()).hexdigest()[:12] if meant else ""


def _conditions(study: StudyFile[SettingsTable]) -> tuple[dict[str, SettingsTable], Procedure]:
    """Return the conditions with the factors' crossings, and the procedure with those in place of the factors."""
    check_factors(study.factors, study.conditions)
    conditions, plan = dict(study.conditions), study.design
    for name in study.factors:
        with at("factors", name):
            if (name in plan.within) == (name in plan.between):
                raise OzError(f'Under [design], name the factor in just one list, as in within = ["{name}"].')
    for key in ("within", "between"):
        with at("design", key):
            if crossings := expanded(study.factors, study.conditions, getattr(plan, key)):
                conditions, plan = conditions | crossings, plan.model_copy(update={key: tuple(crossings)})
    return conditions, plan


def _check_settings(design: StudyDesign, factors: FactorTables) -> None:
    with at("assistant"):
        refuse_untranslated(design.forms.values(), words_of(opening_settings(design)))
    for name, condition in design.conditions.items():
        with _written_at(factors, name):
            if "task" in condition:
                raise wrong("task", "A condition cannot set the task, which the plan gives. Remove task.")
            if name not in (*design.procedure.within, *design.procedure.between):
                opening_settings(design, condition)
    for group, condition_name in design.arms:
        with _written_at(factors, condition_name, group):
            settings = opening_settings(design, *design.layers(group, condition_name))
            refuse_untranslated(design.forms.values(), words_of(settings))
    settings_with_tasks(design, {})


@contextmanager
def _written_at(factors: FactorTables, condition: str | None, group: str | None = None) -> Iterator[None]:
    """Mark an error as being about a condition, or about the factor's level that has the key at fault."""
    try:
        yield
    except OzError as error:
        levels = [pair for pair in (levels_in(condition) | levels_in(group)).items() if pair[0] in factors]
        setting = (pair for pair in levels if error._place and error._place[0] in factors[pair[0]][pair[1]])
        level = next(setting, levels[0] if levels else None)
        with at("factors", *level) if level else at("conditions", condition or ""):
            raise


def _tasks(study: StudyFile[S], files: StudyFiles) -> dict[str, Task]:
    with at("design", "tasks_from"):
        tasks = {task.name: task for task in files.tasks(source)} if (source := study.design.tasks_from) else {}
    for name, table in study.tasks.items():
        with at("tasks", name):
            if (known := Spellings(tasks).of(name)) != name and known in tasks:
                raise OzError(f"There is a task {known!r} already. To change it, copy that spelling here.")
            tasks[name] = files.task(name, table.model_dump(mode="json", exclude_unset=True), tasks.get(name))
    return tasks


def _check_procedure(
    procedure: Procedure, conditions: Collection[str], tasks: Collection[str], forms: Collection[str]
) -> None:
    choices = {"condition": conditions, "task": tasks, "form": forms}
    for key, what in (_LISTS | {"practice": "task"}).items():
        names = getattr(procedure, key) or ()
        names = [names] if isinstance(names, str) else names
        with at(key):
            for name in names:
                if name == "umux_lite" and name not in choices[what]:
                    raise OzError(
                        "UMUX-Lite's wording is not ours to ship. Add [forms.umux_lite] with its two sentences as "
                        'items = ["...", "..."], and Oz scores it.'
                    )
                if name not in choices[what]:
                    raise unknown(what, name, choices[what])
                if names.count(name) > 1:
                    raise OzError(f"{key} names {name!r} twice. Name it once.")
    if conditions and not (procedure.within or procedure.between):
        raise OzError(
            f"Nobody is given the conditions. Under [design], add within = {json.dumps(list(conditions))} for "
            "everybody to get each, or the same as between for each person to get one."
        )
    for name in set(procedure.within) & set(procedure.between):
        raise wrong("within", f"The condition {name!r} is both in within and in between. Keep it in one.")
    if procedure.reconsent and not procedure.debrief:
        raise wrong("reconsent", "reconsent comes after the reveal, so it needs a debrief. Add one.")


def _check_days(procedure: Procedure, forms: Collection[str]) -> None:
    days = procedure.days
    if procedure.blocks % days.count:
        each = math.lcm(days.count, conditions := max(len(procedure.within), 1)) // conditions
        raise OzError(
            f"{counted(procedure.blocks, 'block')} cannot be shared evenly among {days.count} days. Change the days, "
            f"or set tasks_each = {each} under [design], which makes {each * conditions} blocks."
        )
    with at("forms"):
        for name in days.forms:
            if name not in forms:
                raise unknown("form", name, forms)
            if days.forms.count(name) > 1:
                raise OzError(f"forms names {name!r} twice. Name it once.")


def _check_scales(forms: Collection[Form]) -> None:
    names = [scale.name for form in forms for scale in form.scales]
    for name in names:
        if names.count(name) > 1:
            raise OzError(f"Two forms have a scale named {name!r}, which would be one column. Rename one.")
