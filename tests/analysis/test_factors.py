"""A factorial study, from its file to its frames, tests and report."""

from random import Random

import pytest

import oz_jupyter as oz
from tests.designs import imbalance, parse_design, write

DESIGN = """
[factors.pace]
whole = {persona = "All at once.", edits = "apply"}
steps = {persona = "Step by step."}

[factors.explains]
yes = {persona = "Give reasons."}
no = {}

[forms.trust]
items.rely = "I could rely on it."
items.clear = "It was clear."
items.wary = "I was wary."
scales.trust = {reverse = ["wary"]}

[design]
within = ["pace"]
between = ["explains"]
after_block = ["trust"]
"""


@pytest.fixture
def factorial(folder):
    write(folder, {"study.toml": DESIGN})
    with oz.Study(folder) as study:
        yield study


def answered(study, people, said="Hello"):
    """Trust is higher in steps."""
    dice = Random(1)
    for number in range(people):
        session = study.session(f"P{number}")
        for _ in range(2):
            trust = dice.randint(1, 2) + 2 * ("steps" in session.condition)
            session.send(said), session.reply("Yes"), session.proceed()
            session.proceed(
                {"rely": trust + dice.randint(0, 1), "clear": trust, "wary": 6 - trust - dice.randint(0, 1)}
            )
    return study


def test_a_block_has_the_settings_of_all_its_levels(factorial):
    settings = factorial.session("P1").settings
    assert (settings["persona"], settings["edits"]) == ("Give reasons.\n\nAll at once.", "apply")


def test_two_factors_within_are_crossed_and_counterbalanced(folder):
    tasks = "".join(f'[tasks.{name}]\nprompt = "Do it."\n' for name in "abcd")
    write(folder, {"study.toml": tasks + DESIGN.replace('"]\nbetween = ["', '", "')})
    with oz.Study(folder) as study:
        plan = study.plan(8)
    assert plan.condition[0] == "pace=whole+explains=yes"
    rows = [list(zip(own.pace + own.explains, own.task, strict=True)) for _, own in plan.groupby("row")]
    assert imbalance(rows) == [] and len({*rows[0]}) == 4


def test_from_the_frames_to_a_paper(factorial, tmp_path):
    study = answered(factorial, 8)
    study.session("P8").send("I leave early")
    for name in ("turns", "blocks", "answers", "scores"):
        rows = getattr(study, name)()
        assert (rows.condition == "pace=" + rows.pace).all() and (rows.group == "explains=" + rows.explains).all()
    assert study.events().query("kind == 'turn.asked'").explains.value_counts().to_dict() == {"yes": 9, "no": 8}
    assert set(study.codebook().query("frame == 'sessions'").column) == set(study.sessions())
    assert set(study.measures(by="explains").explains) == {"yes", "no"}

    table = study.anova("trust")
    assert table.effect.tolist() == ["pace", "explains", "pace:explains"] and (table.df2 == 6).all()
    assert (table.p < 0.05).tolist() == [True, False, False] and set(table.dropped) == {"P8 (no value)"}
    assert study.model("trust ~ pace").term.tolist() == ["Intercept", "pace[T.steps]"]
    (pair,) = (compared := study.compare("trust", by="pace")).itertuples()
    assert (pair.condition_a, pair.test) == ("whole", "paired t") and "a less b" in compared._repr_html_()
    assert (study.consistency().alpha > 0.3).tolist() == [True, True], "With the reversed item turned round"

    written = study.report(tmp_path / "report.html")
    assert "<h2>Design and procedure</h2>" in (page := written.html.read_text()) and "<td>trust</td>" in page
    for words in ("pace × explains interaction on trust", 'alt="trust by pace and explains"', "Likert items", "Order"):
        assert words in page
    assert "The design was 2 × 2: pace (whole, steps; within participants)" in written.method.read_text()
    files = {path.name for path in study.export(tmp_path / "all", "all", shareable=True).iterdir()}
    assert {"load.R", "codebook.csv", "blocks.csv"} < files and "P1" not in (tmp_path / "all/blocks.csv").read_text()
    with pytest.raises(oz.OzError, match="not empty"):
        study.export(tmp_path / "all", "all")


def test_a_score_from_before_the_blocks_is_a_covariate_of_blocks_and_of_turns(folder):
    about = '[forms.about]\nitems.years = {type = "number", text = "Years?"}\nscales.years = {items = ["years"]}\n'
    write(folder, {"study.toml": about + DESIGN + 'before = ["about"]'})
    with oz.Study(folder) as study:
        for number in range(6):
            study.session(f"P{number}").proceed({"years": number})
        answered(study, 6)
        assert study.model("trust ~ pace + years").term.iloc[-1] == "years"
        assert study.model("latency_s ~ pace + position + years").rows[0] == 12
        assert study.anova("years").effect.tolist() == ["explains"]


def test_a_factor_with_a_columns_name_takes_nothing_over(folder):
    write(folder, {"study.toml": '[factors.level]\nlow = {}\nhigh = {}\n[design]\nwithin = ["level"]'})
    with oz.Study(folder) as study:
        study.session("P1").send("Hello")
        assert study.turns()[["level", "level_factor"]].values.tolist() == [["manual", "low"]]


TWO = {"x": {}, "y": {}}


@pytest.mark.parametrize(
    ("factors", "design", "said"),
    [
        ({"a": TWO}, {}, "just one list"),
        ({"a": TWO}, {"within": ["a"], "between": ["a"]}, "just one list"),
        ({"a": {"x": {}}}, {"within": ["a"]}, "two or more levels"),
        ({"a b": TWO}, {"within": ["a b"]}, "becomes a column"),
        ({"a": {"x+y": {}, "z": {}}}, {"within": ["a"]}, "no \\+ or ="),
        ({"a": TWO}, {"within": ["a", "b"]}, "Unknown factor 'b'"),
        ({name: TWO | {"x": {"edits": "off"}} for name in "ab"}, {"within": ["a"], "between": ["b"]}, "both set edits"),
        (dict.fromkeys("abcdefghijklmnopqrstuvwxyz", TWO), {"within": [*"abcdefghijklmnopqrstuvwxyz"]}, "the limit"),
    ],
)
def test_a_mistake_is_named(factors, design, said):
    with pytest.raises(oz.OzError, match=said):
        parse_design({"factors": factors, "design": design})


def test_a_wrong_setting_is_reported_at_its_level(folder):
    write(folder, {"study.toml": DESIGN.replace("no = {}", 'no = {level = "automatic"}')})
    with pytest.raises(oz.OzError, match="line 8"), oz.Study(folder) as study:
        study.session("P1")
