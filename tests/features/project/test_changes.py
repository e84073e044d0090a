"""A change goes out with its reply, and the participant has the last word on it."""

import json

import pytest

import oz_jupyter as oz
from tests.features.project.projects import APP, PNG, STARTER, coder, edited, writing


def answered(session, **files):
    turn = session.send("Please")
    session.reply("Done", files={name.replace("__", "."): content for name, content in files.items()})
    return turn


def text(session, path="app.py"):
    return session.files()[path].decode()


def statuses(study):
    return dict(study.file_changes().query("by == 'assistant'")[["path", "status"]].values.tolist())


def test_a_proposal_waits_and_can_be_taken_file_by_file(session, study):
    turn = answered(session, app__py=edited(l3="three"), logo__png=None, moved__png=PNG)
    assert turn.changes() == {"app.py": edited(l3="three").encode(), "logo.png": None, "moved.png": PNG}
    assert session.files() == STARTER
    turn.decline("app.py")
    assert turn.accept() == []
    assert statuses(study) == {"app.py": "declined", "logo.png": "accepted", "moved.png": "accepted"}
    assert (text(session), session.files()["moved.png"], "logo.png" in session.files()) == (APP, PNG, False)
    turn.undo()
    assert session.files() == STARTER


def test_with_apply_it_lands_with_the_reply_and_an_undo_keeps_later_edits(session, study):
    session.set(edits="apply")
    turn = answered(session, app__py=edited(l3="three"))
    assert text(session) == edited(l3="three")
    session.edit({"app.py": edited(l3="three", l15="mine")})
    turn.undo()
    assert (text(session), statuses(study)) == (edited(l15="mine"), {"app.py": "undone"})
    turn.accept()
    session.edit({"app.py": edited(l3="mine too", l15="mine")})
    with pytest.raises(oz.OzError, match=r"Nothing was undone.*app\.py"):
        turn.undo()


def test_an_edit_meanwhile_is_merged_and_a_real_conflict_overwrites_nothing(session, study):
    merged = answered(session, app__py=edited(l3="three"))
    clashing = answered(session, app__py=edited(l15="fifteen"), logo__png=b"\0other", new__txt="new")
    session.edit({"app.py": edited(l15="mine"), "logo.png": b"\0mine"})
    assert merged.accept() == []
    assert clashing.accept() == ["app.py", "logo.png"]
    assert (text(session), session.files()["logo.png"]) == (edited(l3="three", l15="mine"), b"\0mine")
    assert text(session, "new.txt") == "new"


def test_with_edits_off_no_change_reaches_them(session):
    session.set(edits="off")
    with pytest.raises(oz.OzError, match='edits = "off"'):
        answered(session, app__py="x")
    session.set(backend=lambda text, tools: " ".join(tools), level="auto")
    assert session.turn(1).wait_reply(30) == "list_files read_file"


def test_a_backend_with_no_tools_of_its_own_gets_file_tools(session):
    session.set(backend=coder, level="auto", permissions={"deny": ["write(tests/*)"]})
    session.edit({"dos.txt": "a\r\nb\r\n"})
    calls = [
        ("edit_file", {"path": "./app.py", "old": "line 3\n", "new": "three\n"}),
        ("edit_file", {"path": "dos.txt", "old": "a\nb", "new": "a\nc"}),
        ("move_file", {"path": "logo.png", "to": "img/logo.png"}),
        ("write_file", {"path": "debug.log", "content": "ignored"}),
        ("list_files", {"path": "img"}),
        ("read_file", {"path": "src/pkg/util.py"}),
    ]
    turn = session.send(json.dumps(calls))
    assert turn.wait_reply(30).endswith("img/logo.png\ndef double(x):\n    return x + 2\n")
    assert turn.changes() == {
        **{"app.py": edited(l3="three").encode(), "dos.txt": b"a\r\nc\r\n"},
        **{"logo.png": None, "img/logo.png": PNG},
    }


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("write_file", {"path": "../out", "content": "x"}, "not a path"),
        ("read_file", {"path": "/etc/passwd"}, "no file"),
        ("read_file", {"path": "logo.png"}, "not UTF-8"),
        ("edit_file", {"path": "app.py", "old": "line 1", "new": "x"}, "11 times"),
        ("delete_file", {"path": "tests/../tests/test_util.py"}, "denied"),
        ("write_file", {"path": "x"}, "content"),
    ],
)
def test_a_bad_call_tells_the_model_why(session, study, name, arguments, cause):
    message = f"[[tool {name} {json.dumps(arguments)}]]"
    session.set(backend="rehearsal", level="auto", permissions={"deny": ["write(tests/*)"]})
    turn = session.send(message)
    assert cause in turn.wait_reply(30)
    assert turn.changes() == {}


def test_the_operator_can_edit_drop_or_reject_what_a_draft_changes(session, study):
    session.set(backend=coder, level="review", edits="apply")
    turn = session.send(writing(a__txt="a", b__txt="b", app__py=edited(l3="three")))
    turn.wait_draft(30)
    assert (set(turn.changes()), session.files()) == ({"a.txt", "b.txt", "app.py"}, STARTER)
    session.edit({"app.py": edited(l15="mine")})
    turn.approve(files={"a.txt": "better", "app.py": edited(l3="THREE")})
    assert session.files() == STARTER | {"a.txt": b"better", "app.py": edited(l3="THREE", l15="mine").encode()}
    assert study.turns().decision.tolist() == ["edited"]
    unchanged = session.send(writing(c__txt="c"))
    unchanged.wait_draft(30)
    unchanged.approve(files=unchanged.changes())
    assert study.turns().decision.tolist() == ["edited", "approved"]


@pytest.mark.parametrize("fate", ["stopped", "replaced", "shadow", "taken back"])
def test_a_draft_that_does_not_go_out_changes_nothing(session, study, fate):
    session.set(
        backend=coder,
        level="shadow" if fate == "shadow" else "review",
        edits="apply",
        undo_s=30 * (fate == "taken back"),
    )
    turn = session.send(writing(app__py="unwanted"))
    turn.wait_draft(30)
    if fate == "taken back":
        turn.approve()
    if fate in ("stopped", "taken back"):
        turn.stop()
    else:
        session.reply("By hand")
    assert (session.files(), turn.changes(), len(study.file_changes())) == (STARTER, {}, 0)
    assert "+unwanted" in study.drafts()["diff"][0]


def test_a_change_that_gives_the_backstage_away_is_held(session, study, folder):
    session.set(backend=coder, level="auto", edits="apply")
    session.send(writing(a__py=f"DATA = '{folder}/data.csv'\n")).wait_reply(30)
    assert text(session, "a.py") == "DATA = 'data.csv'\n"
    session.send(writing(b__py="# I am Claude, made by Anthropic.\n")).wait_draft(30)
    assert "says who wrote it" in study.drafts().leak[1]
    assert "b.py" not in session.files()


def test_a_backend_is_told_what_became_of_its_change_and_what_they_edited(session, model):
    session.set(backend={"kind": "openai", "model": "m", "url": model.url}, level="auto")
    first = session.send('[[tool write_file {"path": "a.txt", "content": "a"}]]')
    first.wait_reply(30)
    first.decline()
    session.edit({"app.py": "mine"})
    session.send("[[say Noted.]]").wait_reply(30)
    assert '"project": {"edited": ["app.py"], "not_in_project": {"a.txt": "declined"}}' in model.requests[-1].texts[-1]


def test_candidates_keep_their_changes_apart_and_a_revision_builds_on_the_reviewed_one(session, study):
    reviews = []

    def first(text, tools, note):
        if note:
            return tools["edit_file"](path="a.txt", old="one", new="one, revised")
        tools["write_file"](path="b.txt", content="kept")
        return tools["write_file"](path="a.txt", content="one")

    def second(text, tools):
        return tools["write_file"](path="other.txt", content="two")

    def review(draft, tools):
        reviews.append((draft, tools["read_file"](path="a.txt"), sorted(tools)))
        return "VERDICT: APPROVE" if len(reviews) > 1 else "Again.\nVERDICT: REVISE"

    session.set(stages=[{"backend": first}, {"role": "review", "backend": review}], level="auto", edits="apply")
    session.send("Go").wait_reply(30)
    assert session.files() == STARTER | {"a.txt": b"one, revised", "b.txt": b"kept"}
    assert [(text, tools) for _, text, tools in reviews] == [
        (text, ["list_files", "read_file"]) for text in ("one", "one, revised")
    ]
    assert "+++ b/a.txt" in reviews[0][0]
    session.set(stages=[{"backend": [second, lambda text, tools: tools["delete_file"](path="a.txt")]}], level="review")
    session.send("Again").wait_draft(30)
    assert session.turn(2).changes() == {"other.txt": b"two"}


@pytest.mark.isolation
def test_a_check_stage_runs_on_the_project_as_it_would_be(session, study):
    def fixer(text, tools, note):
        fixed = "2 * x" if note else "x + 1"
        return tools["write_file"](path="src/pkg/util.py", content=f"def double(x):\n    return {fixed}\n")

    session.set(stages=[{"backend": fixer}, {"role": "check", "command": "python -m pytest -q"}], level="auto")
    turn = session.send("Fix it")
    turn.wait_reply(60)
    assert b"2 * x" in turn.changes()["src/pkg/util.py"]
    assert study.drafts().query("role == 'check'").verdict.tolist() == ["revise", "approve"]


def test_python_can_answer_turns_that_somebody_else_typed(session, study):
    from concurrent.futures import ThreadPoolExecutor

    with pytest.raises(TimeoutError):
        session.wait_turn(0.05)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(session.wait_turn, 30)
        study.session("P01").send("Hello")
        assert (waiting.result().number, waiting.result().prompt) == (1, "Hello")
        session.reply("Hi")
        ending = pool.submit(session.wait_turn)
        assert (session.id, session.status, session.condition) == ("P01", "open", None)
        assert (session.settings["project"], session.settings.backend) == ("app", "human")
        session.end()
        with pytest.raises(oz.OzError, match="has ended"):
            ending.result(30)
    assert (session.turn(1).wait_reply(0), session.status) == ("Hi", "completed")
    with pytest.raises(oz.OzError, match="has 1 turn, and none is number 2"):
        session.turn(2)


def test_the_frames_say_what_changed_and_who_wrote_each_line(session, study):
    session.edit({"app.py": edited(l1="the participant's first line")})
    answered(session, app__py=edited(l1="the participant's first line", l3="three"), logo__png=b"\0").accept()
    undone = answered(session, app__py=text(session).replace("line 5\n", ""))
    undone.accept()
    undone.undo()
    session.edit({"app.py": None, "renamed.py": text(session)})
    changes = study.file_changes()
    assert changes[["turn", "path", "by", "source", "status", "type", "added", "removed"]].astype(object).where(
        changes.notna(), None
    ).values.tolist() == [
        [None, "app.py", "participant", None, "applied", "modified", 1, 1],
        [1, "app.py", "assistant", "human", "accepted", "modified", 1, 1],
        [1, "logo.png", "assistant", "human", "accepted", "modified", None, None],
        [2, "app.py", "assistant", "human", "undone", "modified", 0, 1],
        [None, "app.py", "participant", None, "applied", "deleted", 0, 20],
        [None, "renamed.py", "participant", None, "applied", "added", 20, 0],
    ]
    assert "@@ -1,6 +1,6 @@\n the participant's first line\n line 2\n-line 3\n+three\n" in changes["diff"][1]
    assert changes.decided_s.notna().tolist() == [False, True, True, True, False, False]
    lines = study.file_lines()
    assert set(lines.path) == {"renamed.py"}
    assert lines.by.tolist() == ["participant", "starter", "assistant", *["starter"] * 17]
    assert (lines.turn[2], lines.source[2], lines.text[2]) == (1, "human", "three")


def test_a_blocks_figures_and_the_method_section_count_the_project(session, study, folder):
    turn = answered(session, app__py=edited(l3="three", l4="four"), other__py="x = 1")
    turn.accept("app.py")
    session.edit({"mine.py": "y = 2\n\n"})
    counts = study.blocks()[["files_proposed", "files_accepted", "assistant_lines", "participant_lines"]]
    assert counts.values.tolist() == [[2, 1, 2, 1]]
    measures = study.measures(by=None).set_index("measure").value
    assert (measures["files accepted"], measures["new lines from the assistant"]) == (0.5, 2 / 3)
    method = study.report(folder / "report.html").method.read_text()
    assert "could see the chat and every file of the project" in method and "proposed as a diff" in method


def test_a_pause_is_no_part_of_the_time_to_decide(starter, folder, study):
    (folder / "study.toml").write_text('[tasks.one]\nprompt = "Go"\nproject = "app"')
    session = study.session("P01")
    turn = answered(session, app__py=edited(l3="three"))
    session.direct("pause")
    session.direct("resume")
    turn.accept()
    events = study.events()
    sent, paused, resumed, accepted = events[events.kind.str.contains("answered|deviat|change.settled")].time
    assert study.file_changes().decided_s.item() == pytest.approx(
        ((paused - sent) + (accepted - resumed)).total_seconds(), abs=1e-5
    )


@pytest.mark.parametrize(("edits", "landed"), [("apply", "applied"), ("propose", "accepted")])
def test_an_editors_own_undo_and_redo_are_verdicts_on_the_change(session, study, edits, landed):
    session.set(edits=edits)
    session.edit({"a.txt": "0\n"})
    for text in "12":
        turn = session.send("Please")
        session.reply("Done", files={"a.txt": f"{text}\n"})
        edits == "propose" and turn.accept()

    def statuses_at(text):
        session.edit({"a.txt": f"{text}\n"})
        assert session.files()["a.txt"] == f"{text}\n".encode()
        return study.file_changes().status[1:].tolist()

    assert statuses_at(1) == [landed, "undone"]
    assert statuses_at(2) == [landed, landed]
    assert statuses_at(0) == ["undone", "undone"]
    assert statuses_at(3) == ["undone", "undone", "applied"]
