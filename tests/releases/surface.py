"""Lists what a user's program can name: calls, settings, columns and flags, a line each."""

import dataclasses
import inspect
import re

import typer

import oz_jupyter as oz
from oz_jupyter import backends, conformance
from oz_jupyter.analysis.codebook import TABLES
from oz_jupyter.analysis.report.html_report import ReportFiles
from oz_jupyter.cli.main import app
from oz_jupyter.client.callbacks import CallbackEvent, Subscription
from oz_jupyter.client.classroom import Classroom
from oz_jupyter.client.joined import Joined
from oz_jupyter.client.link import Link
from oz_jupyter.client.permission import Permission
from oz_jupyter.client.reader import Reader
from oz_jupyter.core.prompt import Exchange, PastCall
from oz_jupyter.features.training.scenario import Line, Scenario
from oz_jupyter.files.study_schema import study_schema
from tests.docs.manual import PAGES, REFERENCE
from tests.releases.frames import FRAMES

# No name leads to these classes, so each is pinned under the word that the manual has for its objects.
RETURNED = {
    "call": PastCall,
    "classroom": Classroom,
    "event": CallbackEvent,
    "exchange": Exchange,
    "oz.join()": Joined,
    "link": Link,
    "permission": Permission,
    "oz.read()": Reader,
    "report": ReportFiles,
    "subscription": Subscription,
}
# Private, though the manual has these words in another sense.
NAMESAKES = {"Setup.session", "Setup.name"}
MADE_BY_USERS = (oz.Study, backends.Text, backends.Data, backends.ToolStart, backends.ToolEnd, backends.Usage)


def signature(name, function):
    found = inspect.signature(inspect.unwrap(function))  # With `**settings`, whose keys `study.toml` pins.
    bare = [each.replace(annotation=each.empty) for each in found.parameters.values() if each.name != "self"]
    prefix = "async " if inspect.iscoroutinefunction(function) else ""
    return f"{prefix}{name}{inspect.Signature(bare)}"


def members(label, kind):
    if kind in MADE_BY_USERS:
        yield signature(label, kind)
    if issubclass(kind, BaseException):
        yield f"{label} is {kind.__base__.__name__}"
    own = {name for base in kind.__mro__ if base.__module__.startswith("oz_jupyter") for name in vars(base)}
    own |= {each.name for each in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    for name in own:
        if not name.startswith("_"):
            member = getattr(kind, name, None)
            yield signature(f"{label}.{name}", member) if inspect.isfunction(member) else f"{label}.{name}"


def python():
    for module in (oz, oz.analysis, backends, conformance):
        for name in module.__all__:
            named, found = f"{module.__name__}.{name}", getattr(module, name)
            yield signature(named, found) if inspect.isfunction(found) else named
            if inspect.isclass(found) and module is not conformance:
                yield from members(name, found)
    for label, kind in RETURNED.items():
        yield from members(label, kind)


def command_line():
    for name, command in typer.main.get_command(app).commands.items():
        yield " ".join(["oz", name, *(each.name.upper() for each in command.params if each.opts[0][0] != "-")])
        yield from (f"oz {name} {flag}" for each in command.params for flag in each.opts if flag[0] == "-")


def keys(shape, path, definitions):
    """A condition has the keys of the assistant."""
    shape = definitions[shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape
    yield from (f"{path} = {choice}" for choice in shape.get("enum", ()))
    for form in shape.get("anyOf", ()):
        yield from keys(form, path, definitions)
    for key, inner in shape.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from keys(inner, f"{path}.{key}", definitions) if key != "conditions" else ()
    for within, step in (("additionalProperties", ".*"), ("items", "[]")):
        if isinstance(shape.get(within), dict):
            yield from keys(shape[within], path + step, definitions)


def offered():
    """The sample's own rows pin the columns of the frames that it keeps."""
    tables = [table for table in TABLES if table.name not in FRAMES]
    columns = (f"column {table.name}.{each.name}" for table in tables for each in table.columns)
    models = {"drill": Scenario, "drill.turns[]": Line}
    drills = (f"{label}.{key}" for label, model in models.items() for key in model.model_fields)
    schema = study_schema()
    return {*python(), *command_line(), *columns, *keys(schema, "study.toml", schema["$defs"]), *drills}


def shown_in_manual():
    """Return the commands and flags, which `--help` shows, and each line whose last name the manual has as code."""
    text = "".join(
        page.read_text() for page in (*PAGES, *REFERENCE) if page.stem not in ("architecture", "contributing")
    )
    words = set(re.findall(r"[\w-]+", " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))))
    shown = {line for line in offered() if re.findall(r"[\w-]+", re.sub(r"\([^)].*", "", line))[-1] in words}
    return (shown - NAMESAKES) | set(command_line())
