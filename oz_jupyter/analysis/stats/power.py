"""How many participants a comparison needs."""

import math
from bisect import bisect_left
from numbers import Real

from scipy import stats

from oz_jupyter.core.errors import OzError

_MOST = 10**7


def sample_size(effect: float, *, paired: bool, power: float = 0.8, alpha: float = 0.05) -> int:
    """Return how many people a two-sided t test needs: in all if it is paired, and otherwise in each group.

    Args:
        effect: The smallest effect worth finding: Cohen's dz if paired, and otherwise his d. 0.5 is a medium one.
        paired: True if each person is in both conditions.
        power: The chance of finding an effect of that size.
        alpha: The level of significance.

    Example:
        assert oz.analysis.sample_size(0.5, paired=True) == 34
    """
    for name, value in {"effect": effect, "power": power, "alpha": alpha}.items():
        if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
            raise OzError(f"{name} is a number, and {value!r} is not one.")
    if not 0 < alpha < power < 1:
        raise OzError("power and alpha are between 0 and 1, such as power=0.8 and alpha=0.05, and power is the larger.")

    def enough(people: int) -> bool:
        groups = 1 if paired else 2
        df, shift = groups * (people - 1), abs(effect) * math.sqrt(people / groups)
        return shift > 1e3 or bool(stats.ncf.sf(stats.f.isf(alpha, 1, df), 1, df, shift**2) >= power)

    if not effect or not enough(_MOST):
        raise OzError(f"An effect of {effect:g} needs over ten million people. Give a larger one, such as 0.5.")
    return bisect_left(range(_MOST), True, lo=2, key=enough)
