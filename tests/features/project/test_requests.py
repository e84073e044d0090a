"""What a panel can ask of a project over its socket, and what it cannot."""

import hashlib
from datetime import UTC, datetime, timedelta

import pytest

import oz_jupyter as oz
from oz_jupyter.core.seats import UNAVAILABLE
from tests.features.project.projects import APP, STARTER, coder, edited, write, writing
from tests.wire import Wire


def version(text):
    return hashlib.sha256(text.encode()).hexdigest()


def save(panel, text, base, path="app.py", **more):
    content = None if text is None else {"text": text}
    return panel.ask("edit files", **{"project": 1} | more, files={path: content}, bases={path: base and version(base)})


def test_a_panel_lists_and_reads_the_files_and_hears_of_each_change(session):
    with Wire.of(session.link()) as panel:
        assert panel.first["project"] | {"folder": None} == {
            "number": 1,
            "revision": 0,
            "folder": None,
            "buttons": ["test"],
            "preview": False,
        }
        assert set(panel.ask("list files", project=1)["files"]) == set(STARTER)
        session.edit({"app.py": None, "main.py": "new"})
        panel.until(lambda frame: frame["type"] == "chat" and frame["project"]["revision"] == 1)
        assert panel.ask("list files", project=1, since=0)["files"] == {"app.py": None, "main.py": version("new")}
        assert panel.ask("read files", versions=[version("new")])["contents"][version("new")]["text"] == "new"


def test_a_participant_learns_nothing_of_a_draft_until_it_is_sent(session):
    session.set(backend=coder, level="review")
    with Wire.of(session.link()) as panel, Wire.of(session.link("operator")) as console:
        turn = session.send(writing(a__txt="draft".upper()))
        turn.wait_draft(30)
        assert panel.ask("read files", versions=[version("DRAFT")])["message"] == UNAVAILABLE
        assert console.ask("read files", versions=[version("DRAFT")])["type"] == "ack"
        save(panel, "mine", "DRAFT", "a.txt")
        assert session.files()["a.txt"] == b"mine"
        assert version("DRAFT") not in "".join(panel.raw)
        turn.approve()
        assert panel.ask("read files", versions=[version("DRAFT")])["type"] == "ack"


def test_two_devices_lose_nothing_of_each_other(session):
    with Wire.of(session.link()) as one, Wire.of(session.link()) as two:
        save(one, edited(l1="one"), APP)
        save(two, edited(l10="two"), APP)
        save(two, edited(l10="two, again"), edited(l10="two"))
        assert session.files()["app.py"].decode() == edited(l1="one", l10="two, again")
        save(one, edited(l1="one", l10="clash"), edited(l1="one"))
        assert "<<<<<<< yours\nclash\n=======\ntwo, again\n>>>>>>>" in session.files()["app.py"].decode()
        save(two, None, APP)
        assert "app.py" in session.files()
        save(one, "text", "old", "logo.png")
        assert {content for path, content in session.files().items() if "logo" in path} == {
            b"text",
            STARTER["logo.png"],
        }


def test_a_conflict_is_resolved_only_against_the_version_that_was_shown(session, study):
    session.send("Please")
    session.reply("Done", files={"app.py": edited(l3="theirs")})
    session.edit({"app.py": edited(l3="mine")})
    with Wire.of(session.link()) as panel:
        reply = panel.first["messages"][-1]["id"]

        def resolve(seen):
            own = {"content": {"text": edited(l3="theirs\nand mine")}, "seen": version(seen)}
            return panel.ask("settle change", message=reply, action="accept", resolved={"app.py": own})

        assert "has changed again" in resolve(APP)["message"]
        assert resolve(edited(l3="mine"))["type"] == "ack"
    assert study.file_lines().by.tolist()[2:4] == ["assistant", "participant"]


def test_an_operator_cannot_make_up_a_change(session):
    session.send("Please")
    with Wire.of(session.link("operator")) as console:
        change = console.ask("compose change", files={"a.txt": {"text": "a"}})["change"]
        for wrong in ({"path": "../a"}, {"new": version("never stored")}, {"added": 7}):
            made_up = change | {"files": [change["files"][0] | wrong]}
            assert console.ask("reply", text="x", extras=[made_up])["type"] == "refused"
        assert console.ask("reply", text="x", extras=[change])["type"] == "ack"


@pytest.mark.isolation
def test_the_buttons_and_the_operators_trials_run_in_isolation_and_change_nothing(session, study, folder):
    with Wire.of(session.link()) as panel, Wire.of(session.link("operator")) as console:
        failed = panel.ask("run project", button="test")
        assert (failed["exit_code"], "1 failed" in failed["text"]) == (1, True)
        assert panel.ask("run project", button="run")["message"] == UNAVAILABLE
        fix = console.ask("compose change", files={"src/pkg/util.py": {"text": "double = lambda x: 2 * x"}})["change"]
        tried = console.ask("try command", command=f"python -m pytest -q; rm app.py; ls '{folder}'", change=fix)
        assert ("1 passed" in tried["text"], "No such file" in tried["text"]) == (True, True)
        assert "1 passed" not in "".join(panel.raw)
    assert session.files() == STARTER
    assert study.runs()[["by", "exit_code"]].values.tolist() == [["participant", 1], ["operator", 2]]
    with pytest.raises(oz.OzError, match="must isolate"):
        session.set(run={"runs_in": "local"})


@pytest.mark.isolation
def test_the_operator_tries_cells_beside_a_tasks_files_as_the_participant_has_them(folder):
    task = '[assistant]\ncontext = "notebook"\n[tasks.a]\nfiles = ["util.py", "rows.csv"]\ntests = "hidden.py"\n'
    write(folder, {"study.toml": task, "util.py": "N = 1", "rows.csv": "n\n3\n4\n", "hidden.py": "assert 1"})
    with oz.Study(folder) as study, Wire.of((session := study.session("P01")).link()) as panel:
        panel.ask("proceed", page=1, action="start")
        session.edit({"util.py": "N = 10"})
        above = [
            "import csv, os, util\nprint('earlier')\nos.remove('util.py')",
            "1 / 0",
            "%time rows = open('rows.csv')",
        ]
        with Wire.of(session.link("operator")) as console:
            tried = console.ask(
                "try cells", cells=[*above, "print(os.path.exists('hidden.py'))\nutil.N * len([*rows])"]
            )
            failed = console.ask("try cells", cells=["x = 1", "x.y"])
        assert tried["text"] == "[Code cell 2 failed first: ZeroDivisionError: division by zero]\nFalse\n30\n"
        assert (tried["exit_code"], failed["exit_code"]) == (0, 1)
        assert failed["text"].startswith('Traceback (most recent call last):\n  File "this cell", line 1')
        assert session.files()["util.py"] == b"N = 10" and study.runs().empty


@pytest.mark.isolation
def test_a_task_is_hidden_until_it_starts_and_an_edit_that_was_on_its_way_still_counts(starter, folder):
    tasks = "".join(f'[tasks.{name}]\nproject = "app"\ntests = "hidden.py"\n' for name in "ab")
    write(folder, {"study.toml": tasks, "hidden.py": "assert open('app.py').read() == 'in time'"})
    with oz.Study(folder) as study, Wire.of((session := study.session("P01")).link()) as panel:
        assert panel.first["project"] is None
        assert panel.ask("list files", project=1)["message"] == UNAVAILABLE
        panel.ask("proceed", page=1, action="start")
        typed_at = datetime.now(UTC)
        session.direct("skip")
        study.grade()
        assert study.blocks().success.tolist()[0] is False
        assert save(panel, "in time", APP, typed_at=typed_at.isoformat())["type"] == "ack"
        assert "has ended" in save(panel, "late", APP, typed_at=(typed_at + timedelta(hours=1)).isoformat())["message"]
        study.grade()
        assert (study.blocks().success.tolist()[0], session.files()) == (True, STARTER)


def test_the_files_of_a_task_stay_private_unless_the_notebook_is_shared(folder):
    write(folder, {"study.toml": '[tasks.a]\nfiles = ["util.py"]\ntests = "t.py"\n', "util.py": "", "t.py": "assert 1"})
    with oz.Study(folder) as study, Wire.of((session := study.session("P01")).link("operator")) as console:
        session.edit({"util.py": "private"})
        assert console.ask("list files", project=1)["type"] == "refused"
        assert console.ask("read files", versions=[version("private")])["type"] == "refused"
        session.set(context="notebook")
        assert console.ask("list files", project=1)["files"] == {"util.py": version("private")}
