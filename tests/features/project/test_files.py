"""A project's files: where they come from, what the participant can do to them, and where they are kept."""

import os

import pytest

import oz_jupyter as oz
from oz_jupyter.features.project import limits
from tests.features.project.projects import APP, PNG, STARTER, coder, edited, write, writing
from tests.log.files import searchable


def test_each_session_gets_its_own_copy_of_what_is_not_ignored(session, study, starter):
    session.edit({"app.py": "mine", "new/deep/a.bin": b"\0\xff", "logo.png": None})
    assert session.files() == {
        **{path: content for path, content in STARTER.items() if path != "logo.png"},
        **{"app.py": b"mine", "new/deep/a.bin": b"\0\xff"},
    }
    assert study.session("P02", project="app").files() == STARTER
    assert (starter / "app.py").read_text() == APP


def test_a_gitignore_works_in_any_folder_and_can_take_a_file_back(starter, study):
    write(starter, {"src/.gitignore": "\ufeff*.tmp\r\n!keep.log\r\n", "src/a.tmp": "", "src/keep.log": "", "a.tmp": ""})
    files = study.session("P01", project="app").files()
    assert set(files) - set(STARTER) == {"src/.gitignore", "src/keep.log", "a.tmp"}


@pytest.mark.parametrize(
    "content",
    [b"a\r\nb\r\n", b"\xef\xbb\xbfa", "é".encode("cp1252"), "é".encode("utf-16"), b"", b"\x01" * 1_900_000],
    ids=["crlf", "bom", "cp1252", "utf-16", "empty", "controls"],
)
def test_a_file_keeps_its_bytes_however_it_was_saved(session, folder, content):
    session.edit({"some file é.txt": content})
    assert session.files()["some file é.txt"] == content


def test_the_project_outlasts_a_restart_a_reset_and_the_starter(starter, folder):
    with oz.Study(folder) as study:
        session = study.session("P01", project="app")
        for number in range(40):  # More than one chain of stored differences.
            session.edit({"long.txt": f"{APP * 20}é{number}{APP * 20}"})
        session.reset()
        before = session.files()
    assert before["long.txt"].decode() == f"{APP * 20}é39{APP * 20}"
    assert searchable(folder).count(b"line 19") < 400  # The 40 versions have it 1,600 times.
    (starter / "app.py").write_text("changed since")
    with oz.Study(folder) as study:
        assert study.session("P01", project="app").files() == before


def test_a_session_that_is_still_unused_gets_the_folder_as_it_is_now(session, study, starter):
    (starter / "app.py").write_text("better")
    assert study.session("P01", project="app").files()["app.py"] == b"better"


@pytest.mark.parametrize(
    "path", ["../out", "/etc/x", "a/../b", "a//b", "a/", "", "a\\b", "C:x", "a/\0", ".git/config", "x/.OZ/y", "a" * 300]
)
def test_a_path_that_could_lead_elsewhere_is_refused_with_the_rest_of_its_edit(session, path):
    with pytest.raises(oz.OzError, match=r"not a path in the project|cannot be in the project"):
        session.edit({"fine.txt": "x", path: "x"})
    assert session.files() == STARTER


@pytest.mark.parametrize("path", ["APP.py", "app.py/inside", "src", "SRC/other.py"])
def test_names_that_some_disk_cannot_tell_apart_are_refused(session, path):
    with pytest.raises(oz.OzError, match="cannot both be in the project"):
        session.edit({path: "x"})
    session.edit({path: "x", "app.py": None, "src/pkg/util.py": None})
    assert session.files()[path] == b"x"


def test_limits_are_refused_with_their_figures(session, study, starter, monkeypatch):
    with pytest.raises(oz.OzError, match=r"big\.bin has 2\.1 MB, and a project's file may have 2 MB"):
        session.edit({"big.bin": bytes(2_100_000)})
    with pytest.raises(oz.OzError, match="more than 5,000 files"):
        session.edit({f"many/{number}": "" for number in range(4999)})
    monkeypatch.setattr(limits, "LARGEST_PROJECT", 2_000_000)
    session.edit({"one": bytes(1_500_000)})
    with pytest.raises(oz.OzError, match="more than 2 MB"):
        session.edit({"two": bytes(1_500_000)})
    (starter / "data.csv").write_bytes(bytes(3_000_000))
    with pytest.raises(oz.OzError, match=r"data\.csv has 3 MB.*\.gitignore"):
        study.session("P02", project="app")


def test_more_than_fits_in_one_request_can_be_edited_and_sent(session):
    files = {f"{number}.bin": os.urandom(1_900_000) for number in range(3)}
    session.edit(files)
    turn, replaced = session.send("Replace them"), {path: content[::-1] for path, content in files.items()}
    session.reply("Done", files=replaced)
    assert turn.changes() == replaced


def test_a_folder_that_cannot_be_a_project_is_refused_at_once(starter, study, tmp_path):
    with pytest.raises(oz.OzError, match=r"The project .*missing is not a folder"):
        study.session("P01", project="missing")
    with pytest.raises(oz.OzError, match="holds the study's log"):
        study.session("P01", project=".")
    with pytest.raises(oz.OzError, match="Remove workspace"):
        study.session("P01", project="app", workspace="app")
    (tmp_path / "private").write_text("x")
    (starter / "link").symlink_to(tmp_path / "private")
    with pytest.raises(oz.OzError, match="link is a link"):
        study.session("P01", project="app")
    with pytest.raises(oz.OzError, match="has no project"):
        study.session("P01").files()


def test_the_project_at_any_turn_can_be_written_to_a_folder(session, study, folder, tmp_path):
    session.set(backend=coder, level="auto", edits="apply")
    for number in (1, 2):
        session.send(writing(app__py=edited(l1=number))).wait_reply(30)
    study.close()
    reader = oz.read(folder)
    for turn, text in ((0, APP), (1, edited(l1=1)), (2, edited(l1=2)), (None, edited(l1=2))):
        written = reader.write_project("P01", tmp_path / f"at {turn}", turn)
        assert ((written / "app.py").read_text(), (written / "logo.png").read_bytes()) == (text, PNG)
    with pytest.raises(oz.OzError, match="is not empty"):
        reader.write_project("P01", tmp_path / "at 0")


def test_a_withdrawal_leaves_none_of_the_files(session, study, folder, oz_home):
    session.set(backend=coder, level="review")
    session.edit({"zebra-name.txt": "zebra-typed " * 5000, "z.bin": b"\0zebra-binary"})
    turn = session.send(writing(b__txt="zebra-drafted"))
    turn.wait_draft(30)
    turn.approve(files=turn.changes() | {"c.txt": "zebra-operator"})
    turn.accept()
    assert "zebra-typed" in "".join(study.file_changes()["diff"].dropna())
    session.withdraw()
    assert b"zebra" not in searchable(folder) + searchable(oz_home)
    assert b"AHplYnJh" not in searchable(folder)
    assert study.file_changes(include="withdrawn").empty
    with pytest.raises(oz.OzError, match="withdrawn"):
        session.files()
