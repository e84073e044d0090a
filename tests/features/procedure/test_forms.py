import json
import math

import pandas as pd
import pytest

import oz_jupyter as oz
from oz_jupyter.features.procedure.asking import checked_answers
from oz_jupyter.features.procedure.forms.scoring import score
from tests.designs import SHARED, form_of, with_corpora

FORM = form_of(
    "mine",
    {
        "points": 7,
        "items": {
            "good": "It was good.",
            "bad": "It was bad.",
            "sure": {"type": "slider", "text": "How sure?", "min": 0, "max": 1, "step": 0.1},
            "os": {"text": "Which?", "options": ["a", "b"]},
            "uses": {"text": "Which ones?", "options": ["a", "b"], "multiple": True},
            "best": {"type": "ranking", "text": "Order them.", "options": ["a", "b", "c"]},
            "why": {"type": "text", "text": "Why?"},
        },
        "scales": {
            "liking": {"items": ["good", "bad"], "reverse": ["bad"]},
            "both": {"items": ["good", "bad"], "by": "sum"},
        },
    },
)


def test_a_scale_reverses_what_it_says_and_is_missing_if_an_item_is():
    assert [score(FORM, scale, {"good": 7, "bad": 2}) for scale in FORM.scales] == [6.5, 9]
    assert all(math.isnan(score(FORM, scale, {"good": 7})) for scale in FORM.scales)


def test_skipped_items_are_left_out_and_a_zero_is_not_skipped():
    given = {"good": None, "why": " ", "uses": [], "sure": 0, "best": ["c", "a", "b"]}
    assert checked_answers(FORM.items, given) == {"sure": 0, "best": ["c", "a", "b"]}
    assert checked_answers(FORM.items, {"sure": 0.3}) == {"sure": 0.3}


@pytest.mark.parametrize(
    "given",
    [
        *({"good": each} for each in (0, 8, 2.5, True, "3", math.nan, math.inf, 10**400)),
        *({"best": each} for each in (["a", "b"], ["a", "a", "b"], "a", [["a"], {}, 1])),
        {"sure": 0.35},
        {"os": "c"},
        {"os": ["a"]},
        {"why": 3},
        {"other": 1},
    ],
    ids=lambda given: str(given)[:30],
)
def test_an_impossible_answer_is_refused(given):
    with pytest.raises(oz.OzError):
        checked_answers(FORM.items, given)


def test_standard_scores_take_what_a_frame_gives_and_fill_no_gap():
    assert oz.analysis.sus(pd.Series([5, 1] * 5)) == 100
    assert oz.analysis.umux_lite([4, 4]) == 50
    assert oz.analysis.tlx([0, 0, 0, 60, 0, 0]) == 10
    assert math.isnan(oz.analysis.sus([3] * 9 + [None])) and math.isnan(oz.analysis.umux_lite([pd.NA, 1]))
    for wrong in ([3] * 9, [0] * 10, "3333333333", ["3"] * 10, 3):
        with pytest.raises(oz.OzError, match="SUS takes 10 numbers from 1 to 5"):
            oz.analysis.sus(wrong)


@pytest.mark.full
@with_corpora
def test_the_worked_examples_match():
    examples = json.loads((SHARED / "corpora" / "method_examples.json").read_text())
    for name in ("sus", "umux_lite"):
        scores = [getattr(oz.analysis, name)(each["answers"]) for each in examples[name]]
        assert scores == pytest.approx([each["score"] for each in examples[name]])
    assert oz.analysis.tlx(examples["tlx"]["ratings"]) == pytest.approx(examples["tlx"]["raw"], abs=1e-4)
