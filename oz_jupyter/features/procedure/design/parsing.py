"""Checks what `study.toml` says, and makes the design of it. Each error knows the table or key that it is about."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Protocol, get_args

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError, at, unknown
from oz_jupyter.core.names import Spellings
from oz_jupyter.core.record import build, listed, table
from oz_jupyter.core.settings.backend import RawConfig, define_backend
from oz_jupyter.core.settings.design import Design, opening_settings
from oz_jupyter.core.settings.places import define_place
from oz_jupyter.features.procedure.addresses import check_address
from oz_jupyter.features.procedure.design.procedure import Order, Procedure, steps_of
from oz_jupyter.features.procedure.design.study import StudyDesign, settings_by_arm
from oz_jupyter.features.procedure.design.tasks import TASK_KEYS, Task
from oz_jupyter.features.procedure.forms.definition import Form, define_form
from oz_jupyter.features.procedure.forms.standard import standard_forms

TABLES = ("seed", "assistant", "backends", "conditions", "tasks", "forms", "design")
DESIGN_KEYS = (*Procedure.model_fields, "tasks_from")
_RECONSENT = "Now that you know how the study worked, may we keep and use your data?"
_LISTS = {"within": "condition", "between": "condition", "tasks": "task"}
_LISTS |= dict.fromkeys(("before", "after_block", "after"), "form")


class StudyFiles(Protocol):
    """The files beside the study file."""

    def text(self, file: str) -> str: ...

    def task(self, name: str, written: RawConfig, base: Task | None) -> Task: ...

    def tasks(self, file_or_folder: str) -> list[Task]: ...

    def participants(self, file: str) -> list[str]: ...


def parse_design(
    kind: type[Design], written: RawConfig, shelf: StudyFiles, added_kinds: tuple[str, ...] = ()
) -> StudyDesign:
    for key in written:
        with at(key):
            if key not in TABLES:
                raise unknown("key", key, TABLES)
    backends = {}
    for name, each in _tables(written, "backends").items():
        with at("backends", name):
            backends[name] = define_backend(name, each, added_kinds)
    forms = dict(standard_forms())
    for name, each in _tables(written, "forms").items():
        with at("forms", name):
            forms[name] = define_form(name, each)
    conditions, plan = _tables(written, "conditions"), _table(written, "design")
    tasks = _tasks(_tables(written, "tasks"), plan, shelf)
    with at("design"):
        procedure = _procedure(plan, shelf, conditions, tasks, forms)
        used = {step.form: forms[step.form] for step in steps_of(procedure) if step.form}
        _check_scales(used.values())
    parts = {"assistant": _table(written, "assistant"), "backends": backends, "conditions": conditions}
    whole = {"tasks": tasks, "forms": used, "procedure": procedure, "added_kinds": added_kinds}
    with at("seed"):
        design = StudyDesign.of(build(kind, {"seed": written.get("seed"), **parts, **whole}))
    _check_settings(design)
    return design.model_copy(update={"version": _version(design)})


def with_files(design: StudyDesign, version_of: Callable[[str], str | None]) -> StudyDesign:
    """Return the design with the content of the files that its settings name as part of its hash."""
    names = sorted({name for settings in settings_by_arm(design, {}).values() for name in settings.files})
    files = {name: version for name in names if (version := version_of(name))}
    design = design.model_copy(update={"files": files, "version": ""})
    return design.model_copy(update={"version": _version(design)})


def _version(design: StudyDesign) -> str:
    # Recruiting one more person changes nothing about what anybody goes through.
    apart = {"added_kinds": True, "procedure": {"participants", "cap"}}
    meant = design.model_dump(mode="json", exclude_defaults=True, exclude=apart)  # type: ignore[arg-type]
    meant = {key: value for key, value in meant.items() if value != {}}
    return hashlib.sha256(json.dumps(meant, sort_keys=True).encode()).hexdigest()[:12] if meant else ""


def _check_settings(design: StudyDesign) -> None:
    with at("assistant"):
        opening_settings(design)
    for name, condition in design.conditions.items():
        with at("conditions", name):
            if "task" in condition:
                raise OzError("A condition cannot set the task, which the plan gives. Remove task.")
            if name not in (*design.procedure.within, *design.procedure.between):
                opening_settings(design, condition)
    for group, condition_name in design.arms:
        with at("conditions", condition_name or ""):
            opening_settings(design, *design.layers(group, condition_name))


def _tasks(own: Mapping[str, dict[str, JsonValue]], plan: RawConfig, shelf: StudyFiles) -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    with at("design", "tasks_from"):
        if not isinstance(source := plan.get("tasks_from", ""), str):
            raise OzError('tasks_from names one table or one folder of notebooks, such as "tasks.csv".')
        tasks |= {task.name: task for task in shelf.tasks(source)} if source else {}
    for name, each in own.items():
        with at("tasks", name):
            if (known := Spellings(tasks).of(name)) != name and known in tasks:
                raise OzError(f"There is a task {known!r} already. To change it, copy that spelling here.")
            tasks[name] = shelf.task(name, table("a task", each, TASK_KEYS, 'prompt = "Sort it."'), tasks.get(name))
    return tasks


def _procedure(
    plan: dict[str, JsonValue],
    shelf: StudyFiles,
    conditions: Collection[str],
    tasks: Collection[str],
    forms: Collection[str],
) -> Procedure:
    written = table("[design]", plan, DESIGN_KEYS, 'within = ["a", "b"]')
    values: dict[str, object] = {
        **written,
        **{key: listed(written[key]) for key in (*_LISTS, "trained") if key in written},
    }
    if isinstance(plan.get("tasks"), str) and re.search(r"\.\w+$|/$", str(plan["tasks"])):
        raise OzError(f'tasks lists names. To load tasks, write tasks_from = "{plan["tasks"]}".')
    values.setdefault("tasks", [name for name in tasks if name != written.get("practice")])
    if written.get("order", "balanced") not in get_args(Order):
        raise unknown("order", written["order"], get_args(Order))
    for key in written.keys() & {"consent", "debrief", "reconsent"}:
        with at(key):
            values[key] = _text(key, written[key], shelf)
    with at("participants"):
        if isinstance(people := written.get("participants"), str):
            values["participants"] = shelf.participants(people)
        elif isinstance(people, list) and not all(isinstance(each, str) for each in people):
            raise OzError('Put each id between quotes, as in participants = ["007", "008"].')
        elif isinstance(people, list):
            values["participants"] = list(dict.fromkeys(map(Spellings().of, map(str, people))))
    with at("tests_run_in"):
        values["tests_run_in"] = define_place(written.get("tests_run_in", "sandbox"))
    with at("code"):
        if not isinstance(written.get("code", True), bool | str):
            raise OzError('code is true, for one for each person, or text between quotes, as in code = "C7K2".')
    procedure = build(Procedure, values)
    _check_names(procedure, conditions, tasks, forms)
    if procedure.redirect is not None:
        check_address("redirect", procedure.redirect)
    if procedure.reconsent and not procedure.debrief:
        raise OzError("reconsent comes after the reveal, so it needs a debrief. Add one.")
    return procedure


def _check_names(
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
        raise OzError(f"The condition {name!r} is both in within and in between. Keep it in one.")


def _check_scales(forms: Collection[Form]) -> None:
    names = [scale.name for form in forms for scale in form.scales]
    for name in names:
        if names.count(name) > 1:
            raise OzError(f"Two forms have a scale named {name!r}, which would be one column. Rename one.")


def _text(key: str, given: JsonValue, shelf: StudyFiles) -> str | None:
    if given is False or (given is True and key == "reconsent"):
        return _RECONSENT if given else None
    example = f'{key} = """Some text.""" or {key} = {{file = "{key}.md"}}'
    if isinstance(given, str):
        if re.fullmatch(r"[^\n]{1,100}\.(md|txt|html|docx?|pdf)", given.strip(), re.IGNORECASE):
            raise OzError(
                f'People would be shown just those words. To show the file, write {key} = {{file = "{given}"}}.'
            )
        text = given
    elif isinstance(given, dict) and given.keys() == {"file"} and isinstance(given["file"], str):
        text = shelf.text(given["file"])
    else:
        raise OzError(f"Write {example}.")
    if not text.strip():
        raise OzError(f"The {key} text is empty. Write {example}, or remove the key.")
    return text.strip()


def _tables(written: RawConfig, key: str) -> dict[str, dict[str, JsonValue]]:
    outer = _table(written, key)
    with at(key):
        return {name: _table(outer, name) for name in outer}


def _table(written: RawConfig, key: str) -> dict[str, JsonValue]:
    value = written.get(key, {})
    with at(key):
        if not isinstance(value, dict):
            raise OzError(f"{key!r} must be a table of keys and values, under a heading in square brackets.")
    return value
