import numpy as np
import pandas as pd
import pytest
from scipy import stats

import oz_jupyter as oz
from tests.designs import write
from tests.processes import until

FORM = '[forms.f]\nitems.a = "A"\nscales.liking = {items = ["a"]}\n'
CONDITIONS = "[conditions.x]\n[conditions.y]\n"


def sample(conditions, people=12, paired=True):
    dice = np.random.default_rng(3)
    rows = [
        (f"{person}" if paired else f"{condition}{person}", condition, dice.normal(at / 2, 1 + at))
        for at, condition in enumerate(conditions)
        for person in range(people)
        for _ in range(1 + person % 4)
    ]
    return pd.DataFrame(rows, columns=["participant", "condition", "own"])


@pytest.mark.parametrize(
    ("paired", "test", "reference"),
    [
        (True, "t", stats.ttest_rel),
        (True, "rank", stats.wilcoxon),
        (False, "t", lambda a, b: stats.ttest_ind(a, b, equal_var=False)),
        (False, "rank", lambda a, b: stats.mannwhitneyu(a, b, method="exact")),
    ],
)
def test_it_agrees_with_scipy_on_each_participants_mean(study, paired, test, reference):
    data = sample("abc", paired=paired)
    table, means = study.compare("own", data, test=test), data.groupby(["condition", "participant"]).own.mean()
    assert len(table) == 3 and set(table.dropped) == {"nobody"}
    for row in table.itertuples():
        a, b = means[row.condition_a], means[row.condition_b]
        result = reference(a, b)
        assert (row.n_a, row.mean_a, row.sd_b, row.difference) == pytest.approx(
            (12, a.mean(), b.std(), a.mean() - b.mean())
        )
        assert (row.statistic, row.p) == pytest.approx((result.statistic, result.pvalue))
        if test == "t":
            assert (row.ci_low, row.ci_high) == pytest.approx(tuple(result.confidence_interval()))
        if test == "t" and paired:
            assert row.effect_size == pytest.approx(result.statistic / 12**0.5)
        elif not paired:
            assert row.effect_size == pytest.approx(stats.ttest_ind(a, b).statistic * (2 / 12) ** 0.5 * (1 - 3 / 87))
    low, middle, high = sorted(table.p)
    holm = np.minimum(np.maximum.accumulate([3 * low, 2 * middle, high]), 1)
    assert sorted(table.p_corrected) == pytest.approx(list(holm))


def test_it_says_who_was_dropped_and_refuses_what_is_no_number(study):
    data = sample("ab").query("not (participant == '3' and condition == 'b')")
    (row,) = study.compare("own", data).itertuples()
    assert (row.n_a, row.n_b, row.dropped) == (11, 11, "3 (no value in b)")
    for bad, said in ((data.assign(own="x"), "numbers"), (data.assign(condition="a"), "only one")):
        with pytest.raises(oz.OzError, match=said):
            study.compare("own", bad)
    with pytest.raises(oz.OzError, match="latency_s"):
        study.compare("latency")


def test_a_within_study_pairs_and_leaves_out_pilots_and_those_who_withdrew(study, folder):
    write(folder, {"study.toml": FORM + CONDITIONS + '[design]\nwithin = ["x", "y"]\nafter_block = ["f"]'})
    for number, purpose in enumerate(["study"] * 4 + ["pilot"]):
        session = study.session(f"P{number}", purpose=purpose)
        for _ in "xy":
            condition = study.blocks().condition.iloc[-1]
            session.proceed()
            session.proceed({"a": 1 if condition == "y" else 2 + number % 4})
    study.session("P3").withdraw()
    (row,) = study.compare("liking").itertuples()
    assert (row.test, row.n_a, row.difference, row.p) == (
        "paired t",
        3,
        2,
        pytest.approx(stats.ttest_1samp([1, 2, 3], 0).pvalue),
    )
    assert row.dropped == "P3 (withdrew); P4 (a pilot)"


def test_a_between_study_compares_a_score_of_the_whole_session(study, folder):
    write(folder, {"study.toml": FORM + CONDITIONS + '[design]\nbetween = ["x", "y"]\nafter = ["f"]'})
    for number, answer in enumerate([1, 4, 2, 5]):
        session = study.session(f"P{number}")
        session.proceed()
        session.proceed({"a": answer})
    (row,) = study.compare("liking").itertuples()
    assert (row.test, row.mean_a, row.mean_b) == ("Welch's t", 1.5, 4.5)
    assert study.blocks().liking.tolist() == [1, 4, 2, 5]


def test_time_outs_count_at_their_limit_and_are_said_to(study, folder):
    tasks = '[tasks.t]\nprompt = "T"\nminutes = 0.005\n'
    write(folder, {"study.toml": CONDITIONS + tasks + '[design]\nbetween = ["x", "y"]'})
    for name in "ABCD":
        study.session(name).send("Start the clock")
    until(lambda: study.blocks().timed_out.all())
    (row,) = study.compare("time_s").itertuples()
    assert row.mean_a == pytest.approx(0.3) and row.timeouts.startswith("2 in x and 2 in y, counted at the limit")


def test_a_messy_study_counts_the_same_people_and_goes_everywhere(study, folder, tmp_path):
    design = '[design]\nwithin = ["x", "y"]\norder = "fixed"\nbefore = ["f"]\nafter_block = ["f"]'
    write(folder, {"study.toml": FORM + CONDITIONS + design})
    for number in range(5):
        session = study.session(f"P{number}")
        session.proceed({"a": 1})
        for text in ["discarded", "kept"][number != 0 :]:
            session.send(text), session.reply(text)
            session.direct("repeat") if text == "discarded" else session.proceed()
        session.proceed({"a": 2 + number % 3})
        session.direct("skip") if number == 1 else session.proceed()
        session.proceed({"a": 5})
    study.session("P5").proceed({"a": 1})
    study.session("P4", sitting=2)
    study.session("P4", sitting=2).withdraw()
    (row,) = study.compare("messages").itertuples()
    assert (row.n_a, row.mean_a, row.mean_b) == (3, 1, 0)
    assert row.dropped == "P1 (no value in y); P5 (no value in x or y); P4 (withdrew)"
    assert (
        study.measures().query("measure == 'answered'").n.tolist() == [4]
        and "x (n = 4)" in study.chart("latency").svg()
    )
    assert "all, before (n = 5)" in study.chart("scores").svg()
    page = study.report(tmp_path / "r.html").html.read_text()
    assert "<h2>Comparisons" in page and "not compared: liking_before, latency_s" in page
