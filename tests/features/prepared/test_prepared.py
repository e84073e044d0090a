"""Changes that a study ships for its wizard."""

import pytest

import oz_jupyter as oz
from tests.features.project.projects import STARTER, edited, write
from tests.wire import Wire

SCRIPT = """
reply = "I changed line 3."
remove = ["logo.png"]
plan = ["Look", "Change"]
actions = [{read = "app.py"}, {command = "pytest", output = "1 passed", ask = true}]
"""
CHANGES = {
    "changes/first/app.py": edited(l3="three"),
    "changes/first/src/pkg/util.py": STARTER["src/pkg/util.py"],
    "changes/first.toml": SCRIPT,
    "changes/second/app.py": edited(l3="three", l4="four"),
    "changes/second.toml": 'after = "first"',
    "changes/.DS_Store": "",
}


@pytest.fixture
def session(folder, study):
    write(folder / "app", STARTER)
    write(folder, CHANGES)
    return study.session("P01", project="app", prepared="changes", edits="apply", activity="full")


def choose(console, name):
    assert console.ask("choose prepared", name=name)["type"] == "ack"
    return next(frame["toolkit"] for frame in reversed(console.frames) if frame.get("toolkit"))["chosen"]


def test_each_is_merged_with_the_project_as_it_is_when_it_is_chosen(session):
    session.edit({"app.py": edited(l15="mine")})
    with Wire.of(session.link("operator")) as console:
        for name, paths in (("first", ["app.py", "logo.png"]), ("second", ["app.py"])):
            chosen = choose(console, name)
            assert ([file["path"] for file in chosen["change"]["files"]], chosen["conflicts"]) == (paths, [])
            console.ask("reply", text="Done", extras=[chosen["change"]])
        assert session.files()["app.py"].decode() == edited(l3="three", l4="four", l15="mine")
        assert choose(console, "second")["change"] is None
        session.edit({"app.py": edited(l3="mine", l15="mine")})
        chosen = choose(console, "first")
        console.ask("reply", text="Done", extras=[chosen["change"]])
        assert (chosen["conflicts"], session.files()["app.py"].decode()) == (["app.py"], edited(l3="three", l15="mine"))


def test_with_canned_only_the_wizard_can_send_what_is_prepared_and_nothing_else(session):
    session.set(canned=["Hello"], canned_only=True)
    turn = session.send("Please")
    turn.show_plan(["Look", "Change"])
    turn.show_card("command", "pytest", "1 passed")
    for own in (
        lambda: turn.show_card("command", "pytest", "2 passed"),
        lambda: session.reply("Hello", files={"a": ""}),
    ):
        with pytest.raises(oz.OzError, match="only its canned replies"):
            own()
    with Wire.of(session.link("operator")) as console:
        assert (
            console.ask("reply", text="I changed line 3.", extras=[choose(console, "first")["change"]])["type"] == "ack"
        )


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ('after = "frist"', "Did you mean 'first'"),
        ('after = "third"', "comes after itself"),
        ('actions = [{read = "a", edit = "b"}]', "exactly one of"),
        ('actions = [{read = "a", output = "b"}]', "Only a command has output"),
        ('remove = ["../a"]', "not a path"),
        ("replay = 1", "reply"),
    ],
)
def test_a_mistake_is_refused_before_a_participant_comes(session, study, folder, script, cause):
    write(folder, {"changes/third.toml": script})
    with pytest.raises(oz.OzError, match=cause):
        study.session("P02", project="app", prepared="changes")


def test_they_may_not_be_where_a_participant_would_see_them(session, folder):
    write(folder, {"app/changes/a.toml": ""})
    with pytest.raises(oz.OzError, match="is in the project"):
        session.set(prepared="app/changes")
