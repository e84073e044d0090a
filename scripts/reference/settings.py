"""Writes the page that describes every key of `study.toml`, and of a drill's file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic.fields import FieldInfo

from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.settings.places import Place
from oz_jupyter.core.written import Table
from oz_jupyter.features.procedure.design.parsing import StudyFile
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.scenario import Scenario
from oz_jupyter.files.study_schema import ForToml, study_schema
from scripts.reference.markdown import either, page, table

Shape = dict[str, Any]
"""A part of a JSON Schema."""

_PREFACE = """This page lists every key of a study's `study.toml`. All its tables are optional.
A file or folder is named by its path from the study's folder."""
_SETTINGS = """A setting goes under `[assistant]` for every session, under `[conditions.NAME]` for one condition,
or in a call such as `study.session("P01", level="review")`. In Python, a table such as `{wait_s = 8}` is a dict,
`{"wait_s": 8}`, and `true` is `True`."""
_SECTIONS = {
    "Backend": "Backends",
    "Place": "Environments",
    "TaskTable": "Tasks",
    "FormTable": "Forms",
    "Procedure": "The design",
    "TextFile": "Text in a file",
    "Scenario": "A drill's file",
}
"""The heading of each table that has a section. Any other table follows the first key that takes it."""
_OPENINGS = {
    "Backend": "Write these under `[backends.NAME]`, or as a table wherever a backend is named.",
    "Place": "Where a program runs. Give its kind alone, a wrapper's command as a list, or this table.",
    "TaskTable": "Write these under `[tasks.NAME]`.",
    "FormTable": "Write these under `[forms.NAME]`. A key that an item also has sets the default for the form's items.",
    "Procedure": "Write these under `[design]`.",
    "TextFile": 'A long text can be kept in a file, as in `consent = {file = "consent.md"}`.',
    "Scenario": "A [drill](training.md) of your own is a file `drills/NAME.toml` in the study's folder.",
}
_NOUNS = {"string": "a text", "integer": "a whole number", "number": "a number", "boolean": "`true` or `false`"}
_BOUNDS = {"minimum": "at least", "exclusiveMinimum": "above", "maximum": "at most", "exclusiveMaximum": "below"}


def settings_page() -> str:
    """Return `settings.md`."""
    return page("Settings and study.toml", _Page().blocks())


class _Page:
    """Takes the forms of each key from the JSON Schema, and its words and default from its declaration."""

    def __init__(self) -> None:
        study, drill = study_schema(), Scenario.model_json_schema(schema_generator=ForToml)
        self._shapes: dict[str, Shape] = study["$defs"] | drill["$defs"] | {"StudyFile": study, "Scenario": drill}
        self._models = {model.__name__: model for model in _subclasses(Table)}
        self._models |= {"Settings": FEATURES.settings_type, "StudyFile": StudyFile}
        self._headings = _SECTIONS | {"Settings": "Settings"}
        self._waiting: list[str] = []

    def blocks(self) -> Iterator[str]:
        yield from (_PREFACE, *self._table("StudyFile", "", 2), "## Settings", _SETTINGS)
        for key, shape, field in self._keys("Settings"):
            takes, default = self._takes(shape, key), _default(field)
            yield from (f"### `{key}`", _meaning(field), f"Takes {takes}." + f" Default: {default}." * bool(default))
            for name in self._take_waiting():
                yield from self._table(name, f"{key}.", 4)
        for name, heading in _SECTIONS.items():
            yield from (f"## {heading}", _OPENINGS[name], *self._table(name, "", 3))

    def _table(self, name: str, path: str, depth: int) -> Iterator[str]:
        rows = [
            (f"`{key}`", self._takes(shape, path + key), _default(field), _meaning(field))
            for key, shape, field in self._keys(name)
        ]
        yield table(("Key", "Takes", "Default", "Meaning"), rows)
        for inner in self._take_waiting():
            yield f"{'#' * depth} `{self._headings[inner]}`"
            yield from self._table(inner, f"{self._headings[inner]}.", depth + 1)

    def _keys(self, name: str) -> Iterator[tuple[str, Shape, FieldInfo]]:
        fields = self._models[name].model_fields
        return ((key, shape, fields[key]) for key, shape in self._shapes[name]["properties"].items())

    def _take_waiting(self) -> list[str]:
        waiting, self._waiting = self._waiting, []
        return waiting

    def _takes(self, shape: Shape, path: str) -> str:
        """Return the forms in which a value can be written, in words."""
        if name := shape.get("$ref", "").rpartition("/")[2]:
            return "any value" if name == "JsonValue" else self._link(name, path)
        if forms := shape.get("anyOf"):
            if {"$ref": "#/$defs/Place"} in forms:
                return "[an environment](#environments)"
            listed = next((form for form in forms if "items" in form), None)
            item = listed["items"] if listed else {}
            singles = item.get("anyOf", [item])
            if listed and all(single in forms for single in singles):
                rest = [form for form in forms if form is not listed and form not in singles]
                said = [self._takes(item, path), "a list of those", *(self._takes(form, path) for form in rest)]
            else:
                said = [self._takes(form, path) for form in forms]
            return ("; or " if any(", " in form for form in said) else ", or ").join(said)
        if "enum" in shape or "const" in shape:
            return either([f"`{json.dumps(word)}`" for word in shape.get("enum") or [shape["const"]]])
        if shape["type"] == "array":
            return f"a list, each {self._takes(shape['items'], path)}" if "items" in shape else "a list of two numbers"
        if shape["type"] == "object":
            inner = self._takes(shape["additionalProperties"], path)
            return "a table" if inner == "any value" else f"named entries, each {inner}"
        keys = [key for key in _BOUNDS if key in shape and not (key == "minimum" and "exclusiveMinimum" in shape)]
        bounds = " and ".join(f"{_BOUNDS[key]} {shape[key]:g}" for key in keys)
        return _NOUNS[shape["type"]] + f" ({bounds})" * bool(bounds)

    def _link(self, name: str, path: str) -> str:
        if name not in self._headings:
            self._headings[name] = path
            self._waiting.append(name)
        anchor = re.sub(r"[^\w -]", "", self._headings[name].lower()).replace(" ", "-")
        return f"[a table](#{anchor})"


def _subclasses(model: type[Table]) -> Iterator[type[Table]]:
    for subclass in model.__subclasses__():
        yield from (subclass, *_subclasses(subclass))


def _meaning(field: FieldInfo) -> str:
    """Return a key's description, with its examples in braces shown as code."""
    return re.sub(r"(`[^`]*`)|(\[?\{[^{}]*\}\]?)", lambda found: found[1] or f"`{found[2]}`", field.description or "")


def _default(field: FieldInfo) -> str:
    """Return the default as it is written, or "" if it is empty or the description has it."""
    if "By default" in (field.description or ""):
        return ""
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    value = value.kind if isinstance(value, Backend | Place) else value
    if isinstance(value, Table) or value in (None, "", (), {}):
        return ""
    return f"`{value:g}`" if isinstance(value, float) else f"`{json.dumps(value, ensure_ascii=False)}`"
