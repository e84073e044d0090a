import pytest

from oz_jupyter.core.hints import did_you_mean
from oz_jupyter.features.registry import FEATURES

SETTINGS = FEATURES.settings_type.model_fields


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("levle", "level"),
        ("Color", "colour"),
        ("deadline", "deadline_s"),
        ("budget", "token_budget"),
        ("rule", "rules"),
    ],
)
def test_a_slip_gets_a_hint(given, meant):
    assert did_you_mean(given, SETTINGS) == f" Did you mean {meant!r}?"


@pytest.mark.parametrize("given", ["voice", "locale", "speed", "theme", "prompt", "timeout", "memory", "", 3])
def test_another_word_gets_none(given):
    assert did_you_mean(given, [*SETTINGS, "choices", "choice"]) == ""


def test_a_word_that_is_as_near_to_two_choices_gets_none():
    assert did_you_mean("hat", ["cat", "bat"]) == ""


def test_an_id_with_another_number_is_somebody_else():
    assert did_you_mean("P07", ["P01"]) == ""
    assert did_you_mean("p1", ["P01", "P02"]) == " Did you mean 'P01'?"
