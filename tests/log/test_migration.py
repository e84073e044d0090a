"""A format 1 study opens whole, whatever happens on the way."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import pandas as pd
import pytest

import oz_jupyter as oz
from oz_jupyter import progress
from oz_jupyter.client import attach
from oz_jupyter.log.reading import LogReader
from oz_jupyter.server.storage import filing
from tests.log.files import contents, searchable
from tests.log.format_1 import as_format_1, write_studies
from tests.processes import until
from tests.releases.frames import FRAMES

# Migrates copy after copy, and cuts each short one step later. A step is a wait for the disk, or a commit.
CUT_SHORT = """
import errno, itertools, os, shutil, signal, sys
from pathlib import Path
from oz_jupyter import OzError
from oz_jupyter.log.store import Store
from oz_jupyter.server.storage.filing import open_store

source, how, stride = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
steps = itertools.count()

def cutting(real):
    def step(*given):
        if next(steps) >= last:
            if how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if real is fsync:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(*given)
    return step

fsync = os.fsync
os.fsync, Store._sync, Store.empty_journal = map(cutting, (fsync, Store._sync, Store.empty_journal))
for last in itertools.count(1, stride):
    copy = shutil.copytree(source, source.with_name(f"cut-{last}"))
    if not (child := os.fork()):
        try:
            open_store(copy).close()
        except OzError as error:
            os._exit(1 if "No space" in str(error) and "Nothing is lost" in str(error) else 2)
        os._exit(0)
    ended = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert ended in (0, 1, -signal.SIGKILL), ended
    if ended == 0:
        break
"""


@pytest.fixture
def old(folder):
    write_studies({folder: 1}, people=2, turns=2, keystrokes=20)
    as_format_1(folder, "UPDATE events SET content = replace(content, 'café', 'MYSECRET') WHERE session = 'P01'")
    return list(LogReader(folder).stored())


def test_reading_changes_nothing_and_opening_changes_no_frame(old, folder):
    before, reader = contents(folder), oz.read(folder)
    frames = {name: getattr(reader, name)() for name in FRAMES}
    assert contents(folder) == before and LogReader(folder).format() == 1
    oz.Study(folder).close()
    assert LogReader(folder).format() == 2 and list(LogReader(folder).stored()) == old
    for name, frame in frames.items():
        for later in (reader, oz.read(folder)):
            pd.testing.assert_frame_equal(getattr(later, name)(), frame)
    assert b"MYSECRET" not in (folder / "log.sqlite").read_bytes()


@pytest.mark.parametrize("how", ["kill", "full disk"])
@pytest.mark.parametrize("stride", [4, pytest.param(1, marks=pytest.mark.full)])
def test_a_migration_that_is_cut_short_loses_nothing_and_leaves_no_copy_to_miss(old, folder, how, stride):
    subprocess.run([sys.executable, "-c", CUT_SHORT, folder, how, str(stride)], check=True)
    copies = list(folder.parent.glob("cut-*"))
    assert len(copies) * stride > 10
    for copy in copies:
        assert list(LogReader(copy).stored()) == old
        # The release before would erase only from the database, so it must refuse any log that has folders.
        assert LogReader(copy).format() == 2 or not (copy / "log.sessions").exists()
        with oz.Study(copy) as study:
            assert list(LogReader(copy).stored()) == old
            study.session("P01").withdraw()
            assert subprocess.run(["grep", "-r", "MYSECRET", copy]).returncode == 1
            assert study.turns().prompt.notna().tolist() == [True] * 6
        assert b"MYSECRET" not in searchable(copy)


@pytest.mark.parametrize("room", [1000, 60_000])
@pytest.mark.usually("1000")
def test_with_no_room_it_says_so_and_the_study_still_reads(old, folder, room):
    command = ["prlimit", f"--fsize={room}", sys.executable, "-m", "oz_jupyter", "serve", folder]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ran.returncode == 1 and "room" in ran.stderr and "Traceback" not in ran.stderr, ran.stderr
    assert list(LogReader(folder).stored()) == old and len(oz.read(folder).turns()) == 12
    oz.Study(folder).close()
    assert list(LogReader(folder).stored()) == old


def test_a_log_with_a_bad_event_stays_in_format_1(old, folder):
    as_format_1(folder, f"UPDATE events SET data = '{{}}' WHERE kind = 'cell.edited' AND seq > {len(old) - 40}")
    with pytest.raises(oz.OzError, match=r"malformed.*left as it is"):
        oz.Study(folder)
    assert LogReader(folder).format() == 1 and not (folder / "log.sessions").exists()


def test_a_backup_of_a_format_1_study_is_one_too(old, folder, tmp_path):
    subprocess.run(["oz", "backup", folder, tmp_path / "copy"], check=True)
    assert LogReader(tmp_path / "copy").format() == 1 and list(LogReader(tmp_path / "copy").stored()) == old


def test_the_caller_sees_its_progress(old, folder, monkeypatch, capsys):
    monkeypatch.setattr(progress, "SHOW_AFTER_S", 0)
    monkeypatch.setattr(progress, "_REDRAW_S", 0.001)
    oz.Study(folder).close()
    assert "Opening the study: reading session" in "".join(capsys.readouterr())


def test_a_second_opening_waits_for_a_migration_however_long_that_takes(old, folder, monkeypatch):
    begun, tries, migrate, host_here = Event(), [], filing._file_everything, attach._host_here

    def slowly(*given):
        begun.set()
        until(lambda: len(tries) > 5)
        migrate(*given)
        monkeypatch.setattr(attach, "PATIENCE_S", 1000)
        seen = len(tries)
        until(lambda: len(tries) > seen + 1)

    monkeypatch.setattr(filing, "_file_everything", slowly)
    monkeypatch.setattr(attach, "_host_here", lambda folder: tries.append(1) or host_here(folder))
    # On this clock, each try takes a second.
    monkeypatch.setattr(attach, "time", SimpleNamespace(monotonic=lambda: len(tries), sleep=time.sleep))
    monkeypatch.setattr(attach, "PATIENCE_S", 2)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(filing.prepare, folder)
        assert begun.wait(30)
        with oz.Study(folder) as study:
            assert len(study.turns()) == 12
        first.result()
    assert not (folder / filing.UPDATING).exists()
