"""Guesses which word was meant. A wrong guess is worse than none, so only a near one is offered."""

import re
from collections.abc import Iterable


def did_you_mean(given: object, choices: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" if one choice is near to what was given and no other is as near, or else ""."""
    word = str(given).casefold()
    near = sorted((slips, choice) for choice in set(choices) if (slips := _slips(word, choice.casefold())) is not None)
    if not near or (len(near) > 1 and near[0][0] == near[1][0]):
        return ""
    return f" Did you mean {near[0][1]!r}?"


def _slips(word: str, choice: str) -> int | None:
    """Return how many letters were added, dropped, changed or swapped, or None if it is too many for a slip."""
    from rapidfuzz.distance import OSA

    numbers = [[digits.lstrip("0") for digits in re.findall(r"\d+", text)] for text in (word, choice)]
    if all(numbers) and numbers[0] != numbers[1]:  # P07 is another person than P01.
        return None
    slips, length = OSA.distance(word, choice), max(len(word), len(choice))
    allowed = 0 if length < 3 else 1 if len(word) < 7 else 2
    is_part = len(word) > 3 and word in re.split(r"[_. -]", choice)  # As budget is of token_budget.
    return slips if slips <= allowed or is_part else None
