"""A project's folder in a Jupyter server, as a side panel uses it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.project.contents import FileContent, version_of
from oz_jupyter.server.folder.folders import Folders
from tests.features.project.projects import APP, PNG, STARTER, edited, write
from tests.processes import fetch

NAME = "project-0a1b2c"


class Panel:
    def __init__(self, root):
        self.root, self.folder, self.folders = root, root / NAME, Folders(root)

    def ask(self, kind, **fields):
        return json.loads(self.folders.answer(NAME, json.dumps({"type": kind, **fields}).encode()))

    def scan(self, **fields):
        return self.ask("scan", project=1, **{"since_s": 0} | fields)

    def edits(self):
        offers = self.scan()["offers"]
        return {
            path: content and FileContent(**content).as_bytes()
            for offer in offers
            for path, content in offer["files"].items()
        }

    def settle(self, **answer):
        for offer in self.scan()["offers"]:
            self.ask("settle", project=1, offer=offer["id"], **answer)

    def pull(self, files, revision=0):
        listing = {path: version_of(content) for path, content in files.items()}
        wanted = self.ask("plan", project=1, revision=revision, files=listing)
        contents = {path: version and FileContent.of(files[path]).model_dump() for path, version in wanted}
        self.ask("write", project=1, revision=revision, files=contents)

    def read(self, path):
        return (self.folder / path).read_bytes()


@pytest.fixture
def panel(tmp_path):
    panel = Panel(tmp_path / "root")
    panel.pull(STARTER)
    return panel


def notebook(*sources, ran=False):
    output = {"output_type": "stream", "name": "stdout", "text": "out"}
    run = {"outputs": [output], "execution_count": 1} if ran else {"outputs": [], "execution_count": None}
    cells = [{"cell_type": "code", "metadata": {}, "source": source, **run} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=2).encode()


def test_a_file_that_they_have_changed_is_not_written_over_even_if_it_is_ignored(panel):
    write(panel.folder, {"app.py": "mine", "a.log": "mine", "logo.png": "mine"})
    theirs = {path: content for path, content in STARTER.items() if path != "logo.png"}
    panel.pull(theirs | {"app.py": b"theirs", "a.log": b"theirs"}, 1)
    assert panel.edits() == dict.fromkeys(["app.py", "a.log", "logo.png"], b"mine")


def test_an_edit_keeps_its_id_through_a_restart_and_the_next_goes_on_from_it(panel):
    write(panel.folder, {"app.py": "one"})
    (first,) = panel.scan()["offers"]
    write(panel.folder, {"app.py": "two"})
    again, second = Panel(panel.root).scan()["offers"]
    assert (again["id"], again["files"]) == (first["id"], first["files"])
    assert [offer["bases"]["app.py"] for offer in (again, second)] == [version_of(APP.encode()), version_of(b"one")]


def test_a_tab_with_an_older_listing_does_not_undo_an_edit(panel):
    write(panel.folder, {"app.py": "mine"})
    panel.settle(revision=1)
    panel.pull(STARTER, 0)
    assert panel.read("app.py") == b"mine"


@pytest.mark.parametrize("fate", ["deleted", "moved", "emptied"])
def test_a_folder_that_is_gone_is_filled_again_and_deletes_nothing(panel, fate):
    if fate == "emptied":
        for path in STARTER.keys() - {".gitignore"}:
            (panel.folder / path).unlink()
    elif fate == "moved":
        panel.folder.rename(panel.root / "elsewhere")
    else:
        shutil.rmtree(panel.folder)
    assert panel.edits() == {}
    panel.pull(STARTER)
    assert {path: panel.read(path) for path in STARTER} == STARTER


def test_links_are_neither_read_nor_written_through_and_delete_nothing(panel, tmp_path):
    write(tmp_path / "outside", {"pkg/util.py": "private"})
    shutil.rmtree(panel.folder / "src")
    (panel.folder / "src").symlink_to(tmp_path / "outside")
    (panel.folder / "link.py").symlink_to(tmp_path / "outside/pkg/util.py")
    os.mkfifo(panel.folder / "pipe")
    panel.pull(STARTER | {"src/pkg/util.py": b"new", "src/new.py": b"new", "link.py": b"new", "pipe": b"new"}, 1)
    assert panel.edits() == {}
    assert [file.read_text() for file in (tmp_path / "outside").rglob("*.py")] == ["private"]
    assert "link.py is a link" in " ".join(panel.scan()["problems"])


def test_files_that_cannot_be_taken_are_named_and_hold_up_no_other(panel):
    write(panel.folder, {"big.bin": bytes(2_000_001), "a\\b": "", "APP.py": "", "build/x": "", "ok/é.png": PNG})
    assert panel.edits() == {"ok/é.png": PNG}
    problems = " ".join(panel.scan()["problems"])
    assert [name for name in ("big.bin", "a\\\\b", "APP.py", "build") if name not in problems] == ["build"]


def test_a_tasks_file_is_an_edit_only_once_it_differs_and_is_named_if_it_is_too_large(panel):
    files = {"mid.csv": b"x" * 1_500_000, "big.csv": b"x" * 3_000_000}
    only = {name: version_of(content) for name, content in files.items()}
    write(panel.folder, files)
    found = panel.scan(only=only)
    assert (found["offers"], found["problems"], found["too_large"]) == ([], [], [])
    write(panel.folder, {name: content + b"y" for name, content in files.items()})
    found = panel.scan(only=only)
    assert [*found["offers"][0]["files"]] == ["mid.csv"] and found["too_large"] == ["big.csv"]


def test_the_first_piece_of_an_upload_is_not_taken_for_the_file(panel):
    write(panel.folder, {"upload.bin": bytes(2**20)})
    assert panel.edits() == {}
    write(panel.folder, {"upload.bin": bytes(2**20 + 1)})
    assert list(panel.edits()) == ["upload.bin"]


def test_a_refused_batch_is_offered_file_by_file_and_a_refused_file_is_named_and_kept(panel):
    write(panel.folder, {"a.txt": "a", "b.txt": "b"})
    panel.settle(refusal="No.")
    first, second = panel.scan()["offers"]
    panel.ask("settle", project=1, offer=first["id"], refusal="No.")
    panel.ask("settle", project=1, offer=second["id"])
    (refused,), found = first["files"], panel.scan(since_s=None)
    assert (found["offers"], found["problems"]) == ([], [f"{refused}: No."])
    assert list(panel.edits()) == [refused]


def test_a_study_cannot_name_a_path_outside_its_folder(panel):
    with pytest.raises(OzError, match="not a path"):
        panel.pull({"../escaped": b""})
    for name in ("..", "thesis", f"{NAME}/.."):
        with pytest.raises(OzError, match="not the name"):
            panel.folders.answer(name, b'{"type": "erase"}')


def test_an_erased_folder_stays_away(panel):
    panel.ask("erase")
    with pytest.raises(OzError, match="erased"):
        panel.pull(STARTER)
    assert list(panel.root.iterdir()) == []


def test_an_erasure_takes_its_own_files_out_of_the_trash_and_no_other(panel, tmp_path, monkeypatch):
    write(panel.root, {f"{NAME}/my notes/é.txt": "private", f"{NAME}/a b.txt": "private", "theirs.txt": "kept"})
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    (tmp_path / "data").mkdir()
    deleted = [panel.folder / "my notes", panel.folder / "a b.txt", panel.root / "theirs.txt"]
    subprocess.run([sys.executable, "-m", "send2trash", *deleted], check=True)
    panel.ask("erase")
    assert sorted(path.name for path in tmp_path.glob("data/Trash/*/*")) == ["theirs.txt", "theirs.txt.trashinfo"]


def test_a_notebooks_outputs_are_no_edit_and_outlast_a_change(panel):
    panel.pull(STARTER | {"n.ipynb": notebook("a", "b")}, 1)
    write(panel.folder, {"n.ipynb": notebook("a", "b", ran=True)})
    assert panel.edits() == {}
    panel.pull(STARTER | {"n.ipynb": notebook("a", "B")}, 2)
    assert (panel.read("n.ipynb"), panel.edits()) == (notebook("a", "B", ran=True), {})
    write(panel.folder, {"n.ipynb": notebook("new", "a", "B!", ran=True)})
    assert panel.edits() == {"n.ipynb": notebook("new", "a", "B!")}


def test_pasted_pictures_and_tags_outlast_a_change_to_a_closed_notebook(panel):
    def dressed(content, kernel):
        made = json.loads(content)
        made["cells"][0] |= {"attachments": {"a.png": {"image/png": "AAAA"}}, "metadata": {"tags": ["mine"]}}
        return made | {"metadata": {"kernelspec": {"name": kernel}, "author": "me"}}

    panel.pull(STARTER | {"n.ipynb": notebook("a", "b")}, 1)
    write(panel.folder, {"n.ipynb": json.dumps(dressed(notebook("a", "b"), "python3"))})
    changed = json.loads(notebook("a", "B")) | {"metadata": {"kernelspec": {"name": "ir"}}}
    panel.pull(STARTER | {"n.ipynb": json.dumps(changed).encode()}, 2)
    assert (json.loads(panel.read("n.ipynb")), panel.edits()) == (dressed(notebook("a", "B"), "ir"), {})


def test_a_virtual_environment_is_no_edit(panel):
    write(panel.folder, {"venv/pyvenv.cfg": "home = /usr/bin", "env/lib/python3/site-packages/pip.py": "x"})
    assert panel.edits() == {}


@pytest.mark.parametrize(
    ("mine", "theirs", "merged"),
    [
        ("a b! c", "a c", "a b! c"),
        ("a c", "a b! c", "a b! c"),
        ("a x b c", "a b", "a x b"),
        ("c a b", "a b! y c", "c a b! y"),
        ("a! b c", "c b a", "c b a!"),
    ],
)
def test_an_open_notebook_is_merged_cell_by_cell(panel, mine, theirs, merged):
    sides = {"base": "a b c", "mine": mine, "theirs": theirs}
    cells = {side: [[word[0], "code", word] for word in words.split()] for side, words in sides.items()}
    assert [cell[2] for _, cell in panel.ask("merge", **cells)] == merged.split()


def test_unsaved_typing_on_a_line_that_has_changed_keeps_both(panel):
    sides = {"base": APP, "mine": edited(l3="mine"), "theirs": edited(l3="theirs")}
    ((_, (_, _, text)),) = panel.ask("merge", **{side: [["t", "text", text]] for side, text in sides.items()})
    assert "mine\n=======\ntheirs\n" in text


@pytest.mark.full
def test_the_folder_is_behind_the_jupyter_login(jupyterlab):
    lab = jupyterlab()
    write(lab.root / NAME, {"mine.txt": ""})
    address, body = f"{lab.url}oz/folder/{NAME}", b'{"type": "erase"}'
    assert (fetch(address, data=body)[0], (lab.root / NAME).exists()) == (403, True)
    assert (fetch(f"{address}?token={lab.token}", data=body)[0], (lab.root / NAME).exists()) == (200, False)
