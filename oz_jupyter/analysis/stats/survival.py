"""Time to success, where a block that timed out is known only to have needed longer."""

import math
import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg

from oz_jupyter.analysis.stats.inference import holm
from oz_jupyter.analysis.stats.results_table import Findings
from oz_jupyter.analysis.stats.samples import Samples, numbers, texts
from oz_jupyter.core.errors import OzError

_ASSUMES = (
    "A time-out is censored at its limit. {success} Medians are Kaplan-Meier's. The hazard ratio is from a Cox model, "
    "which assumes that it is the same throughout. The unit of the log-rank test is the participant."
)
_TESTED = "A block that was handed in and failed its tests never succeeded, and is censored at its limit too."
_UNTESTED = "No block has a test result, so handing in counts as success."


def times(samples: Samples, by: str) -> tuple[pd.DataFrame, str, str]:
    """Return each block's time and whether it was solved, what that assumes, and who is missing."""
    rows = samples.rows("time_s", [by, "timed_out"])
    seconds, timed_out = numbers(rows, "time_s"), numbers(rows, "timed_out") == 1
    tested = "success" in rows and rows.success.notna().any()
    passed = numbers(rows, "success") if tested else pd.Series(1.0, rows.index)
    limit = (numbers(rows, "limit_s") if "limit_s" in rows else seconds * math.nan).fillna(seconds.max())
    blocks = pd.DataFrame({"participant": texts(rows, "participant"), "level": texts(rows, by)}).assign(
        seconds=seconds.where(timed_out | (passed == 1), np.maximum(seconds, limit)), solved=passed.mask(timed_out, 0)
    )
    placed = blocks.dropna(subset=["participant", "level"])
    lacking = placed[placed.isna().any(axis=1)].groupby("participant")["level"].unique()
    reasons = {str(person): f"no value in {' or '.join(levels)}" for person, levels in lacking.items()}
    assumes = _ASSUMES.format(success=_TESTED if tested else _UNTESTED)
    return placed.dropna().astype({"solved": bool}), assumes, samples.dropped(reasons, placed.participant)


def curve(blocks: pd.DataFrame) -> pd.DataFrame:
    """Return the share of blocks that are solved from each time on, by Kaplan and Meier's estimate."""
    unsolved = stats.ecdf(stats.CensoredData.right_censored(blocks.seconds, ~blocks.solved)).sf
    return pd.DataFrame({"seconds": [0, *unsolved.quantiles], "solved": [0, *(1 - unsolved.probabilities)]})


def time_to_success(samples: Samples, by: str) -> pd.DataFrame:
    """Return a row for each pair of conditions."""
    blocks, assumes, dropped = times(samples, by)
    levels = samples.levels(by, blocks.level)
    people = blocks.groupby("level").participant.nunique()
    if len(levels) < 2 or people.min() < 2:
        raise OzError(f"The test needs two participants with a time in each of two of {by}. Left out: {dropped}.")
    if not blocks.solved.any():
        raise OzError("Nobody has succeeded, so there is no time to success.")
    rows = []
    for pair in combinations(levels, 2):
        row: dict[str, object] = {"measure": "time to success", "condition_a": pair[0], "condition_b": pair[1]}
        for side, level in zip("ab", pair, strict=True):
            own = blocks[blocks.level == level]
            row |= {f"n_{side}": len(own), f"solved_{side}": int(own.solved.sum()), f"median_s_{side}": _median(own)}
        rows.append(row | _contrast(blocks[blocks.level.isin(pair)], pair[0]))
    table = pd.DataFrame(rows)
    return Findings(
        table.assign(p_corrected=holm(table.p.to_numpy()), test="log-rank", assumes=assumes, dropped=dropped)
    )


def _median(blocks: pd.DataFrame) -> float:
    """Where the curve rests at exactly a half, this is the middle of that stretch."""
    steps = curve(blocks)
    reached, passed = (steps.seconds[steps.solved > 0.5 + margin].min() for margin in (-1e-9, 1e-9))
    return float(reached if math.isnan(passed) else (reached + passed) / 2)


def _contrast(blocks: pd.DataFrame, first: str) -> dict[str, float]:
    found = dict.fromkeys(("hazard_ratio", "ci_low", "ci_high", "statistic", "p"), math.nan)
    if not blocks.solved.any():
        return found
    people, in_first = pd.factorize(blocks.participant)[0], (blocks.level == first).to_numpy(float)
    cox = PHReg(blocks.seconds.to_numpy(), in_first[:, None], blocks.solved.to_numpy(float))

    def scores(log_ratio: float) -> np.ndarray:
        # A block that was censored before anybody succeeded has no residual.
        return np.bincount(people, np.nan_to_num(cox.score_residuals(np.array([log_ratio]))[:, 0]))

    null, nested = scores(0), blocks.groupby("participant")["level"].nunique().max() == 1
    if spread := _between_variance(blocks, people, in_first) if nested else float(np.square(null).sum()):
        found["statistic"] = float(null.sum()) ** 2 / spread
        found["p"] = float(stats.chi2.sf(found["statistic"], 1))
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # The ratio is infinite if one side never overtakes the other.
        try:
            estimate = float(cox.fit().params[0])
        except np.linalg.LinAlgError:
            return found
    if abs(estimate) < 10:
        information = -float(cox.hessian(np.array([estimate]))[0, 0])
        repeated = len(blocks) > len(null)
        error = math.sqrt(np.square(scores(estimate)).sum() if repeated else information) / information
        margin = error * stats.t.ppf(0.975, people.max())
        found |= {"hazard_ratio": math.exp(estimate), "ci_low": math.exp(estimate - margin)}
        found["ci_high"] = math.exp(estimate + margin)
    return found


def _between_variance(blocks: pd.DataFrame, people: np.ndarray, in_first: np.ndarray) -> float:
    """Return the log-rank score's variance over all ways of dealing people to groups. The robust one is too small."""
    seconds, solved = blocks.seconds.to_numpy(), blocks.solved.to_numpy()
    passed = seconds[:, None] >= seconds[solved]
    surplus = np.bincount(people, solved - (passed / passed.sum(axis=0)).sum(axis=1))
    share = float((np.bincount(people, in_first) > 0).mean())
    return float(len(surplus) * share * (1 - share) * surplus.var(ddof=1))
