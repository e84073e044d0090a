"""One question of a form: how it is written, and which answer is right."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import Field, JsonValue, StrictBool

from oz_jupyter.core.errors import OzError, wrong
from oz_jupyter.core.record import build
from oz_jupyter.core.views.page import LONGEST_ANSWER, NUMERIC, Item
from oz_jupyter.features.language.words import IN_ENGLISH, Words, phrase

_KEYS: dict[str, tuple[str, ...]] = {
    "likert": ("points", "labels", "rows", "shuffle", "right"),
    "slider": ("min", "max", "step", "labels", "right"),
    "number": ("min", "max", "step", "right"),
    "choice": ("options", "multiple", "other", "rows", "shuffle", "right"),
    "ranking": ("options", "shuffle", "right"),
    "text": ("right",),
}
_LARGEST_NUMBER = 1e9


class Question(Item):
    """One question of a form."""

    # These fields never reach the participant, who is sent an `Item`.
    rows: dict[str, str] = Field(default_factory=dict)
    """Makes a Likert item or a choice a matrix, with a row for each of these, such as {fast = "It was fast."}.

    Each row is an item, with a name such as `ease_fast`.
    """
    shuffle: StrictBool = False
    """Whether each person gets the rows of a matrix, or else the options, in their own order."""
    right: JsonValue = None
    """The right answer, a list of those that are right, or for a number a range such as {min = 18}.

    For a ranking, or a choice of several, the list is the one right answer.
    """

    def is_right(self, answer: JsonValue) -> bool | None:
        """Return whether an answer is right, or None if this is no check."""
        if (right := self.right) is None or answer is None:
            return None if right is None else False
        if isinstance(right, dict):
            low, high = (float(str(right.get(key, end))) for key, end in (("min", -math.inf), ("max", math.inf)))
            return isinstance(answer, int | float) and low <= answer <= high
        wanted, given = right if isinstance(right, list) else [right], self.chosen(answer)
        if self.type == "text":
            return str(answer).casefold().split() in [str(words).casefold().split() for words in wanted]
        if self.type == "ranking":
            return given == wanted
        return set(map(str, given)) == set(map(str, wanted)) if self.multiple else given[0] in wanted

    def could_be(self, value: JsonValue) -> bool:
        """Return whether somebody could choose or give this one value."""
        return value in (*self.options, self.other or None) if self.options else self.takes(value)

    @property
    def wanted(self) -> str:
        """What it takes, in words for a participant."""
        options = ", ".join(self.options)
        number = phrase("wants_number", low=self.min, high=self.max, step=self.step)
        return {
            "likert": phrase("wants_point", high=self.points),
            "slider": number,
            "number": number,
            "choice": phrase("wants_choices" if self.multiple else "wants_choice", options=options),
            "ranking": phrase("wants_ranking", options=options),
            "text": phrase("wants_text", limit=LONGEST_ANSWER),
        }[self.type]


def completed(name: str, written: Question, defaults: Mapping[str, Any], words: Words) -> Iterator[Question]:
    """Yield a question as it is stored, with its form's defaults. A matrix yields one for each row."""
    guess = "choice" if "options" in written.model_fields_set else defaults.get("type", "likert")
    kind = written.type if "type" in written.model_fields_set else guess
    keys = ("type", "text", "required", "show_if", *_KEYS[kind])
    written.check_keys(f"A {kind} item", keys)
    inherited = {key: value for key, value in defaults.items() if key in keys}
    if "type" in defaults and kind != defaults["type"]:
        inherited.pop("labels", None)
    if kind == "number" and defaults.get("type") != kind:  # The form's range is its sliders'.
        inherited = {key: value for key, value in inherited.items() if key == "required"}
    values = {**inherited, **written.model_dump(exclude_unset=True), "name": name, "type": kind}
    agreement = (words("strongly_disagree"), words("strongly_agree"))
    labels = values.setdefault("labels", agreement if kind == "likert" else ())
    if written.other == IN_ENGLISH("other_option"):
        values["other"] = words("other_option")
    usual = {
        "points": len(labels) if len(labels) > 2 and kind == "likert" else 5,
        "required": written.right is not None,
    }
    item = build(Question, usual | ({"max": _LARGEST_NUMBER} if kind == "number" else {}) | values)
    _check(item)
    if not item.rows:
        yield item
    for row, text in item.rows.items():
        yield item.model_copy(update={"name": f"{name}_{row}", "text": text, "matrix": item.text, "rows": {}})


def _check(item: Question) -> None:
    kind = item.type
    if len(item.labels) not in (0, 2, item.points if kind == "likert" else 2):
        raise OzError("Give two labels, for the ends, or for a Likert item one for each point.")
    if item.min >= item.max:
        raise OzError(f"A {kind}'s min must be below its max.")
    if math.isinf(item.max - item.min):
        raise OzError(f"A {kind}'s min and max are too far apart. Give a narrower range.")
    if "options" in _KEYS[kind] and (len(item.options) < 2 or len(set(item.options)) < len(item.options)):
        raise OzError(f'A {kind} item needs two or more different options, such as options = ["Yes", "No"].')
    if item.other and item.other in item.options:
        raise wrong("other", f"other adds the option {item.other!r} by itself. Take it out of options.")
    if item.rows and (item.other or item.multiple or item.right is not None):
        raise wrong("rows", "A matrix takes one answer in each row, and has no other, multiple or right.")
    if item.shuffle and kind == "likert" and not item.rows:
        raise wrong("shuffle", "A scale keeps its order. To shuffle the questions, put shuffle = true in the form.")
    if isinstance(right := item.right, dict):
        ends = right.keys() <= {"min", "max"} and all(type(end) in (int, float) for end in right.values())
        if kind not in NUMERIC or not right or not ends:
            raise wrong("right", "A range is for a number, and is written like {min = 18} or {min = 1, max = 3}.")
    elif right is not None:
        values = right if isinstance(right, list) else [right]
        if not values or not all(map(item.could_be, values)) or (kind == "ranking" and not item.takes(right)):
            raise wrong("right", f"Nobody could give the answer {right!r}. {item.wanted}")
