import re

import pandas as pd
import pytest

import oz_jupyter as oz
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.service.scenario_files import SHIPPED, read_scenario
from tests.designs import write
from tests.features.training.trainee import board_link
from tests.wire import Wire

SCENARIOS = {path.stem: read_scenario(path, FEATURES.design_type()) for path in sorted(SHIPPED.glob("*.toml"))}
WITH_CODE = [line for each in SCENARIOS.values() for line in each.turns if "```" in f"{line.draft}{line.faulty}"]


def check(draft, line):
    exec(re.search(r"```python\n(.*?)```", draft, re.S)[1] + line.check, {"pd": pd})


@pytest.mark.parametrize("line", WITH_CODE, ids=lambda line: line.say[:30])
def test_each_planted_code_fault_is_one_and_each_clean_draft_is_clean(line):
    check(line.draft, line)
    with pytest.raises(AssertionError):
        check(line.faulty, line)


def test_they_range_from_easy_to_hard_and_say_who_wrote_them():
    assert len(SCENARIOS) >= 8 and {each.difficulty for each in SCENARIOS.values()} == {"easy", "medium", "hard"}
    assert all(each.credit.startswith("Model-written") for each in SCENARIOS.values())


def test_a_seed_fixes_what_is_planted():
    scenario = SCENARIOS["review-python"]
    assert scenario.plant(1) == scenario.plant(1) and len(scenario.plant(1)) == 4
    assert len({scenario.plant(seed) for seed in range(10)}) > 5


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ('[[turns]]\nsey = "Hi"', "turn 1.*say"),
        ('[[turns]]\nsay = "Hi"\nmust = "("\nwhy = "x"', "regular expression"),
        ('[[turns]]\nsay = "Hi"\nfaulty = "No"', "Add why"),
        ('[[turns]]\nsay = "Hi"\ndraft = "Yes"\n[[turns]]\nsay = "So?"', "Turn 2 has no draft"),
        ('persona = "A student"', "played_by"),
        ('[[turns]]\nsay = " "', "say is blank"),
        ('[[turns]]\nsay = "Hi"\ndraft = "x"\ncheck = "assert ("', "check is not Python"),
        ('[[turns]]\nsay = "Hi"\nmust = "yes"\nreference = "No"\nwhy = "x"', "turn 1.*own rule.*yes"),
        ('[[turns]]\nsay = "Hi"\nnever = "no"\naccept = "No"\nwhy = "x"', "own rule"),
        ('max_words = 1\n[[turns]]\nsay = "Hi"\ndraft = "Hello there"', "own rule.*2 words"),
        ('forbidden = {Rude = "no"}\n[[turns]]\nsay = "Hi"\nreference = "No"', "own rule.*Rude"),
    ],
)
def test_a_mistake_in_a_scenario_is_named(study, folder, written, said):
    write(folder, {"drills/own.toml": written})
    with pytest.raises(oz.OzError, match=f"own.toml.*{said}"):
        study.drill("Ann", "own")
    assert study.sessions(include="practice").empty
    with Wire.of(board_link(study)) as board:
        [mistake] = board.first["mistakes"]
    assert re.match(f"drills/own.toml.*{said}", mistake)
