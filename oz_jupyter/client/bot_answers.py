"""What a rehearsal's bots answer, so that between them they take every branch and reach every ending."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from pydantic import JsonValue

from oz_jupyter.features.procedure.asking import asked
from oz_jupyter.features.procedure.design.procedure import Ending, Farewell
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.procedure.forms.definition import Form
from oz_jupyter.features.procedure.forms.questions import Question

Wishes = dict[str, JsonValue]
"""Answers to give, by a name such as "about.age"."""
_TRIES = 200


class BotRole(NamedTuple):
    """What one bot sets out to do."""

    wishes: Wishes
    ending: Ending = "finished"
    fails: str | None = None
    """The form that it gets wrong."""


def branches(design: StudyDesign) -> list[BotRole]:
    """Return as few roles as give every answer that some `show_if` waits for."""
    merged: list[Wishes] = []
    for form in design.forms.values():
        for show_if in (form.show_if, *(form.show_if | item.show_if for item in form.items)):
            if wishes := _leading_to(design, form, show_if):
                fitting = next((own for own in merged if own | wishes == wishes | own), None)
                merged += [wishes] if fitting is None else []
                (fitting or {}).update(wishes)
    return list(map(BotRole, merged))


def endings(design: StudyDesign) -> Iterator[BotRole]:
    """Yield a role for each form that can end the study, and one that declines if that has a page of its own."""
    for form in (form for form in design.forms.values() if form.if_wrong != "continue"):
        check = next(item for item in form.items if item.right is not None)
        ending: Ending = "screened out" if form.if_wrong == "screen out" else "failed a check"
        yield BotRole(_leading_to(design, form, form.show_if | check.show_if), ending, form.name)
    if design.procedure.consent and design.procedure.declined != Farewell():
        yield BotRole({}, "declined")


def answers_for(form: str, offered: Sequence[Question], role: BotRole, dice: Random) -> dict[str, JsonValue]:
    """Return one try at a form."""
    answers: dict[str, JsonValue] = {}
    for question in offered:
        wish, right = role.wishes.get(f"{form}.{question.name}"), form != role.fails
        options = [[wish] if question.multiple else wish, *_right_ones(question)]
        options += [_any(question, dice) for _ in range(_TRIES if question.right is not None else 1)]
        possible = [answer for answer in options if question.takes(answer)]
        answers[question.name] = next((one for one in possible if question.is_right(one) in (None, right)), possible[0])
    return {question.name: answers[question.name] for question in asked(offered, answers)}


def _leading_to(design: StudyDesign, form: Form, show_if: Mapping[str, Sequence[str | float]]) -> Wishes:
    wishes: Wishes = {}
    items = {f"{own.name}.{item.name}": (own, item) for own in design.forms.values() for item in own.items}
    for key, wanted in show_if.items():
        if (name := key if key in items else f"{form.name}.{key}") in items:
            own, item = items[name]
            wishes |= _leading_to(design, own, own.show_if | item.show_if) | {name: wanted[0]}
    return wishes


def _right_ones(question: Question) -> list[JsonValue]:
    right = question.right
    if isinstance(right, dict):
        return [*right.values(), *question.ends]
    listed: list[JsonValue] = right if isinstance(right, list) else [right]
    whole: JsonValue = listed
    return [] if right is None else [whole, *listed]


def _any(question: Question, dice: Random) -> JsonValue:
    low, high = question.ends
    match question.type:
        case "likert":
            return dice.randint(1, question.points)
        case "slider" | "number":
            return min(low + question.step * dice.randint(0, min(int((high - low) / question.step), 100)), high)
        case "ranking":
            return list(dice.sample(question.options, len(question.options)))
        case "choice":
            return [dice.choice(question.options)] if question.multiple else dice.choice(question.options)
    return "A scripted answer."
