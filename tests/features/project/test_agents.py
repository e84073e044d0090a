"""Real harnesses work on their own copy, and a draft that does not go out leaves nothing there."""

import json
import re

import pytest

import oz_jupyter as oz
from tests.features.project.projects import APP, FIX, FIX_BY_SHELL, PNG, SHOP, STARTER, edited, write
from tests.log.files import searchable
from tests.processes import until
from tests.wire import Wire

KINDS = ("pi", "claude", "codex")
SHELL = {"allow": ["shell"]}
WALK = "import os; print(sorted(os.path.join(at, name)[2:] for at, _, names in os.walk('.') for name in names))"
LOOK = f'[[shell python3 -c "{WALK}"; cat app.py]]'


def agent(kind, runs_in="sandbox"):
    return {"backend": {"kind": kind, "model": "rehearsal", "runs_in": runs_in}, "permissions": SHELL}


def drafted(session, message):
    turn = session.send(message)
    turn.wait_draft(90)
    return turn


@pytest.mark.parametrize("kind", KINDS)
def test_what_a_shell_changes_is_part_of_the_draft(harnesses, session, kind, oz_home, folder):
    session.set(**agent(kind), level="review")
    session.edit({"mine.txt": "zebra"})
    script = (
        "mkdir -p a/b build node_modules/x; cat mine.txt > a/b/copy.txt; mv logo.png a/; rm tests/test_util.py; "
        "sed -i 's/line 3$/three/' app.py; touch new.log build/x node_modules/x/y; echo 'out/' >> .gitignore; "
        "mkdir out; touch out/x"
    )
    turn = drafted(session, f"[[shell {script}]]")
    assert turn.changes() == {
        **{"a/b/copy.txt": b"zebra", "a/logo.png": PNG, "logo.png": None, "tests/test_util.py": None},
        **{"app.py": edited(l3="three").encode(), ".gitignore": STARTER[".gitignore"] + b"out/\n"},
    }
    turn.approve()
    turn.accept(["app.py"])
    seen = session.send(LOOK).wait_draft(90)
    assert ("three" in seen, "'logo.png'" in seen, "copy.txt" in seen, "node_modules" in seen) == (
        True,
        True,
        False,
        True,
    )
    session.withdraw()
    assert b"zebra" not in searchable(folder) + searchable(oz_home / "studies")


def test_links_and_devices_lead_nowhere_in_any_place(harnesses, session, place, tmp_path):
    write(tmp_path / "outside", {"secret.txt": "secret", "util.py": "untouched"})
    session.set(**agent("pi", place.model_dump(mode="json", exclude_defaults=True)), level="auto", edits="apply")
    outside = tmp_path / "outside"
    plant = f"ln -s {outside}/secret.txt s.txt; rm -r src/pkg app.py; ln -s {outside} src/pkg; mkfifo app.py pipe"
    turn = session.send(f"[[shell {plant}; echo a > a; chmod 000 a tests]]")
    turn.wait_reply(120)
    assert turn.changes() == {"a": b"a\n"}
    session.edit({"src/pkg/util.py": "theirs"})
    assert "theirs" in session.send("[[shell cat src/pkg/util.py app.py]]").wait_reply(60)
    assert (outside / "util.py").read_text() == "untouched"


@pytest.mark.parametrize("setting", ["project", "workspace"])
@pytest.mark.parametrize("kind", KINDS)
def test_only_a_draft_that_goes_out_leaves_a_trace(harnesses, starter, study, kind, setting, oz_home):
    session = study.session("P01", **agent(kind), level="review", edits="apply", **{setting: "app"})
    drafted(session, "[[shell echo kept > kept.txt]]").approve()

    def spoil(name):
        return drafted(
            session, f"[[shell ls trace*; touch trace-{name} trace-{name}.log; echo x >> app.py; rm kept.txt]]"
        )

    rejected = spoil("rejected")
    rejected.reject()
    assert "trace-rejected" not in rejected.wait_draft(90)
    rejected.stop()
    spoil("replaced")
    session.set(persona="Another one.")
    session.reply("By hand")
    session.set(level="shadow")
    spoil("shadow")
    session.reply("By hand")
    session.set(level="review")
    seen = session.send(LOOK).wait_draft(90)
    assert ("trace" in seen, "kept.txt" in seen, f"{APP}x" in seen, APP in seen) == (False, True, False, True)


def test_what_changes_between_two_drafts_is_part_of_neither(harnesses, session, oz_home):
    session.set(**agent("pi"), level="auto", edits="apply")
    session.send("[[shell echo a > a]]").wait_reply(90)
    (workspace,) = oz_home.glob("studies/*/agents/*/*/workspace")
    write(workspace, {"app.py": "by a process that was left running", "stray.txt": ""})
    turn = session.send(LOOK)
    assert (APP in turn.wait_reply(90), "stray" in turn.wait_reply(0), turn.changes()) == (True, False, {})


def test_a_restart_takes_back_a_draft_that_was_dropped_meanwhile(harnesses, starter, folder):
    with oz.Study(folder) as study:
        drafted(study.session("P01", **agent("pi"), level="review", workspace="app"), "[[shell touch trace]]")
    with oz.Study(folder) as study:
        session = study.session("P01")
        session.reply("By hand")
        assert "trace" not in session.send(LOOK).wait_draft(90)


def test_the_work_goes_on_with_another_backend(harnesses, session):
    session.set(level="auto", edits="apply")
    for kind in KINDS:
        session.set(**agent(kind))
        session.send(f"[[shell echo {kind} >> all.txt]]").wait_reply(90)
    assert session.files()["all.txt"] == b"pi\nclaude\ncodex\n"


def test_a_participant_cannot_configure_the_harness(harnesses, starter, study):
    write(starter, {"AGENTS.md": "The study's own."})
    session = study.session("P01", **agent("claude"), project="app", level="auto")
    session.edit({".claude/settings.json": "{}", "AGENTS.md": "Theirs.", "plain.txt": "x"})
    turn = session.send("[[shell ls -a; cat AGENTS.md]]")
    seen = turn.wait_reply(90)
    assert ("settings.json" in seen, "plain.txt" in seen, "study's own" in seen, turn.changes()) == (
        False,
        True,
        True,
        {},
    )


def test_a_change_past_a_limit_fails_its_draft_and_the_next_one_works(harnesses, session, study):
    session.set(**agent("pi"), level="review")
    turn = session.send("[[shell head -c 3000000 /dev/zero > big.bin]]")
    until(lambda: "failed" in set(study.drafts().status))
    assert "big.bin is over the 2 MB" in study.drafts().note[0]
    turn.stop()
    assert drafted(session, "[[shell echo a > a]]").changes() == {"a": b"a\n"}


@pytest.mark.parametrize("edits", ["propose", "apply"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_participants_frames_are_the_same_from_a_wizard_and_a_harness(harnesses, folder, kind, edits):
    write(folder / "shop", SHOP)

    def frames(session, answer):
        with Wire.of(session.link()) as panel:
            panel.ask("send", text=FIX_BY_SHELL)
            answer()
            last = panel.until(
                lambda frame: any(one["author"] == "assistant" and one["done"] for one in frame.get("messages", ()))
            )
            panel.ask("settle change", message=last["messages"][-1]["id"], action="accept")
            panel.ask("list files", project=1)
        return re.sub(r'"[0-9a-f]{32}"|project-\w+', "ID", "\n".join(panel.raw))

    with oz.Study(folder) as study:
        same = {"project": "shop", "edits": edits, "pacing": {"wait_s": 0.2, "speed": 200}}
        harness, wizard = study.session("A", **same, **agent(kind)), study.session("B", **same)
        by_harness = frames(harness, lambda: harness.turn(1).wait_reply(90))
        assert frames(wizard, lambda: wizard.reply(harness.turn(1).wait_reply(0), files=FIX)) == by_harness
        assert wizard.files() == harness.files() == {path: text.encode() for path, text in (SHOP | FIX).items()}


def test_a_rerun_gets_the_project_as_it_was_at_each_turn(harnesses, session, study):
    session.set(edits="apply")
    for number in (1, 2):
        call = {"path": "app.py", "edits": [{"oldText": "line 20", "newText": "the end"}]}
        session.send(f"[[tool edit {json.dumps(call)}]]")
        session.reply("Done", files={"app.py": edited(l19=f"after turn {number}")})

    def reader(text, tools):
        tools["delete_file"](path="logo.png")
        return tools["read_file"](path="app.py").splitlines()[18]

    study.rerun(reader)
    study.rerun({"kind": "pi", "model": "rehearsal"})
    reruns = study.reruns()
    assert reruns.draft.tolist()[:2] == ["line 19", "after turn 1"]
    assert reruns["diff"][0] == "The binary file logo.png differs.\n"
    assert reruns["diff"][3].endswith(" after turn 1\n-line 20\n+the end\n")
    assert session.files() == STARTER | {"app.py": edited(l19="after turn 2").encode()}
