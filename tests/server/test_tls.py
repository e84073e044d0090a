"""A study that is shared on the local network. Loopback stands in for the network; test_sharing.py has a real one."""

import hashlib
import http.client
import logging
import socket
import ssl
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed

import oz_jupyter as oz
from oz_jupyter.files.home import StudyHome
from tests.processes import fetch
from tests.wire import Wire

pytestmark = pytest.mark.usefixtures("network")


def address(link):
    return "127.0.0.1", urlsplit(link).port


def test_sharing_is_encrypted_and_says_what_the_warning_means(study, folder, oz_home, capsys):
    study.share()
    said, session = capsys.readouterr().out, study.session("P01", backend=str.upper)
    session.send("private").wait_reply(30)
    link = session.link()
    served = hashlib.sha256(ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(address(link)))).hexdigest()
    assert link.startswith("https://") and link.endswith(f"-{served[:32]}")
    assert "Encrypted: yes" in said and "warns once" in said and served in said and "#" not in said
    assert oz.join(link).turns().reply.tolist() == ["PRIVATE"]
    [key] = oz_home.rglob("*.pem")
    assert key.stat().st_mode & 0o077 == 0
    assert not [path for path in folder.rglob("*") if path.is_file() and b"PRIVATE KEY" in path.read_bytes()]
    link.revoke()
    with pytest.raises(oz.OzError, match="not valid"):
        oz.join(link)


def test_links_outlast_a_restart_and_sharing_again(folder):
    with oz.Study(folder) as study:
        local = study.session("P01").link()
        study.share()
        link = study.session("P01").link()
    with oz.Study(folder) as study:
        assert oz.join(link).turns().empty and oz.join(local).turns().empty
        study.unshare()
        assert study.session("P01").link() == local
        study.share()
        assert study.session("P01").link() == link


def test_join_refuses_any_certificate_but_the_links(study, tmp_path):
    with oz.Study(tmp_path / "other") as other:
        other.share()
        others_pin = other.link().rpartition("-")[2]
    study.share()
    unpinned = study.session("P01").link().rpartition("-")[0]
    with pytest.raises(oz.OzError, match="not the one that the link names"):
        oz.join(f"{unpinned}-{others_pin}")
    with pytest.raises(oz.OzError, match="cannot prove who it is"):
        oz.join(unpinned)


def test_another_computer_is_served_in_clear_text_only_when_that_was_asked_for(study, monkeypatch, capsys):
    session = study.session("P01")
    host, port = address(session.link())
    study.share(f"http://{host}:{port}")
    plain = session.link()
    assert "Not encrypted" in capsys.readouterr().out and plain.startswith(f"http://{host}:") and fetch(plain)[0] == 200
    with Wire.of(plain, source=("127.0.0.2", 0)) as seat:
        study.share(f"https://{host}:{port}")
        with pytest.raises(ConnectionClosed):
            seat.until(lambda frame: False)
    monkeypatch.setattr("oz_jupyter.server.listener.LOOPBACK", "127.0.0.2")  # Now every caller is another computer.
    with pytest.raises(oz.OzError, match="now encrypted"):
        oz.join(plain)
    browser = http.client.HTTPConnection(host, port)
    browser.request("GET", "/chat/?id=7")
    assert browser.getresponse().getheader("Location") == f"https://{host}:{port}/chat/?id=7"
    browser.close()
    assert oz.join(session.link().replace("https:", "http:")).turns().empty


def test_a_caller_that_doubts_the_certificate_or_says_nothing_disturbs_nobody(folder, caplog):
    with oz.Study(folder) as study:
        study.share()
        link = study.session("P01").link()
        silent = socket.create_connection(address(link), 20)
        assert fetch(link)[0] == 0 and oz.join(link).turns().empty
    with silent:
        assert silent.recv(1) == b""
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []


def test_a_students_card_explains_the_warning_and_its_link_joins(study, tmp_path):
    classroom = study.classroom(["Ada", "Bo"])
    assert "warns once" not in classroom.handout(tmp_path / "seats.html").read_text()
    study.share()
    assert "warns once" in classroom.handout(tmp_path / "seats.html").read_text()
    assert oz.join(classroom.seats().link[0]).drills().empty


def test_a_damaged_certificate_is_named_and_nothing_is_shared(study, folder):
    (StudyHome.of(folder).path / "certificate.pem").write_text("half a file")
    with pytest.raises(oz.OzError, match=r"certificate\.pem.*new links"):
        study.share()
    assert study.link().startswith("http://127.0.0.1:")
