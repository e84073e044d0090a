"""What a release offers and stores, a line each. `python -m tests.releases.surface` adds what is new to the pins."""

import dataclasses
import inspect
from pathlib import Path
from types import NoneType
from typing import Literal, get_args, get_origin

import typer
from pydantic import BaseModel, JsonValue

import oz_jupyter as oz
from oz_jupyter import backends, conformance
from oz_jupyter.analysis.codebook import TABLES
from oz_jupyter.analysis.report import Report
from oz_jupyter.cli.main import app
from oz_jupyter.client.callbacks import Event, Subscription
from oz_jupyter.client.classroom import Classroom
from oz_jupyter.client.joined import Joined
from oz_jupyter.client.link import Link
from oz_jupyter.client.permission import Permission
from oz_jupyter.client.reader import Reader
from oz_jupyter.model.design.study_schema import study_schema
from oz_jupyter.model.events import ERASABLE
from oz_jupyter.model.events.catalogue import BODIES
from oz_jupyter.model.rules.handover import Call, Exchange
from oz_jupyter.model.training.scenario import Line, Scenario

HERE = Path(__file__).parent
# No name leads to these, but a public call returns them.
RETURNED = (Call, Classroom, Event, Exchange, Joined, Link, Permission, Reader, Report, Subscription)
MADE_BY_USERS = (oz.Study, backends.Text, backends.Data, backends.ToolStart, backends.ToolEnd, backends.Usage)
FOR_SHIPPED_KINDS = {f"Setup.{name}" for name in ("session", "sockets", "name", "permit", "notify")}


def signature(name, function):
    found = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in found.parameters.values() if each.name != "self"]
    prefix = "async " if inspect.iscoroutinefunction(function) else ""
    return f"{prefix}{name}{inspect.Signature(bare)}"


def members(kind):
    if kind in MADE_BY_USERS:
        yield signature(kind.__name__, kind)
    if issubclass(kind, BaseException):
        yield f"{kind.__name__} is {kind.__base__.__name__}"
    own = {name for base in kind.__mro__ if base.__module__.startswith("oz_jupyter") for name in vars(base)}
    own |= {each.name for each in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    for name in own:
        named, member = f"{kind.__name__}.{name}", getattr(kind, name, None)
        if not name.startswith(("_", "test_")) and named not in FOR_SHIPPED_KINDS:
            yield signature(named, member) if inspect.isfunction(member) else named


def python():
    for module in (oz, oz.analysis, backends, conformance):
        for name in module.__all__:
            named, found = f"{module.__name__}.{name}", getattr(module, name)
            yield signature(named, found) if inspect.isfunction(found) else named
            if inspect.isclass(found) and module is not conformance:
                yield from members(found)
    for kind in RETURNED:
        yield from members(kind)


def command_line():
    for name, command in typer.main.get_command(app).commands.items():
        yield " ".join(["oz", name, *(each.name.upper() for each in command.params if each.opts[0][0] != "-")])
        yield from (f"oz {name} {flag}" for each in command.params for flag in each.opts if flag[0] == "-")


def keys(shape, path):
    """A condition has the keys of the assistant."""
    yield from (f"{path} = {choice}" for choice in shape.get("enum", ()))
    for key, inner in shape.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from keys(inner, f"{path}.{key}") if key != "conditions" else ()
    for within, step in (("additionalProperties", ".*"), ("items", "[]")):
        if isinstance(shape.get(within), dict):
            yield from keys(shape[within], path + step)


def offered():
    columns = (f"column {table.name}.{each.name} {each.kind}" for table in TABLES for each in table.columns)
    drills = (f"drill {kind.__name__.lower()}.{key}" for kind in (Scenario, Line) for key in kind.model_fields)
    return {*python(), *command_line(), *columns, *keys(study_schema(), "study.toml"), *drills}


def inside(annotation):
    annotation = getattr(annotation, "__value__", annotation) if annotation is not JsonValue else None
    yield annotation
    for each in get_args(annotation) if get_origin(annotation) is not Literal else ():
        yield from inside(each)


def stored():
    """Each record's fields. An older log lacks a new one, so a record's required fields are one line."""
    lines, records, seen = set(), list(BODIES.items()), set()
    for name, record in records:
        record.model_rebuild()
        required = sorted(key for key, field in record.model_fields.items() if field.is_required())
        lines.add(" ".join([f"{name} requires:", *required]))
        for key, field in record.model_fields.items():
            lines.add(f"{name}.{key}{' is erasable' if ERASABLE in field.metadata else ''}")
            for each in inside(field.annotation):
                if get_origin(each) is Literal:
                    lines |= {f"{name}.{key} = {choice}" for choice in get_args(each)}
                elif each in (str, int, float, bool, NoneType):
                    lines.add(f"{name}.{key} takes {each.__name__}")
                elif inspect.isclass(each) and issubclass(each, BaseModel) and each not in seen:
                    seen.add(each)
                    records.append((each.__name__, each))
    return lines


PINS = {"offered.txt": offered, "stored.txt": stored}


def pinned(name):
    return set((HERE / name).read_text().splitlines())


if __name__ == "__main__":
    for name, now in PINS.items():
        (HERE / name).touch()
        (HERE / name).write_text("".join(f"{line}\n" for line in sorted(pinned(name) | now())))
