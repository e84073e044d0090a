"""Writes the settings as a TypedDict, since a type checker cannot follow how the features' classes are joined."""

import subprocess
import sys
from typing import Any

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.settings import KeyTrait
from oz_jupyter.core.written import parse
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.files.study_schema import study_schema

_HEAD = '''"""The settings as keywords, for type checkers. `make reference` writes this file from their declarations."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict


class SettingKeywords(TypedDict, total=False):
    """What `study.session` and the other calls that take settings accept."""

'''
_PLAIN = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "Mapping[str, Any]"}


def keywords_module() -> str:
    """Return the source of `client/setting_keywords.py`."""
    settings, definitions = FEATURES.settings_type, study_schema()["$defs"]
    lines = []
    for key, shape in definitions["Settings"]["properties"].items():
        types = _types(shape, definitions)
        is_backend = key in settings.keys_with(KeyTrait.NAMES_BACKENDS) and "str" in types
        types += ["Callable[..., Any]"] * is_backend + ["None"] * _takes_none(key)
        lines.append(f"    {key}: {' | '.join(types)}\n")
    formatter = [sys.executable, "-m", "ruff", "format", "--line-length=120", "-"]
    return subprocess.run(formatter, input=_HEAD + "".join(lines), stdout=subprocess.PIPE, text=True, check=True).stdout


def _types(shape: dict[str, Any], definitions: dict[str, Any]) -> list[str]:
    """Return the Python types of the forms in which a value can be written."""
    if "$ref" in shape:
        return _types(definitions[shape["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in shape:
        return list(dict.fromkeys(name for form in shape["anyOf"] for name in _types(form, definitions)))
    if "enum" in shape:
        return [f"Literal{shape['enum']!r}"]
    if shape["type"] == "array":
        return [f"Sequence[{' | '.join(_types(shape['items'], definitions))}]"]
    return ["str", "PathLike[str]"] if shape.get("format") == "path" else [_PLAIN[shape["type"]]]


def _takes_none(key: str) -> bool:
    try:
        parse(FEATURES.settings_type, {key: None})
    except OzError:
        return False
    return True
