"""Exact tests, their intervals, and how often `detectability` is wrong."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from oz_jupyter.analysis.stats import proportions
from oz_jupyter.analysis.stats.detectability import detectability
from tests.designs import write
from tests.processes import until


def compared(study, a, b, *, paired, **options):
    rows = [
        (f"{'' if paired else side}{at}", side, value)
        for side, values in (("a", a), ("b", b))
        for at, each in enumerate(values)
        for value in np.atleast_1d(each)
    ]
    return study.compare("y", pd.DataFrame(rows, columns=["participant", "condition", "y"]), **options).iloc[0]


@pytest.mark.parametrize(("test", "kind"), [("t", bool), ("rank", int)])
def test_success_gets_an_exact_test_and_an_interval_that_agrees_with_it(study, test, kind):
    row = compared(study, map(kind, [1] * 8 + [0] * 4), map(kind, [1] * 4 + [0] * 8), paired=True, test=test)
    assert (row.test, row.p) == ("exact McNemar", pytest.approx(0.125)) and -1 < row.ci_low < 0 < row.ci_high < 1
    row = compared(study, map(kind, [1] * 5 + [0]), map(kind, [0] * 6), paired=False, test=test)
    assert (row.test, row.p) == ("Fisher's exact", pytest.approx(1 / 66)) and 0 < row.ci_low < 5 / 6 < row.ci_high <= 1


def test_the_intervals_of_proportions_cover_the_truth_at_least_95_percent_of_the_time():
    """Summed over every outcome that five pairs, or two groups of four, can have."""
    ones = lambda count, size: np.arange(size) < count  # noqa: E731
    groups = {each: proportions.fisher(*(ones(n, 4) for n in each))[2:] for each in product(range(5), repeat=2)}
    pairs = {(x, y): proportions.mcnemar(ones(x, 5), ones(y, 5)[::-1])[2:] for x in range(6) for y in range(6 - x)}
    for p, q in product((0.02, 0.15, 0.3, 0.5, 0.8), repeat=2):
        covered = [each for each, (low, high) in groups.items() if low <= p - q <= high]
        assert sum(stats.binom.pmf(x, 4, p) * stats.binom.pmf(y, 4, q) for x, y in covered) >= 0.95
        if p + q < 1:
            covered = [(x, y, 5 - x - y) for (x, y), (low, high) in pairs.items() if low <= p - q <= high]
            assert stats.multinomial.pmf(covered, 5, [p, q, 1 - p - q]).sum() >= 0.95


def test_success_over_several_tasks_gets_a_permutation_test_and_a_possible_interval(study):
    row = compared(study, [[1, 1]] * 4 + [[1, 0]], [[0, 0]] * 5, paired=True)
    assert (row.test, row.p, row.ci_high) == ("paired permutation", pytest.approx(2 / 32), 1)


@pytest.mark.parametrize("paired", [True, False])
def test_ranks_are_the_same_for_means_as_for_sums_and_exact_with_ties(study, paired):
    a, b = np.random.default_rng(5).integers(1, 6, (2, 7, 3))
    means = compared(study, (a / 3).sum(axis=1), (b / 3).sum(axis=1), paired=paired, test="rank")
    a, b = a.sum(axis=1), b.sum(axis=1)
    every = stats.PermutationMethod(n_resamples=np.inf)
    exact = stats.wilcoxon((a - b)[a != b], method=every) if paired else stats.mannwhitneyu(a, b, method=every)
    assert (means.statistic, means.p) == pytest.approx((exact.statistic, exact.pvalue))
    assert compared(study, a, b, paired=paired, test="rank").p == pytest.approx(means.p)


@pytest.mark.parametrize("people", [13, 14, 150])
def test_people_who_do_not_differ_do_not_change_the_signed_rank_test(study, people):
    assert compared(study, [4] * 4 + [3] * (people - 4), [3] * people, paired=True, test="rank").p == 0.125


def test_with_many_ranks_p_is_the_normal_approximation(study):
    a, b = np.random.default_rng(1).integers(1, 8, (2, 200))
    expected = stats.wilcoxon(a, b, correction=True, method="asymptotic"), stats.mannwhitneyu(a, b, method="asymptotic")
    found = [compared(study, a, b, paired=paired, test="rank").p for paired in (True, False)]
    assert found == pytest.approx([each.pvalue for each in expected])


def test_a_time_out_with_no_value_is_still_reported(study, folder):
    write(folder, {"study.toml": '[conditions.x]\n[conditions.y]\n[design]\nbetween = ["x", "y"]\nminutes = 0.005'})
    for name in "AB":
        study.session(name).send("Start the clock")
    until(lambda: study.blocks().timed_out.all())
    assert study.compare("success").timeouts[0] == "1 in x and 1 in y, all left out for lack of a value"


def replies(dice, people, *, within, model=None, each=12):
    """Waits around 20 s, of which each person has a speed of their own."""
    rows = []
    for person in range(people):
        speed = dice.normal(0, 0.3)
        for decision in ("written", "automatic") if within else [("written", "automatic")[person % 2]]:
            waits = 20 * np.exp(dice.normal(speed, 0.4, each))
            waits = model + dice.normal(0, 0.01, each) if model and decision == "automatic" else waits
            rows += [(f"P{person}", "answered", decision, None, wait) for wait in waits]
    frame = pd.DataFrame(rows, columns=["participant", "status", "decision", "reply", "latency_s"])
    return frame.astype({"reply": "string"})


def test_a_fixed_wait_gives_a_model_away_even_at_the_wizards_median(study, tmp_path):
    turns, lines = replies(np.random.default_rng(0), 8, within=True, model=20), ["participant,speaker,time,text"]
    for at, turn in enumerate(turns.itertuples()):
        asked = pd.Timestamp("2030-01-01") + pd.Timedelta(minutes=5 * at)
        answered = asked + pd.Timedelta(milliseconds=round(1000 * turn.latency_s))
        lines += [f"{turn.participant},user,{asked.isoformat()},Hi"]
        lines += [f"{turn.participant},{'wizard' if turn.decision == 'written' else 'bot'},{answered.isoformat()},Ho"]
    write(tmp_path, {"talk.csv": "\n".join(lines)})
    study.import_log(tmp_path / "talk.csv", "transcript")
    wait, length = study.detectability().itertuples()
    assert (wait.verdict, length.verdict) == ("reveals", "hidden")
    assert wait.accuracy > 0.95 and wait.ci_low < 0.5 < wait.ci_high


@pytest.mark.parametrize(("people", "within"), [(4, False), (4, True), (10, False)])
@pytest.mark.full
def test_with_no_true_difference_it_seldom_says_reveals(people, within):
    dice = np.random.default_rng(people)
    verdicts = [detectability(replies(dice, people, within=within)).verdict[0] for _ in range(40)]
    assert verdicts.count("reveals") <= stats.binom.ppf(0.99, 40, 0.05)
    assert (people, within) != (4, False) or set(verdicts) == {"cannot tell"}


def test_a_comparison_is_shown_with_p_beside_its_measure_and_text_as_text(study):
    data = pd.DataFrame({"participant": list("abcdef"), "condition": ["<b>"] * 3 + ["y"] * 3, "m": [1, 2, 3, 5, 7, 9]})
    table = study.compare("m", data)
    shown = table._repr_html_()
    assert re.findall("<th>(.*?)</th>", shown)[:3] == ["measure", "p", "p corrected"]
    cells = ["m", ".032", ".032", "-5 [-9.16, -0.845]", "&lt;b&gt;: 2 (1), n = 3"]
    assert re.findall("<td>(.*?)</td>", shown)[:5] == cells
    assert type(table[["measure", "p"]]) is pd.DataFrame and len(table.columns) > 20
