"""Scores of questionnaires. One missing answer makes a score NaN: no gap is filled in."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.procedure.forms.definition import Form, Scale


def sus(answers: Iterable[object]) -> float:
    """Return the score of the System Usability Scale, from 0 to 100.

    Args:
        answers: The ten answers from 1 to 5, in order. If one is None, the score is NaN.

    Example:
        assert oz.analysis.sus([4, 2, 4, 2, 4, 2, 4, 2, 4, 2]) == 75
    """
    given = _numbers("SUS", answers, 10, 1, 5)
    return 2.5 * sum(answer - 1 if at % 2 == 0 else 5 - answer for at, answer in enumerate(given))


def umux_lite(answers: Iterable[object]) -> float:
    """Return the score of UMUX-Lite, from 0 to 100. It is not adjusted towards SUS.

    Args:
        answers: The two answers from 1 to 7. If one is None, the score is NaN.

    Example:
        assert oz.analysis.umux_lite([7, 4]) == 75
    """
    return (sum(_numbers("UMUX-Lite", answers, 2, 1, 7)) - 2) / 12 * 100


def tlx(ratings: Iterable[object]) -> float:
    """Return the raw NASA-TLX score, which is the mean of the ratings.

    Args:
        ratings: The six ratings from 0 to 100. Performance runs from perfect (0), and is not reversed.

    Example:
        assert oz.analysis.tlx([60, 10, 40, 20, 50, 30]) == 35
    """
    return sum(_numbers("NASA-TLX", ratings, 6, 0, 100)) / 6


def score(form: Form, scale: Scale, answers: Mapping[str, JsonValue]) -> float:
    """Return one scale's score from a form's answers."""
    ends = {item.name: item.ends for item in form.items}
    given = {name: each if isinstance(each := answers.get(name), int | float) else math.nan for name in scale.items}
    values = [sum(ends[name]) - rating if name in scale.reverse else rating for name, rating in given.items()]
    if scale.by in ("mean", "sum"):
        return sum(values) / (len(values) if scale.by == "mean" else 1)
    return sus(values) if scale.by == "sus" else umux_lite(values)


def _numbers(what: str, answers: Iterable[object], count: int, low: int, high: int) -> list[float]:
    wanted = f"{what} takes {count} numbers from {low} to {high}"
    if isinstance(answers, str) or not isinstance(answers, Iterable):
        raise OzError(f"{wanted}, as a list.")
    given = list(answers.values() if isinstance(answers, Mapping) else answers)
    if len(given) != count:
        raise OzError(f"{wanted}, and was given {len(given)}. Put None for one that was skipped.")
    numbers = []
    for each in given:
        if each is None or type(each).__name__ == "NAType":
            each = math.nan
        if isinstance(each, bool) or not isinstance(each, Real) or not (math.isnan(each) or low <= float(each) <= high):
            raise OzError(f"{wanted}, and {each!r} is not one.")
        numbers.append(float(each))
    return numbers
