"""A questionnaire: how one is written and stored."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue, StrictBool, create_model

from oz_jupyter.core.errors import OzError, at, unknown, wrong
from oz_jupyter.core.record import build
from oz_jupyter.core.views.page import NUMERIC, Item, ShowIf
from oz_jupyter.core.written import Table, parse, shorthand
from oz_jupyter.features.language.words import IN_ENGLISH, Words
from oz_jupyter.features.procedure.addresses import check_address
from oz_jupyter.features.procedure.forms.questions import Question, completed

Formula = Literal["mean", "sum", "sus", "umux_lite"]
_SHARED_KEYS = ("type", "required", "points", "labels", "min", "max", "step")
"""What a form may say once for all of its items."""
_SHAPES = {"sus": (10, 5), "umux_lite": (2, 7)}


class Scale(Table):
    """A score over some of a form's items."""

    set_by_oz: ClassVar = {"name": ""}

    name: str
    items: tuple[str, ...] = ()
    """The names of the items that are scored.

    By default they are every Likert item and slider that is no check. A matrix's name stands for its rows.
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
    show_if: ShowIf = Field(default_factory=dict)
    """Shows the form only in certain conditions, or after certain answers, as in {condition = "brief"}.

    See [Forms](forms.md#asking-only-some-people).
    """
    shuffle: StrictBool = False
    """Whether each person gets the items in their own order."""
    retries: Annotated[int, Field(ge=0, le=20, strict=True)] = 0
    """How many more tries somebody gets after a wrong answer."""
    if_wrong: Literal["continue", "screen out", "fail"] = "continue"
    """What happens if an answer is still wrong at the last try.

    See [Checks and screening](forms.md#checks-and-screening).
    """


class Form(_FormText):
    """A questionnaire as it is stored, with every item complete."""

    name: str
    items: tuple[Question, ...] = ()
    scales: tuple[Scale, ...] = ()


def _numbered(items: JsonValue) -> JsonValue:
    return {f"q{number}": item for number, item in enumerate(items, 1)} if isinstance(items, list) else items


_Item = Annotated[
    Question, shorthand(lambda given: {"text": given} if isinstance(given, str) else given, str | Question)
]
_Items = Annotated[dict[str, _Item], shorthand(_numbered, dict[str, _Item] | list[_Item])]
_shared: dict[str, Any] = {key: (Item.model_fields[key].annotation, Item.model_fields[key]) for key in _SHARED_KEYS}


class FormTable(_FormText, create_model("SharedKeys", __base__=Table, **_shared)):  # type: ignore[misc]
    """A questionnaire as it is written."""

    items: _Items = Field(default_factory=dict)
    """The questions, such as items.honest = "It was honest.", or a list of such sentences."""
    scales: dict[str, Scale] = Field(default_factory=dict)
    """Scores, such as scales.trust = {items = ["honest", "vague"], reverse = ["vague"]}."""

    def form(self, name: str, words: Words = IN_ENGLISH) -> Form:
        """Return the form as it is stored under that name, with `words` for what it leaves to Oz."""
        if bool(self.url) == bool(self.items):
            raise OzError("A form has either items or, for a survey elsewhere, a url. Give it one of the two.")
        if self.url:
            with at("url"):
                check_address("url", self.url)
        shared = self.model_dump(include=set(_SHARED_KEYS), exclude_unset=True)
        defaults = {"points": 7} | shared if name == "umux_lite" else shared
        items, scales, written_scales = dict[str, Question](), [], self.scales
        for key, item in self.items.items():
            with at("items", key):
                for question in completed(key, item, defaults, words):
                    if items.setdefault(question.name, question) is not question:
                        raise OzError(f"Two items would have the name {question.name!r}. Rename one.")
        for key in ("retries", "if_wrong"):
            if key in self.model_fields_set and all(item.right is None for item in items.values()):
                raise wrong(key, f'{key} is for checks. Give an item its answer, such as right = "Yes".')
        rows = {key: [f"{key}_{row}" for row in item.rows] for key, item in self.items.items() if item.rows}
        if name in _SHAPES and items and "scales" not in self.model_fields_set:
            written_scales = {name: parse(Scale, {"by": name})}
        for key, scale in written_scales.items():
            with at("scales", key):
                scales.append(_scale(key, scale, items, rows))
        return Form(**dict(self) | {"name": name, "items": tuple(items.values()), "scales": scales})


def _scale(name: str, written: Scale, items: Mapping[str, Question], rows: Mapping[str, list[str]]) -> Scale:
    if not re.fullmatch(r"\w+", name):
        raise OzError("A scale's name becomes a column, so write it in letters, digits and underscores.")
    numeric = [item.name for item in items.values() if item.type in NUMERIC]
    rated = [key for key in numeric if items[key].type != "number" and items[key].right is None]
    named = [row for key in written.items for row in rows.get(key, [key])]
    values = written.model_dump(exclude_unset=True) | {"items": named if "items" in written.model_fields_set else rated}
    scale = build(Scale, values | {"name": name})
    for key in (key for key in scale.reverse if key in items and items[key].type == "number"):
        raise OzError(f"{key} is a number, which has no ends to reverse it by. Make it a slider.")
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
