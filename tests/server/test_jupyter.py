import os
import shutil
import signal
import sqlite3
import threading
from contextlib import closing

import pytest
from websockets.exceptions import InvalidStatus

import oz_jupyter as oz
from oz_jupyter.files.home import StudyHome
from oz_jupyter.files.registry import read_record
from oz_jupyter.server.host import Host
from tests.log.format_1 import as_format_1
from tests.processes import fetch, until
from tests.wire import Wire


def panel(lab, folder, token=None, **hello):
    headers = {"Authorization": f"token {token or lab.token}"}
    return Wire(lab.url.replace("http", "ws") + "oz/socket", headers=headers, study=StudyHome.of(folder).key, **hello)


def as_its_kernel(lab, monkeypatch):
    link = until(lambda: next(lab.log.parent.glob(f"runtime/oz-{lab.process.pid}.json"), None))
    monkeypatch.setenv("OZ_JUPYTER_LINK", str(link))


@pytest.mark.full
def test_jupyter_runs_a_kernels_study_and_reopens_it_after_sigkill(jupyterlab, folder, monkeypatch):
    lab = jupyterlab(base_url="/user/x/")
    as_its_kernel(lab, monkeypatch)
    with oz.Study(folder) as study:
        session = study.session("P01")
        link = session.link()
    assert read_record(StudyHome.of(folder)).control.pid == lab.process.pid
    with panel(lab, folder, session="P01", role="participant") as participant:
        assert participant.ask("send", text="hello")["type"] == "ack"
        assert participant.ask("reply", text="myself")["type"] == "refused"

    lab.kill()
    lab.start()
    until(lambda: fetch(link)[0] == 200)
    with Wire.of(link) as participant:
        assert participant.transcript() == [("you", "hello")]
    lab.stop()
    assert read_record(StudyHome.of(folder)).control is None
    assert link.partition("#")[2] not in lab.output()
    assert "Traceback" not in lab.output()


def test_a_panel_needs_the_jupyter_login_and_reaches_a_study_that_runs_elsewhere(jupyterlab, study, folder):
    lab = jupyterlab()
    turn = study.session("P01").send("hello")
    with pytest.raises(InvalidStatus, match="403"):
        panel(lab, folder, token="wrong")
    with panel(lab, folder) as operator:
        assert operator.ask("reply", session="P01", text="Hi.")["type"] == "ack"
    assert turn.wait_reply(30) == "Hi."
    study.close()
    with panel(lab, folder) as operator:
        assert (operator.first["type"], operator.first["retry"]) == ("denied", True)


def test_downloading_a_live_log_and_then_opening_it_elsewhere_loses_nothing(jupyterlab, monkeypatch):
    lab = jupyterlab()
    as_its_kernel(lab, monkeypatch)
    with oz.Study(lab.root / "pilot") as study:
        session = study.session("P01")
        for count in range(1, 6):
            session.send("hello")
            for suffix in ("", "-wal", "-shm"):
                assert fetch(f"{lab.url}files/pilot/log.sqlite{suffix}?token={lab.token}")[0] == 200
            with closing(sqlite3.connect(lab.root / "pilot" / "log.sqlite")) as browser:
                browser.execute("SELECT count(*) FROM inbox").fetchall()
            assert (lab.root / "pilot" / "log.sqlite-wal").exists()
            assert len(study.turns()) == count
        lab.kill()
    assert len(oz.read(lab.root / "pilot").turns()) == 5


@pytest.mark.full
def test_closing_jupyters_terminal_ends_its_agents(jupyterlab, folder, monkeypatch, request):
    # Under nohup, Jupyter would inherit an ignored SIGHUP, and rightly keep running.
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    request.addfinalizer(lambda: signal.signal(signal.SIGHUP, inherited))
    lab = jupyterlab()
    as_its_kernel(lab, monkeypatch)
    with oz.Study(folder) as study:
        study.session("P01", backend="rehearsal").send("[[say hi]]").wait_reply(30)
    lab.process.send_signal(signal.SIGHUP)
    lab.process.wait(30)
    assert oz.read(folder).events().kind.iloc[-1] == "agent.stopped"


@pytest.mark.full
def test_a_study_that_is_renamed_while_it_runs_opens_under_its_new_name(jupyterlab, monkeypatch):
    lab = jupyterlab()
    as_its_kernel(lab, monkeypatch)
    with oz.Study(lab.root / "quickstart") as study:
        study.session("P01", backend="rehearsal").send("[[say one]]").wait_reply(30)
    with oz.Study((lab.root / "quickstart").rename(lab.root / "pilot")) as study:
        study.session("P01").send("[[say two]]").wait_reply(30)
    lab.kill()
    assert oz.read(lab.root / "pilot").turns().reply.tolist() == ["one", "two"]
    assert not (lab.root / "quickstart").exists()


@pytest.mark.full
def test_a_damaged_study_does_not_keep_another_from_reopening(jupyterlab, monkeypatch):
    lab = jupyterlab()
    as_its_kernel(lab, monkeypatch)
    links = {}
    for name in "ab":
        with oz.Study(lab.root / name) as study:
            links[StudyHome.of(lab.root / name).key] = study.session("P01").link()
    lab.stop()
    first, second = StudyHome.all()
    as_format_1(read_record(first).folder, "DELETE FROM events WHERE kind = 'session.started'")
    lab.start()
    until(lambda: fetch(links[second.key])[0] == 200)
    assert "Could not reopen" in lab.output()


def test_a_hard_linked_backup_does_not_pass_for_a_renamed_study(folder, tmp_path):
    host = Host("test")
    try:
        running = host.call(host.open(folder))
        backup = shutil.copytree(folder, tmp_path / "backup", copy_function=os.link)
        with pytest.raises(oz.OzError, match="Another process"):
            host.call(host.open(backup))
        assert list(host.studies.values()) == [running]
    finally:
        host.stop()


def test_a_host_that_is_stopped_twice_at_once_stops(folder):
    host, stopped = Host("test"), []
    host.call(host.open(folder))
    for _ in range(4):
        threading.Thread(target=lambda: stopped.append(host.stop()), daemon=True).start()
    until(lambda: len(stopped) == 4, 10)
    assert host.studies == {}
