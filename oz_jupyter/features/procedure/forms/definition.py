"""A questionnaire: how one is written, and which answers it takes."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue, create_model

from oz_jupyter.core.errors import OzError, at, unknown
from oz_jupyter.core.record import build
from oz_jupyter.core.views.page import LONGEST_ANSWER, Item
from oz_jupyter.core.written import Table, parse, shorthand
from oz_jupyter.features.procedure.addresses import check_address

Formula = Literal["mean", "sum", "sus", "umux_lite"]
_ITEM_KEYS: dict[str, tuple[str, ...]] = {
    "likert": ("points", "labels"),
    "slider": ("min", "max", "step", "labels"),
    "choice": ("options", "multiple"),
    "ranking": ("options",),
    "text": (),
}
_SHARED_KEYS = ("type", "required", "points", "labels", "min", "max", "step")
"""What a form may say once for all of its items."""
_AGREEMENT = ("Strongly disagree", "Strongly agree")
_SHAPES = {"sus": (10, 5), "umux_lite": (2, 7)}


class Scale(Table):
    """A score over some of a form's items."""

    set_by_oz: ClassVar = {"name": ""}

    name: str
    items: tuple[str, ...] = ()
    """The names of the items that are scored.

    By default they are every Likert item and slider.
    """
    reverse: tuple[str, ...] = ()
    """The names of the items that are reversed."""
    by: Formula = "mean"
    """How the score is worked out.

    It is missing if any of its items was skipped.
    """


class _FormText(Table):
    title: str = ""
    """The form's heading."""
    text: str = ""
    """The form's instructions, in Markdown."""
    credit: str = ""
    """Whose questionnaire it is, to show on the page."""
    url: str | None = None
    """The address of a survey elsewhere, in place of items.

    It can hold `{participant}`, `{session}`, `{recruiter_id}`, `{block}` and `{code}`.
    """


class Form(_FormText):
    """A questionnaire as it is stored, with every item complete."""

    name: str
    items: tuple[Item, ...] = ()
    scales: tuple[Scale, ...] = ()


def _numbered(items: JsonValue) -> JsonValue:
    return {f"q{number}": item for number, item in enumerate(items, 1)} if isinstance(items, list) else items


_Item = Annotated[Item, shorthand(lambda given: {"text": given} if isinstance(given, str) else given, str | Item)]
_Items = Annotated[dict[str, _Item], shorthand(_numbered, dict[str, _Item] | list[_Item])]
_shared: dict[str, Any] = {key: (Item.model_fields[key].annotation, Item.model_fields[key]) for key in _SHARED_KEYS}


class FormTable(_FormText, create_model("SharedKeys", __base__=Table, **_shared)):  # type: ignore[misc]
    """A questionnaire as it is written."""

    items: _Items = Field(default_factory=dict)
    """The questions, such as items.honest = "It was honest.", or a list of such sentences."""
    scales: dict[str, Scale] = Field(default_factory=dict)
    """Scores, such as scales.trust = {items = ["honest", "vague"], reverse = ["vague"]}."""

    def form(self, name: str) -> Form:
        """Return the form as it is stored under that name."""
        if bool(self.url) == bool(self.items):
            raise OzError("A form has either items or, for a survey elsewhere, a url. Give it one of the two.")
        if self.url:
            with at("url"):
                check_address("url", self.url)
        shared = self.model_dump(include=set(_SHARED_KEYS), exclude_unset=True)
        defaults = {"points": 7} | shared if name == "umux_lite" else shared
        items, scales, written_scales = {}, [], self.scales
        for key, item in self.items.items():
            with at("items", key):
                items[key] = _item(key, item, defaults)
        if name in _SHAPES and items and "scales" not in self.model_fields_set:
            written_scales = {name: parse(Scale, {"by": name})}
        for key, scale in written_scales.items():
            with at("scales", key):
                scales.append(_scale(key, scale, items))
        return Form(**dict(self) | {"name": name, "items": tuple(items.values()), "scales": scales})


def checked_answers(form: Form, given: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """Return the answers without those that were skipped, or raise an error that a participant may be shown."""
    items = {item.name: item for item in form.items}
    for name in given.keys() - items.keys():
        raise unknown("question", name, items)
    answers = {name: answer for name, answer in given.items() if not _skipped(answer)}
    for item in form.items:
        if item.name not in answers and item.required:
            raise OzError(f"This question needs an answer: {item.text}")
        if item.name in answers and not item.takes(answers[item.name]):
            raise OzError(f"That is not a possible answer to: {item.text} {_wanted(item)}")
    return answers


def _skipped(answer: JsonValue) -> bool:
    return answer is None or answer == [] or (isinstance(answer, str) and not answer.strip())


def _wanted(item: Item) -> str:
    options = ", ".join(item.options)
    return {
        "likert": f"Give a whole number from 1 to {item.points}.",
        "slider": f"Give a number from {item.min:g} to {item.max:g}, in steps of {item.step:g}.",
        "choice": f"Choose {'a list ' if item.multiple else ''}from: {options}.",
        "ranking": f"Put all of these in order: {options}.",
        "text": f"Give text of at most {LONGEST_ANSWER:,} characters.",
    }[item.type]


def _item(name: str, written: Item, defaults: Mapping[str, Any]) -> Item:
    guess = "choice" if "options" in written.model_fields_set else defaults.get("type", "likert")
    kind = written.type if "type" in written.model_fields_set else guess
    keys = ("type", "text", "required", *_ITEM_KEYS[kind])
    written.check_keys(f"A {kind} item", keys)
    inherited = {key: value for key, value in defaults.items() if key in keys}
    if "type" in defaults and kind != defaults["type"]:
        inherited.pop("labels", None)
    values = {**inherited, **written.model_dump(exclude_unset=True), "name": name, "type": kind}
    labels = values.setdefault("labels", _AGREEMENT if kind == "likert" else ())
    item = build(Item, {"points": len(labels) if len(labels) > 2 and kind == "likert" else 5, **values})
    if len(item.labels) not in (0, 2, item.points if kind == "likert" else 2):
        raise OzError("Give two labels, for the ends, or for a Likert item one for each point.")
    if item.min >= item.max:
        raise OzError("A slider's min must be below its max.")
    if math.isinf(item.max - item.min):
        raise OzError("A slider's min and max are too far apart. Give a narrower range.")
    if "options" in keys and (len(item.options) < 2 or len(set(item.options)) < len(item.options)):
        raise OzError(f'A {kind} item needs two or more different options, such as options = ["Yes", "No"].')
    return item


def _scale(name: str, written: Scale, items: Mapping[str, Item]) -> Scale:
    if not re.fullmatch(r"\w+", name):
        raise OzError("A scale's name becomes a column, so write it in letters, digits and underscores.")
    numeric = [item.name for item in items.values() if item.type in ("likert", "slider")]
    scale = build(Scale, {"items": numeric, **written.model_dump(exclude_unset=True), "name": name})
    for key in scale.items:
        if key not in numeric:
            raise unknown("Likert or slider item", key, numeric)
    for key in set(scale.reverse) - set(scale.items):
        raise unknown("item of this scale:", key, scale.items)
    if not scale.items or len(set(scale.items)) < len(scale.items):
        raise OzError("A scale needs one or more Likert or slider items, each named once.")
    if scale.by in _SHAPES:
        count, points = _SHAPES[scale.by]
        if [items[key].ends for key in scale.items] != [(1, points)] * count or scale.reverse:
            raise OzError(f"{scale.by} is scored from {count} Likert items of {points} points, with none reversed.")
    return scale
