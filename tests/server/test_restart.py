import resource
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest
from websockets.exceptions import ConnectionClosed

import oz_jupyter as oz
from oz_jupyter.files.home import StudyHome
from tests.log.files import searchable
from tests.processes import until
from tests.wire import Wire


def agents_of(folder):
    home = str(StudyHome.of(folder).path)
    return [each for each in psutil.process_iter(["cwd"]) if (each.info["cwd"] or "").startswith(home)]


@pytest.mark.parametrize("kind", ["pi", "claude"])
@pytest.mark.full
def test_a_session_carries_on_after_sigkill_mid_turn(folder, serve, harnesses, kind):
    server = serve(folder)
    with oz.Study(folder) as study:
        session = study.session("P01", backend={"kind": kind, "model": "rehearsal"}, level="review")
        link = session.link()
        first, second = session.send("[[slow 20]]"), session.send("[[say two]]")
        with Wire.of(session.link("operator")) as operator:
            operator.until(lambda frame: frame["type"] == "drafting")
        server.kill()
        assert oz.read(folder).turns().status.tolist() == ["open", "open"]
        server.start()

        session.set(level="auto")
        assert first.wait_reply(60) == "\n".join(f"line {n}" for n in range(1, 21))
        assert second.wait_reply(60) == "two"
        with Wire.of(link) as participant:
            assert [author for author, _ in participant.transcript()] == ["you", "you", "assistant", "assistant"]
        assert session.link() == link
    assert agents_of(folder)
    server.stop()
    until(lambda: not agents_of(folder))


@pytest.mark.parametrize("kind", ["pi", "claude"])
def test_a_harness_that_dies_mid_turn_leaves_the_turn_with_the_operator(study, folder, harnesses, kind):
    session = study.session("P01", backend={"kind": kind, "model": "rehearsal"}, level="review")
    with Wire.of(session.link()) as participant, Wire.of(session.link("operator")) as operator:
        session.send("[[slow 600]]")
        operator.until(lambda frame: frame["type"] == "drafting")
        agents = agents_of(folder)
        [harness] = [each for each in agents if each.parent() not in agents]
        harness.kill()
        frame = operator.until(lambda frame: frame.get("sessions") and frame["sessions"][0]["need"] == "rescue")
        assert "SIGKILL" in frame["turns"][0]["attempts"][-1]["reason"]
        assert participant.transcript() == [("you", "[[slow 600]]")]
        assert [each["working"] for each in participant.frames if each["type"] == "chat"] == [False, True]
    assert session.send("[[say a new agent]]").wait_draft(60) == "a new agent"


@pytest.mark.full
def test_no_acknowledged_message_is_lost_or_doubled_by_a_kill(folder, serve):
    server = serve(folder)
    with oz.Study(folder) as study, ThreadPoolExecutor(1) as pool:
        session, texts = study.session("P01"), [f"message {n}" for n in range(300)]
        sending = pool.submit(lambda: [session.send(text) for text in texts])
        for count in (20, 120):
            until(lambda count=count: len(study.turns()) >= count)
            server.kill()
            server.start()
        sending.result(60)
        assert study.turns().prompt.tolist() == texts


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can set a limit on another process.")
def test_a_full_disk_acknowledges_nothing_warns_the_operator_and_loses_no_draft(folder, serve):
    server = psutil.Process(serve(folder).process.pid)
    with oz.Study(folder) as study:
        session = study.session("P01", backend="rehearsal")
        with Wire.of(session.link()) as participant, Wire.of(session.link("operator")) as operator:
            turn = session.send("[[slow 10]]")
            server.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
            assert participant.ask("send", text="lost?")["message"] == "That did not go through. Please try again."
            assert "Free some disk space" in operator.until(lambda frame: frame.get("warning"))["warning"]
            server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
            assert turn.wait_reply(30).endswith("line 9\nline 10")
            operator.until(lambda frame: frame.get("warning", "") is None)
        assert len(study.turns()) == 1


def test_a_copied_folder_has_the_data_and_no_seats_or_agents(folder, tmp_path):
    with oz.Study(folder) as study:
        session = study.session("P01", backend="rehearsal")
        session.send("[[hang]]")
        token = session.link().partition("#")[2]
    assert token.encode() not in searchable(folder)
    copy = shutil.copytree(folder, tmp_path / "copy")
    with oz.Study(copy) as study:
        assert study.turns().prompt.tolist() == ["[[hang]]"]
        assert not StudyHome.of(copy).agents("P01").exists()
        with Wire.of(study.session("P01").link().partition("#")[0] + "#" + token) as stranger:
            assert stranger.first["type"] == "denied"


def test_deleting_a_running_studys_folder_starts_a_new_study(folder, serve):
    serve(folder)
    with oz.Study(folder) as study:
        session = study.session("P01")
        session.send("old")
        token = session.link().partition("#")[2]
    shutil.rmtree(folder)
    with oz.Study(folder) as study:
        session = study.session("P01")
        session.send("new")
        assert study.turns().prompt.tolist() == ["new"]
        assert token not in session.link()


def test_a_study_whose_port_was_taken_opens_on_another_and_says_so(folder, caplog):
    with oz.Study(folder) as study:
        old = study.session("P01").link()
    with socket.create_server(("127.0.0.1", urlsplit(old).port)), oz.Study(folder) as study:
        with Wire.of(study.session("P01").link("operator")) as operator:
            assert "Make its links again" in operator.first["warning"]
        assert "Make its links again" in caplog.text


def test_edits_made_while_nothing_can_be_written_are_kept_by_the_page_until_they_can(study, folder, monkeypatch):
    monkeypatch.setattr("oz_jupyter.server.socket._TRIES", 1)
    link = study.session("P01", record=["edits"]).link()
    edit = {"type": "edit", "cell": "c", "start": 0, "end": 0, "text": "x", "by": "typing", "view": "a"}
    items = [edit | {"client_time": "2026-01-01T12:00:00Z"}]
    with Wire.of(link) as page:
        away = folder.rename(folder.with_name("away"))
        with pytest.raises(ConnectionClosed):  # Unanswered, so the page sends it again.
            page.ask("track", items=items)
    away.rename(folder)
    with Wire.of(link) as page:
        assert page.ask("track", items=items)["type"] == "ack"
    assert study.events().kind.tolist().count("cell.edited") == 1


def test_serving_again_with_share_keeps_the_tunnels_address(folder, serve):
    with oz.Study(folder) as study:
        study.share("https://study.example.org")
        link = study.session("P01").link()
    serve(folder, "--share")
    with oz.Study(folder) as study:
        assert study.session("P01").link() == link
