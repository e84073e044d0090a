"""A questionnaire: how one is written, and which answers it takes."""

import math
import re
from collections.abc import Mapping
from typing import Literal, get_args

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError, at, unknown
from oz_jupyter.core.record import Record, build, table
from oz_jupyter.core.views.page import LONGEST_ANSWER, Item, ItemType
from oz_jupyter.features.procedure.addresses import check_address

Formula = Literal["mean", "sum", "sus", "umux_lite"]
ITEM_KEYS: dict[str, tuple[str, ...]] = {
    "likert": ("points", "labels"),
    "slider": ("min", "max", "step", "labels"),
    "choice": ("options", "multiple"),
    "ranking": ("options",),
    "text": (),
}
SHARED_KEYS = ("type", "required", "points", "labels", "min", "max", "step")
"""What a form may say once for all of its items."""
FORM_KEYS = ("title", "text", "credit", "url", "items", "scales", *SHARED_KEYS)
_AGREEMENT = ("Strongly disagree", "Strongly agree")
_SHAPES = {"sus": (10, 5), "umux_lite": (2, 7)}


class Scale(Record):
    name: str
    items: tuple[str, ...]
    reverse: tuple[str, ...] = ()
    by: Formula = "mean"


class Form(Record):
    name: str
    title: str = ""
    text: str = ""
    credit: str = ""
    url: str | None = None
    items: tuple[Item, ...] = ()
    scales: tuple[Scale, ...] = ()


def define_form(name: str, given: JsonValue) -> Form:
    written = table("a form", given, FORM_KEYS, '[forms.trust] and then items.honest = "It was honest."')
    if bool(written.get("url")) == bool(written.get("items")):
        raise OzError("A form has either items or, for a survey elsewhere, a url. Give it one of the two.")
    shared = {"points": 7} if name == "umux_lite" else {}
    defaults = shared | {key: written[key] for key in SHARED_KEYS if key in written}
    items = {}
    for key, each in _named(written.get("items", {})).items():
        with at("items", key):
            items[key] = _item(key, each, defaults)
    scales = written.get("scales", {name: {"by": name}} if name in _SHAPES and items else {})
    if not isinstance(scales, dict):
        raise OzError('scales are written like scales.trust = {items = ["honest", "vague"], reverse = ["vague"]}.')
    defined = []
    for key, each in scales.items():
        with at("scales", key):
            defined.append(_scale(key, each, items))
    form = build(Form, {**written, "name": name, "items": tuple(items.values()), "scales": defined})
    if form.url:
        check_address("url", form.url)
    return form


def checked_answers(form: Form, given: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """Without those that were skipped. A participant may be shown the errors."""
    items = {item.name: item for item in form.items}
    for name in given.keys() - items.keys():
        raise unknown("question", name, items)
    answers = {name: each for name, each in given.items() if not _skipped(each)}
    for item in form.items:
        if item.name not in answers and item.required:
            raise OzError(f"This question needs an answer: {item.text}")
        if item.name in answers and not item.takes(answers[item.name]):
            raise OzError(f"That is not a possible answer to: {item.text} {_wanted(item)}")
    return answers


def _skipped(answer: JsonValue) -> bool:
    return answer is None or answer == [] or (isinstance(answer, str) and not answer.strip())


def _wanted(item: Item) -> str:
    listed = ", ".join(item.options)
    return {
        "likert": f"Give a whole number from 1 to {item.points}.",
        "slider": f"Give a number from {item.min:g} to {item.max:g}, in steps of {item.step:g}.",
        "choice": f"Choose {'a list ' if item.multiple else ''}from: {listed}.",
        "ranking": f"Put all of these in order: {listed}.",
        "text": f"Give text of at most {LONGEST_ANSWER:,} characters.",
    }[item.type]


def _named(items: JsonValue) -> dict[str, JsonValue]:
    if isinstance(items, list):
        return {f"q{number}": each for number, each in enumerate(items, 1)}
    if not isinstance(items, dict):
        raise OzError('items are written like items.honest = "It was honest.", or as a list of such sentences.')
    return items


def _item(name: str, given: JsonValue, defaults: Mapping[str, JsonValue]) -> Item:
    own: JsonValue = {"text": given} if isinstance(given, str) else given
    guess = "choice" if isinstance(own, dict) and "options" in own else defaults.get("type", "likert")
    kind = own.get("type", guess) if isinstance(own, dict) else guess
    if not isinstance(kind, str) or kind not in ITEM_KEYS:
        raise unknown("type of item:", kind, get_args(ItemType))
    keys = ("type", "text", "required", *ITEM_KEYS[kind])
    written = table(f"a {kind} item", own, keys, '{type = "text", text = "What would you change?"}')
    inherited = {key: value for key, value in defaults.items() if key in keys}
    if "type" in defaults and kind != defaults["type"]:
        inherited.pop("labels", None)
    values = {**inherited, **written, "name": name, "type": kind}
    labels = values.get("labels", list(_AGREEMENT) if kind == "likert" else [])
    points = len(labels) if isinstance(labels, list) and len(labels) > 2 and kind == "likert" else 5
    item = build(Item, {"points": points, **values, "labels": labels})
    if len(item.labels) not in (0, 2, item.points if kind == "likert" else 2):
        raise OzError("Give two labels, for the ends, or for a Likert item one for each point.")
    if item.min >= item.max:
        raise OzError("A slider's min must be below its max.")
    if math.isinf(item.max - item.min):
        raise OzError("A slider's min and max are too far apart. Give a narrower range.")
    if "options" in keys and (len(item.options) < 2 or len(set(item.options)) < len(item.options)):
        raise OzError(f'A {kind} item needs two or more different options, such as options = ["Yes", "No"].')
    return item


def _scale(name: str, given: JsonValue, items: Mapping[str, Item]) -> Scale:
    written = table("a scale", given, ("items", "reverse", "by"), '{items = ["a", "b"], reverse = ["b"], by = "mean"}')
    if written.get("by", "mean") not in get_args(Formula):
        raise unknown("way to score:", written["by"], get_args(Formula))
    if not re.fullmatch(r"\w+", name):
        raise OzError("A scale's name becomes a column, so write it in letters, digits and underscores.")
    numeric = [item.name for item in items.values() if item.type in ("likert", "slider")]
    scale = build(Scale, {"items": numeric, **written, "name": name})
    for each in scale.items:
        if each not in numeric:
            raise unknown("Likert or slider item", each, numeric)
    for each in set(scale.reverse) - set(scale.items):
        raise unknown("item of this scale:", each, scale.items)
    if not scale.items or len(set(scale.items)) < len(scale.items):
        raise OzError("A scale needs one or more Likert or slider items, each named once.")
    if scale.by in _SHAPES:
        count, points = _SHAPES[scale.by]
        if [items[each].ends for each in scale.items] != [(1, points)] * count or scale.reverse:
            raise OzError(f"{scale.by} is scored from {count} Likert items of {points} points, with none reversed.")
    return scale
