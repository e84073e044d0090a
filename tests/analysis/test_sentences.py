"""Each feature says what it does, at its place in the method section and the ethics statement."""

import pytest

from tests.wire import Wire


def in_order(text, *sentences):
    places = [text.find(sentence) for sentence in sentences]
    return -1 not in places and places == sorted(places)


@pytest.fixture
def session(study, folder):
    (folder / "tools.py").write_text('def price(item: str) -> str:\n    """What it costs."""\n    return "12"\n')
    (folder / "ui.js").write_text("export default function render() {}\n")
    return study.session(
        "P01",
        backend="rehearsal",
        level="review",
        canned=["Hello"],
        canned_only=True,
        guidelines=["Be brief"],
        faults=[{"kind": "bug", "turns": [1]}],
        rules=[{"kind": "greeting", "pattern": "good morning", "level": "auto"}],
        tools="tools.py",
        ui="ui.js",
        examples="study",
    )


def test_the_statement_has_the_features_sentences(study, session):
    assert in_order(
        study.statement(),
        "Rules may change this for some kinds of request. Faults are planted on purpose: bug.",
        "While they work in a notebook or the editor: each change to the code",
        "Whatever the study's own interface logs.",
        "The functions in tools.py get what a backend passes them",
        "The study's own interface, ui.js, can reach other sites",
        "as examples in another's session.",
    )


def test_the_method_section_has_the_features_sentences(study, session, tmp_path):
    session.send("[[say I am Claude Code.]]").wait_draft(30)
    with Wire.of(session.link("operator")) as operator:
        assert operator.ask("remark", text="Too slow", tag="slip", turn=1)["type"] == "ack"
    session.reply("Hello")
    assert in_order(
        study.report(tmp_path / "report.html").method.read_text(),
        "Pacing was off.",
        'Operators were held to canned replies. Their guidelines were: "Be brief".',
        "1 error was planned (1 bug), and 0 delivered.",
        "Operators tagged these moments: slip 1",
        "The leak check stopped 1 draft.",
    )


def test_the_operators_rules_are_those_of_the_conditions_in_which_they_replied(study, folder, tmp_path):
    (folder / "study.toml").write_text(
        """
        conditions.wizard = {canned = ["Hello"], canned_only = true}
        conditions.model = {backend = "rehearsal", level = "auto"}
        tasks.one.prompt = "Go"
        design.between = ["wizard", "model"]
        """
    )
    wizard, model = study.session("P01"), study.session("P02")
    wizard.send("Hi")
    wizard.reply("Hello")
    model.send("Hi").wait_reply(30)
    assert in_order(
        study.report(tmp_path / "report.html").method.read_text(),
        "Participants were assigned to groups in turn.",
        "Operators wrote or approved 1 reply. For 1, the operator gave no name.",
        "Operators were held to canned replies.",
    )
