"""What the tests make of awkward data, and how they are written up. `test_against_r.py` checks their figures."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import oz_jupyter as oz
from tests.analysis.simulated import crossed, ordered, timed

MIXED = crossed(1, {"a": 2}, {"g": 2}, [6, 6])
BOTH = {"factors": ["a", "g"]}


def test_with_two_conditions_every_method_is_the_paired_t_test(study):
    data = MIXED.assign(condition=MIXED.a)
    t = stats.ttest_rel(data.y[data.a == "a1"], data.y[data.a == "a0"])
    (effect,), (_, term) = (
        study.anova("y", data).itertuples(),
        study.model("y ~ a + (1|participant)", data).itertuples(),
    )
    assert (effect.statistic, effect.p) == pytest.approx((t.statistic**2, t.pvalue))
    assert (term.df, term.p, term.ci_low, term.ci_high) == pytest.approx((11, t.pvalue, *t.confidence_interval()), 1e-3)


def test_more_turns_of_the_same_people_are_not_more_people(study):
    data = crossed(2, {"a": 2}, {}, [12], trials=30, slopes=1)
    assert study.model("y ~ a", data).df[1] == pytest.approx(11, 1e-2)


def test_each_says_who_was_dropped(study):
    data = MIXED.drop(index=[1]).assign(y=lambda rows: rows.y.mask(rows.participant == "P03"))
    assert set(study.anova("y", data, **BOTH).dropped) == {"P00 (no value in a1); P03 (no value)"}
    table = study.model("y ~ a", data.assign(a=data.a.mask(data.index == 4)))
    assert set(table.dropped) == {"P02 (1 of 2 rows); P03 (no value)"} and table._repr_html_().count("P03") == 1


@pytest.mark.parametrize(
    ("ask", "said"),
    [
        (lambda study: study.anova("y", MIXED.head(14), **BOTH), "Only one participant with g = g1"),
        (lambda study: study.anova("y", MIXED.query("a == 'a0'"), **BOTH), "only one a"),
        (lambda study: study.anova("y", MIXED.assign(y=3), **BOTH), "Every value of y is 3"),
        (lambda study: study.anova("y", MIXED, factors="b"), "Unknown column 'b'"),
        (lambda study: study.anova("y", MIXED, test="t"), "Unknown test"),
        (lambda study: study.anova("time_s"), "has no condition so far"),
        (lambda study: study.model("y ~ a * g", MIXED.query("a == 'a0' or g == 'g0'")), "A cell is empty"),
        (lambda study: study.model("hit ~ a", MIXED.assign(hit=MIXED.hit.mask(MIXED.a == "a1", 1))), "not converge"),
        (lambda study: study.model("age ~ a", MIXED), "not converge"),
        (lambda study: study.model("log(hit) ~ a", MIXED), "no logarithm"),
        (lambda study: study.model("y ~ a +* g", MIXED), "cannot be read"),
        (lambda study: study.model("y ~ a + (a | participant)", MIXED), "Leave random effects out"),
        (lambda study: study.model("y ~ agee", MIXED), "Did you mean 'age'"),
        (lambda study: study.model("y ~ a", MIXED.head(6)), "needs 4 participants"),
        (lambda study: study.order_effects("y", ordered(1).eval("position = 1")), "only one position"),
        (lambda study: study.time_to_success(timed(1, paired=True).assign(timed_out=True)), "Nobody has succeeded"),
        (lambda study: oz.analysis.sample_size(0, paired=True), "larger one"),
        (lambda study: oz.analysis.sample_size(0.5, paired=True, power=80), "between 0 and 1"),
        (lambda study: oz.analysis.apa(MIXED), "the table of a test"),
    ],
)
def test_what_the_data_cannot_support_is_refused_in_words(study, ask, said):
    with pytest.raises(oz.OzError, match=said):
        ask(study)


def test_giving_up_early_is_not_a_quick_success(study):
    blocks = pd.DataFrame({"participant": range(8), "condition": [*"aaaabbbb"], "time_s": [10, 20, 30, 40] * 2})
    blocks = blocks.assign(timed_out=False, limit_s=600, success=[True] * 4 + [False] * 3 + [True])
    (row,) = study.time_to_success(blocks).itertuples()
    assert (row.median_s_a, row.solved_b, np.isnan(row.median_s_b)) == (25, 1, True) and row.hazard_ratio > 5


def test_practice_is_found_apart_from_the_condition(study):
    table = study.order_effects("y", ordered(3, 24, practice=2)).set_index("term")
    assert table.ci_low["position"] < 2 < table.ci_high["position"] and table.p["position"] < 0.001


def test_the_usual_sample_sizes():
    assert [oz.analysis.sample_size(0.5, paired=paired) for paired in (True, False)] == [34, 64]


def test_apa_has_the_figures_and_keeps_names_as_text(study):
    table = study.anova("y_%", MIXED.rename(columns={"y": "y_%"}), **BOTH)
    table.loc[0, ["statistic", "p", "effect_size"]], table.loc[1, "p"] = [12.345, 0.0004, 0.55], 0.0504
    assert "The effect of a on y\\_% was significant, *F*(1, 10) = 12.35, *p* < .001, η²ₚ = .55." in oz.analysis.apa(
        table
    )
    latex = oz.analysis.apa(table, "latex")
    assert r"y\_\% & a & 12.35 & 1, 10 & $<$ .001 & .55 \\" in latex and "g on y\\_\\% was not significant" in latex


def test_apa_writes_every_kind_of_table(study):
    data = timed(2, paired=True, people=24)
    odds = study.model("hit ~ condition", data)
    assert f"*OR* = {np.exp(odds.estimate[1]):.2f}" in oz.analysis.apa(odds)
    assert "log-rank χ²(1) = " in oz.analysis.apa(study.time_to_success(data))
    assert "paired t, *t*(23) = −" in oz.analysis.apa(study.compare("y", data))
    assert "χ²(1) = " in oz.analysis.apa(study.anova("y", data, test="rank"))
