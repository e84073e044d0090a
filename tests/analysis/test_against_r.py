"""Each test gives what R gives, on seeded data. Closed forms agree to 1e-6, and most iterative fits to 1e-3."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import oz_jupyter as oz
from oz_jupyter.runner.programs import ensure_program
from tests.analysis.simulated import crossed, ordered, timed
from tests.analysis.test_factors import answered, factorial  # noqa: F401

pytestmark = [pytest.mark.full, pytest.mark.timeout(900)]
PACKAGES = ("afex", "lmerTest", "survival", "pwr", "psych", "sandwich")
DESIGNS = {
    "within": ({"a": 3}, {}, [11]),
    "within 2 x 3": ({"a": 2, "b": 3}, {}, [12]),
    "between": ({}, {"g": 3}, [6, 6, 6]),
    "between 2 x 2, unbalanced": ({}, {"g": 2, "h": 2}, [4, 7, 5, 9]),
    "mixed": ({"a": 2}, {"g": 2}, [6, 6]),
    "mixed 3 x 2 x 3, unbalanced": ({"a": 3, "b": 2}, {"g": 3}, [5, 8, 4]),
}


@pytest.fixture(scope="module", autouse=True)
def installed():
    ensure_program("Rscript", "r-base-core")
    for package in PACKAGES:
        if subprocess.run(["Rscript", "-e", f"library({package})"], capture_output=True).returncode:
            install = ["apt-get", "install", "-y", "--no-install-recommends", f"r-cran-{package.lower()}"]
            subprocess.run(["sudo", "-n"] * bool(os.geteuid()) + install, stdin=subprocess.DEVNULL, check=True)


@pytest.fixture
def r(tmp_path):
    def run(code, data=None):
        """The last value of the code, as a DataFrame. It has `data` as `d`."""
        pd.DataFrame({"none": [0]} if data is None else data).to_csv(tmp_path / "in.csv", index=False)
        script = f'd <- read.csv("in.csv", stringsAsFactors = TRUE)\nwrite.csv({{\n{code}\n}}, "out.csv")'
        (tmp_path / "script.R").write_text(script, encoding="utf-8")
        done = subprocess.run(["Rscript", "--vanilla", "script.R"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return pd.read_csv(tmp_path / "out.csv", index_col=0)

    return run


def same(ours, theirs, rel=1e-6):
    assert np.asarray(ours, float) == pytest.approx(np.asarray(theirs, float), rel=rel, abs=1e-9)


def by_afex(measure, within, between):
    listed = (f"c({', '.join(map(repr, names))})" for names in (between, within))
    return f"""afex::aov_ez("participant", "{measure}", d, {", ".join(listed)}, fun_aggregate = mean,
        anova_table = list(es = "pes", correction = "GG"))$anova_table"""


def in_order(theirs, effects):
    named = theirs.rename(lambda name: ":".join(sorted(name.split(":"))))
    return named.loc[[":".join(sorted(effect.split(":"))) for effect in effects]]


@pytest.mark.parametrize("design", DESIGNS)
def test_anova(study, r, design):
    within, between, sizes = DESIGNS[design]
    data = crossed(1, within, between, sizes, trials=2).iloc[3:]
    ours = study.anova("y", data, factors=[*within, *between])
    theirs = in_order(r(by_afex("y", within, between), data), ours.effect)
    same(ours[["statistic", "df1", "df2", "p", "effect_size"]], theirs[["F", "num Df", "den Df", "Pr(>F)", "pes"]])


@pytest.mark.parametrize("design", [name for name in DESIGNS if "x" in name])
def test_the_aligned_rank_transform(study, r, design):
    within, between, sizes = DESIGNS[design]
    data, names = crossed(2, within, between, sizes), [*within, *between]
    ours = study.anova("y", data, factors=names, test="rank")
    # Each effect is estimated by a linear model with sum contrasts, and added to the residuals.
    code = f"""options(contrasts = c("contr.sum", "contr.poly"))
    fit <- lm(y ~ {" * ".join(names)}, d); x <- model.matrix(fit); labels <- attr(terms(fit), "term.labels")
    do.call(rbind, lapply(seq_along(labels), function(at) {{
      own <- attr(x, "assign") == at
      d$ranks <- rank(round(resid(fit) + x[, own, drop = FALSE] %*% coef(fit)[own], 9))
      table <- as.data.frame({by_afex("ranks", within, between)})
      table[sapply(strsplit(rownames(table), ":"), setequal, strsplit(labels[at], ":")[[1]]), ]
    }}))"""
    same(ours[["statistic", "df2", "p"]], in_order(r(code, data), ours.effect)[["F", "den Df", "Pr(>F)"]])


@pytest.mark.parametrize(
    ("design", "code"),
    [
        (({"a": 2}, {}, [9]), "friedman.test(y ~ a | participant, d)"),
        (({"a": 4}, {}, [9]), "friedman.test(y ~ a | participant, d)"),
        (({}, {"a": 3}, [4, 9, 6]), "kruskal.test(y ~ a, d)"),
    ],
)
def test_rank_tests_with_ties(study, r, design, code):
    data = crossed(3, *design).round({"y": 0})
    ours = study.anova("y", data, factors="a", test="rank")
    same(ours[["statistic", "df1", "p"]], r(f"with({code}, data.frame(statistic, parameter, p.value))", data))


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(
    ("trials", "slopes", "terms", "random"),
    [
        (1, 0, "a * g + age", ""),
        (5, 0.8, "a + g", "+ (1 | participant:a)"),
        (5, 0, "a + age", "+ (1 | participant:a)"),
    ],
)
def test_a_mixed_model(study, r, trials, slopes, terms, random, missing):
    data = crossed(4, {"a": 3}, {"g": 2}, [6, 7], trials=trials, slopes=slopes).sample(frac=1 - missing, random_state=1)
    ours = study.model(f"y ~ {terms}", data)
    theirs = r(f"coef(summary(lmerTest::lmer(y ~ {terms} + (1 | participant) {random}, d)))", data)
    theirs = theirs.loc[ours.term.str.replace(r"\[T\.|\]", "", regex=True).replace("Intercept", "(Intercept)")]
    same(ours[["estimate", "se", "df"]], theirs[["Estimate", "Std. Error", "df"]], 1e-3)
    assert ours.p.to_numpy() == pytest.approx(theirs["Pr(>|t|)"].to_numpy(), abs=1e-3)


def test_a_regression_between_participants(study, r):
    data = crossed(5, {}, {"g": 2}, [9, 14])
    ours = study.model("y ~ g + age", data)
    theirs = r("fit <- lm(y ~ g + age, d); cbind(coef(fit), sqrt(diag(sandwich::vcovHC(fit))), fit$df.residual)", data)
    same(ours[["estimate", "se", "df"]], theirs)


@pytest.mark.parametrize("missing", [0, 0.15])
def test_a_logistic_regression(study, r, missing):
    data = crossed(6, {"a": 2}, {"g": 2}, [8, 9], trials=3).sample(frac=1 - missing, random_state=1)
    ours = study.model("hit ~ a + g", data)
    code = """fit <- glm(hit ~ a + g, binomial, d)
    cbind(coef(fit), sqrt(diag(sandwich::vcovCL(fit, ~participant, type = "HC3", cadjust = TRUE))))"""
    same(ours[["estimate", "se"]], r(code, data), 1e-2)  # The two weigh a participant's leverage a little differently.


def test_order_effects(study, r):
    data = ordered(7, 14, practice=0.6).iloc[1:]
    code = """first <- d[d$position == 1, ]; d$first <- first$condition[match(d$participant, first$participant)]
    coef(summary(lmerTest::lmer(y ~ condition + task + position + first + (1 | participant), d)))[4:5, 1:3]"""
    same(study.order_effects("y", data)[["estimate", "se", "df"]], r(code, data), 1e-3)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("missing", [0, 3])
def test_time_to_success(study, r, paired, missing):
    data = timed(8, paired=paired, people=20).iloc[missing:]
    code = """library(survival); d$solved <- d$timed_out == "False"; paired <- anyDuplicated(d$participant)
    fit <- coxph(Surv(time_s, solved) ~ I(condition == "c0"), d, cluster = participant, ties = "breslow")
    margin <- qt(0.975, nlevels(d$participant) - 1) * sqrt(if (paired) fit$var[1] else fit$naive.var[1])
    surplus <- resid(coxph(Surv(time_s, solved) ~ 1, d, ties = "breslow"))
    chi <- if (paired) fit$rscore else (nrow(d) - 1) * cor(surplus, d$condition == "c0")^2
    t(c(summary(survfit(Surv(time_s, solved) ~ condition, d))$table[, "median"],
        exp(coef(fit) + c(0, -margin, margin)), chi, pchisq(chi, 1, lower.tail = FALSE)))"""
    columns = ["median_s_a", "median_s_b", "hazard_ratio", "ci_low", "ci_high", "statistic", "p"]
    same(study.time_to_success(data)[columns], r(code, data), 1e-3)


def test_cronbachs_alpha(factorial, r):  # noqa: F811
    ours = (study := answered(factorial, 12)).consistency().iloc[0]
    given = study.answers().query("condition == @ours.condition").pivot(index="session", columns="item", values="value")
    code = 'with(psych::alpha(d, keys = "wary")$feldt, cbind(alpha, lower.ci, upper.ci))'
    same([ours[["alpha", "ci_low", "ci_high"]]], r(code, given))


def test_sample_size(r):
    cases = pd.MultiIndex.from_product([[0.2, 0.5, 1.3], [0.8, 0.95], [0.05, 0.01], [0, 1]], names=[*"dpat"])
    code = """people <- function(d, p, a, t) pwr::pwr.t.test(NULL, d, a, p, c("two.sample", "paired")[t + 1])$n
    ceiling(do.call(mapply, c(people, d)))"""
    ours = [oz.analysis.sample_size(d, paired=t, power=p, alpha=a) for d, p, a, t in cases]
    assert ours == r(code, cases.to_frame()).x.tolist()


def test_an_export_of_everything_loads_with_its_types(factorial, r, tmp_path):  # noqa: F811
    study = answered(factorial, 8, said='=1+1 "é"\nNA')
    study.export(tmp_path / "all", "all")
    code = """source("all/load.R", chdir = TRUE); turns <- study$turns
    c(levels(study$blocks$explains), sapply(turns[c("turn", "latency_s", "rehearsal", "session")], class),
      class(turns$asked_at)[1], anyNA(turns$asked_at), turns$prompt[1] == '=1+1 "\\u00e9"\\nNA',
      sum(study$blocks$trust), length(study))"""
    kinds = ["integer", "numeric", "logical", "character", "POSIXct", "FALSE", "TRUE"]
    *found, total, count = r(f"data.frame(x = unname({{{code}}}))").x
    assert found == ["yes", "no", *kinds] and float(total) == pytest.approx(study.blocks().trust.sum())
    assert int(count) == len(list(Path(tmp_path / "all").glob("*.csv")))
