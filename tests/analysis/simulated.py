"""Seeded data of studies with a known structure."""

from itertools import product

import numpy as np
import pandas as pd


def crossed(seed, within, between, sizes, *, effect=0.5, trials=1, slopes=0.0):
    """`within` and `between` give each factor's number of levels, and `sizes` the people in each group."""
    dice, rows = np.random.default_rng(seed), []
    groups, cells = (list(product(*map(range, own.values()))) for own in (between, within))
    for number, group in enumerate(group for group, size in zip(groups, sizes, strict=True) for _ in range(size)):
        own, age = dice.normal(), dice.integers(18, 60)
        for cell in cells:
            levels, slope = dict(zip([*within, *between], [*cell, *group], strict=True)), dice.normal(0, slopes)
            mean = own + slope + effect * (sum(levels.values()) + np.prod([*levels.values()]) / 2)
            named = {name: f"{name}{level}" for name, level in levels.items()}
            # The noise grows with the level, so that sphericity does not hold.
            noise = dice.normal(0, 1 + (effect > 0) * sum(cell) / 2, trials)
            rows += [{"participant": f"P{number:02}", **named, "age": age, "y": mean + each} for each in noise]
    return pd.DataFrame(rows).eval("hit = y > 0.3").astype({"hit": int})


def timed(seed, *, paired, people=12, effect=0.5):
    """Times to success in two conditions, of which about a quarter pass the limit."""
    data = crossed(seed, *(({"c": 2}, {}, [people]) if paired else ({}, {"c": 2}, [people // 2] * 2)), effect=effect)
    seconds = 300 * np.exp(0.6 * data.y)
    return data.assign(condition=data.c, time_s=seconds.clip(upper=600), timed_out=seconds > 600)


def ordered(seed, people=12, practice=0.0):
    """Two conditions in either order, with two tasks."""
    data = crossed(seed, {"c": 2}, {}, [people], effect=0)
    person, second = data.participant.str[1:].astype(int), (data.c == "c1").astype(int)
    data = data.assign(condition=data.c, position=1 + (person + second) % 2, task=(person // 2 + second) % 2)
    return data.assign(y=data.y + practice * data.position, task="t" + data.task.astype(str))
