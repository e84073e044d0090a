"""Figures that others have published, through the public frames."""

import json

import pandas as pd
import pytest

import oz_jupyter as oz
from tests.designs import SHARED, with_corpora

pytestmark = [pytest.mark.full, with_corpora]
CORPORA = SHARED / "corpora"


def expected(name):
    return json.loads((CORPORA / "expected.json").read_text())["files"][name]


def spread(values):
    quantiles = {"p25": 0.25, "median": 0.5, "p75": 0.75, "p90": 0.9}
    figures = {"n": values.count(), "mean": values.mean(), "sd": values.std(), "min": values.min(), "max": values.max()}
    return pytest.approx(figures | {name: values.quantile(at) for name, at in quantiles.items()}, abs=1e-4)


def test_star(study, tmp_path):
    figures = expected("star_dialogues.jsonl")
    study.import_log(CORPORA / "star_dialogues.jsonl", "star")
    sessions, turns, complete = study.sessions(), study.turns(), figures["complete_only"]
    assert sessions.status.value_counts().to_dict() == {"completed": 594, "abandoned": 71}
    replies = turns[turns.session.isin(sessions.session[sessions.status == "completed"])].dropna(subset="reply")
    assert len(replies) == complete["wizard_replies"] == 5372
    assert complete["wizard_latency_s"] == spread(replies.latency_s)
    assert complete["latency_canned_s"] == spread(replies.query("decision == 'canned'").latency_s)
    assert round((replies.decision == "canned").mean(), 4) == complete["canned_share"]
    kinds = figures["events_by_kind"]
    assert turns.reply.count() == kinds["Wizard.utter"] + kinds["Wizard.pick_suggestion"]
    assert len(study.tool_calls()) == kinds["Wizard.query"]
    events = len(study.events())
    study.import_log(CORPORA / "star_dialogues.jsonl", "star")
    assert len(study.events()) == events
    assert "Wizard.request_suggestions" in study.replay(replies.iloc[3]).children[1].value
    assert "<img" in study.report(tmp_path / "star.html").html.read_text()


def test_realhumaneval(study):
    figures = expected("realhumaneval_chat.csv")
    study.import_log(CORPORA / "realhumaneval_chat.csv", "realhumaneval")
    turns = study.turns()
    assert (len(turns), turns.copied.sum(), turns.participant.nunique()) == (522, 175, figures["programmers"])
    assert turns.source.value_counts().to_dict() == figures["rows_by_model"]
    assert figures["response_chars"] == spread(turns.reply.str.len())
    copied = study.measures().query("measure == 'copied from'").set_index("condition").value
    assert copied.round(4).to_dict() == figures["copied_share_by_model"]
    assert len(study.code_events()) == figures["copy_events"] and turns.latency_s.isna().all()


def test_echoes_of_ai(study):
    """Borg and others (2025): the median time is 30.7% lower with an assistant, z = -2.9734, p = .0029."""
    data = pd.read_csv(CORPORA / "echoes_task1.csv").rename(columns={"ai": "condition"})
    data["participant"] = data.index  # The paper counts rows, and one pseudonym has two.
    (ranks,) = study.anova("clean_time", data, test="rank").itertuples()
    assert (round(ranks.p, 4), ranks.n) == (0.0029, 68)
    assert ranks.statistic**0.5 == pytest.approx(2.9734, abs=0.005), "The paper's z has no correction for ties"
    (times,) = study.time_to_success(data.assign(time_s=data.clean_time, timed_out=False)).itertuples()
    assert (times.n_b, times.n_a, round(1 - times.median_s_b / times.median_s_a, 3)) == (36, 32, 0.307)


def test_agreement():
    examples = json.loads((CORPORA / "method_examples.json").read_text())
    for example in examples["cohen_kappa"]:
        pairs = [(a, b) for a, row in enumerate(example["table"]) for b, count in enumerate(row) for _ in range(count)]
        assert oz.analysis.cohen_kappa(*zip(*pairs, strict=True)) == pytest.approx(example["kappa"], abs=1e-6)
    for example in examples["krippendorff_alpha"]:
        for level in ("nominal", "ordinal", "interval", "ratio"):
            alpha = oz.analysis.krippendorff_alpha(example["coders_by_units"], level)
            assert alpha == pytest.approx(example[level], abs=1e-6)
