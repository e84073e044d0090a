"""Every public call explains its arguments, and has an example that runs."""

from itertools import count
from pathlib import Path
from threading import Thread

import pytest

import oz_jupyter as oz
from scripts.reference.calls import CALLS, SECTIONS
from tests.designs import write
from tests.docs.manual import REFERENCE, blocks_in
from tests.features.endpoint.products import read_and_report
from tests.features.training.trainee import Trainee

FILES = {
    "pilot/app/main.py": 'print("Hello")\n',
    "interview.csv": "speaker,text\nAnn,Hello\nwizard,Hello there\n",
}
DESIGN = """
[assistant]
backend = "rehearsal"
[conditions.terse]
[conditions.thorough]
[tasks.sort]
project = "app"
[tasks.count]
project = "app"
[forms.use]
items.useful = "It was useful."
scales.use = {}
[design]
within = ["terse", "thorough"]
consent = "Do you agree?"
after_block = ["use"]
"""
IDS = (f"S{number}" for number in count(1))
ANALYSIS = [*SECTIONS["Data and analysis"], *SECTIONS["Statistics with no study"]]


def test_the_reference_has_every_public_name():
    variables = {"study": oz.Study, "session": oz.Session, "turn": oz.Turn}
    public = {f"{variable}.{name}" for variable, kind in variables.items() for name in dir(kind) if name[0] != "_"}
    assert public - {call.name for call in CALLS} == set()


def test_every_call_has_a_summary_its_arguments_and_an_example_of_itself():
    def lacks(call):
        if not (call.docstring.short_description or "").endswith("."):
            return "a first line that is a sentence"
        if call.is_property:
            return None
        described = [each.arg_name.lstrip("*") for each in call.docstring.params if each.description]
        if described != [each.name for each in call.parameters]:
            return "a line under Args for each argument, in order"
        return None if f".{call.name.rpartition('.')[2]}" in call.example else "an Example that calls it"

    assert {call.name: lack for call in CALLS if (lack := lacks(call))} == {}


def test_the_blocks_in_the_reference_are_the_examples_that_are_run_here():
    examples = [f"{call.example}\n" for call in CALLS if not call.is_property]
    assert [block.text for block in blocks_in(REFERENCE)] == examples


def asked(study, **settings):
    """The usual scene: a message waits for the operator."""
    session = study.session(next(IDS), **{"backend": "rehearsal", "level": "review", "activity": "full"} | settings)
    return {"session": session, "turn": session.send("How do I sort a table?")}


def with_steps(study):
    Path("pilot/study.toml").write_text(DESIGN.replace('project = "app"', 'code = "rows = []"'))
    return {"session": study.session(next(IDS))}


def in_a_block(study):
    names = with_steps(study)
    names["session"].proceed()
    return names


def with_a_change(study):
    names = asked(study, project="app", level="manual")
    names["session"].reply("Done.", files={"main.py": 'print("Hello, world")\n'})
    return names


def empty(study):
    return {}


def with_a_participant_who_allows(study):
    return asked(study, level="manual", permissions={"ask": "participant"})


def with_a_request(study):
    names = with_a_participant_who_allows(study)
    return names | {"permission": names["turn"].ask_permission("pytest")}


def with_an_agents_request(study):
    write(Path("pilot"), {"tools.py": 'def order():\n    """Order it."""\n'})
    write(Path("pilot"), {"shop.toml": '[[rules]]\npattern = "sort"\ntool = "order"\nreply = "Done."'})
    backend = {"kind": "script", "file": "shop.toml"}
    return asked(study, backend=backend, tools="tools.py")


def with_a_proposal(study):
    rules = [{"kind": "greeting", "pattern": "Hello", "level": "review"}]
    session = study.session(next(IDS), backend="rehearsal", rules=rules, promote={"threshold": 0.1})
    (turn := session.send("Hello")).wait_draft(60)
    turn.approve()
    turn.wait_reply(60)
    return {}


def answered(study):
    names = asked(study, level="auto")
    names["turn"].wait_reply(60)
    return names


def with_stages(study):
    session = study.session(next(IDS), stages=[{"backend": "human"}], level="review")
    return {"turn": session.send("How do I sort a table?")}


def asked_by_a_product(study):
    session = study.session(next(IDS))
    Thread(target=read_and_report, args=(session.endpoint(),), daemon=True).start()
    return {"turn": session.wait_turn(30)}


def in_a_class(study):
    classroom = study.classroom(["Student 1", "Student 2"])
    return {"classroom": classroom, "link": classroom.seats().link[0]}


def after_a_drill(study):
    names = in_a_class(study)
    names["classroom"].start("first-replies", speed=10_000)
    Trainee(names["link"]).play(lambda *_: "Try sorted().")
    return names


# By the start of a call's name. The first that fits is used.
SCENES = {
    ("study.rehearse", "session.proceed"): with_steps,
    ("session.direct",): in_a_block,
    ("session.files", "session.edit", "turn.changes", "turn.accept", "turn.decline", "turn.undo"): with_a_change,
    ("turn.wait_permission",): with_an_agents_request,
    ("turn.ask_permission",): with_a_participant_who_allows,
    ("permission.",): with_a_request,
    ("study.close",): empty,
    ("study.promote",): with_a_proposal,
    ("study.rerun", "study.coding", "session.label"): answered,
    ("turn.request", "turn.call_tool", "turn.wait_results"): asked_by_a_product,
    ("turn.steer",): with_stages,
    ("classroom.judge",): after_a_drill,
    ("classroom.", "oz.join"): in_a_class,
    ("",): asked,
}


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, FILES)
    with oz.Study("pilot") as study:
        yield study


def run(call, **names):
    exec(compile(call.example, call.name, "exec"), {"oz": oz, **names})


def scene_of(call):
    return next(scene for starts, scene in SCENES.items() if call.name.startswith(starts))


@pytest.mark.parametrize("scene", SCENES.values())
def test_the_examples_run(scene, study):
    """They share a study, for speed, and each has its own session."""
    calls = [call for call in CALLS if not call.is_property and call not in ANALYSIS and scene_of(call) is scene]
    assert calls
    for call in calls:
        run(call, study=study, **scene(study))


def test_the_examples_of_analysis_run_on_a_finished_study(study):
    Path("pilot/study.toml").write_text(DESIGN)
    for participant in ("P01", "P02", "P03", "P04", "P05", "P06"):
        (session := study.session(participant)).proceed()
        for rating in (2, 4):
            session.send("Hello").wait_reply(60)
            session.proceed()
            session.proceed({"useful": rating})
    for call in ANALYSIS:
        run(call, study=study)
