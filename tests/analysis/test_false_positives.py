"""With no true effect, studies of 12 people reject about 5% of the time."""

from contextlib import suppress

import numpy as np
import pytest

import oz_jupyter as oz
from tests.analysis.simulated import crossed, ordered, timed

pytestmark = [pytest.mark.full, pytest.mark.timeout(900)]
STUDIES = 600
MOST = 0.08
"""Three standard errors above 5%."""


def mixed(seed, **options):
    return crossed(seed, {"a": 3}, {"g": 2}, [6, 6], effect=0, **options)


CASES = {
    "anova": lambda study, seed: study.anova("y", mixed(seed), factors=["a", "g"]).p,
    "aligned ranks": lambda study, seed: study.anova("y", mixed(seed), factors=["a", "g"], test="rank").p,
    "friedman": lambda study, seed: study.anova("y", mixed(seed), factors="a", test="rank").p,
    "kruskal-wallis": lambda study, seed: study.anova("y", mixed(seed), factors="g", test="rank").p,
    "mixed model": lambda study, seed: study.model("y ~ a + g", mixed(seed)).p[1:],
    "mixed model of turns": lambda study, seed: study.model("y ~ a + g", mixed(seed, trials=8, slopes=0.7)).p[1:],
    "logistic": lambda study, seed: study.model("hit ~ a + g", mixed(seed, trials=4, slopes=0.7)).p[1:],
    "order": lambda study, seed: study.order_effects("y", ordered(seed)).p,
    "time within": lambda study, seed: study.time_to_success(timed(seed, paired=True, effect=0)).p,
    "time between": lambda study, seed: study.time_to_success(timed(seed, paired=False, effect=0)).p,
}


@pytest.mark.parametrize("case", CASES)
def test_each_effect_is_found_in_about_one_study_of_twenty(study, case):
    found = []
    for seed in range(STUDIES):
        with suppress(oz.OzError):
            found.append(CASES[case](study, seed).to_numpy() < 0.05)
    rates = np.mean(found, axis=0)
    print(f"{case}: {rates.round(3)} of {len(found)}")
    assert len(found) > 0.98 * STUDIES and rates.min() > 0.02 and rates.max() < MOST
