"""Mistakes in the features' settings."""

import pytest

from oz_jupyter import OzError
from oz_jupyter.features.registry import FEATURES
from tests.core.play import Play


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rules": [{"kind": "a", "pattern": "("}]}, "not a regular expression"),
        ({"rules": [{"kind": "a", "levle": "auto"}]}, "level"),
        ({"rules": [{"pattern": "a"}]}, "kind is missing.*such as"),
        ({"stages": [{"backend": "pi"}, {"backend": "pi"}]}, "needs role"),
        ({"stages": [{"backend": "pi"}, {"role": "check"}]}, "needs a command"),
        ({"stages": [{"backend": "pi"}, {"role": "check", "command": "ls", "runs_in": "local"}]}, "not isolated"),
        ({"stages": [{"backend": "pi", "candidates": 9}]}, "1 to 6"),
        ({"promote": {"threshold": 80}}, "threshold"),
        ({"pacing": {"wait_s": "slow"}}, "a range such as"),
        ({"pacing": {"wait_s": "manual"}}, "Run a manual session"),
        ({"faults": [{"kind": "bugg", "rate": 1}]}, "bug"),
        ({"faults": [{"kind": "bug"}]}, "needs turns"),
        ({"faults": [{"kind": "bug", "turns": []}]}, "needs turns"),
        ({"faults": [{"kind": "bug", "turns": 1, "seconds": 5}]}, "takes seconds"),
        ({"pacing": {"wait_s": -1}}, "0 to 3600"),
        ({"pacing": {"speed": 1e20}}, "speed"),
        ({"veto_s": 1e12}, "veto_s"),
        ({"canned_only": True}, "nothing to say"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cure(settings, message):
    with pytest.raises(OzError, match=message):
        Play(**settings)


def test_stored_settings_are_not_held_to_the_checks_on_written_ones():
    stored = {
        "colour": "#ABC",
        "backend": {"name": "old", "kind": "uninstalled", "url": "no address", "key_of_a_later_release": 1},
        "rules": [{"kind": "a", "pattern": "("}, {"kind": "a"}],
        "faults": [{"kind": "bug"}],
    }
    settings = FEATURES.read_body("session.configured", {"settings": stored}).settings
    assert (settings.colour, settings.backend.name, len(settings.rules)) == ("#ABC", "old", 2)
