import json
import os
import re
import subprocess
import sys
from base64 import b64decode
from pathlib import Path

import psutil
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import oz_jupyter as oz
from oz_jupyter.files.home import StudyHome
from oz_jupyter.files.registry import read_record
from tests.processes import until
from tests.wire import Wire

ROOT = Path(__file__).parents[2]


def listening(folder):
    port = read_record(StudyHome.of(folder)).port
    sockets = psutil.Process().net_connections()
    return port, [each.laddr.ip for each in sockets if each.status == "LISTEN" and each.laddr.port == port]


def test_a_tunnels_address_goes_into_links_and_the_port_stays_local(folder, capsys):
    with oz.Study(folder) as study:
        local = study.session("P01").link()
        study.share("https://study.example/lab-a/")
        port, addresses = listening(folder)
        assert addresses == ["127.0.0.1"]
    said = capsys.readouterr().out
    assert "https://study.example/lab-a" in said and "Encrypted: yes" in said and f"127.0.0.1:{port}" in said
    assert "▀" in said and "#" not in said

    with oz.Study(folder) as study:
        assert study.session("P01").link() == "https://study.example/lab-a/chat/#" + local.partition("#")[2]
        with Wire.of(local, origin="https://study.example") as through_the_tunnel:
            assert through_the_tunnel.first["type"] == "chat"
        study.unshare()
        assert study.session("P01").link() == local


def test_an_address_that_is_not_one_is_refused(study):
    with pytest.raises(oz.OzError, match="not a web address"):
        study.share("study.example")


@pytest.fixture
def laptops():
    """Two network namespaces on one cable, each as the command that runs something there."""
    names = [f"oz{os.getpid()}{side}" for side in "ab"]
    steps = [f"netns add {name}" for name in names]
    steps.append(f"link add wire netns {names[0]} type veth peer name wire netns {names[1]}")
    for number, name in enumerate(names, 1):
        steps += [
            f"-n {name} {step}"
            for step in (f"addr add 10.77.0.{number}/24 dev wire", "link set wire up", "link set lo up")
        ]
    try:
        for step in steps:
            subprocess.run(["ip", *step.split()], check=True)
        for name in names:
            until(lambda name=name: b"state UP" in subprocess.check_output(["ip", "-n", name, "link", "show", "wire"]))
        yield [("ip", "netns", "exec", name) for name in names]
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name])


def python(laptop, code):
    preamble = "import json, oz_jupyter as oz; from tests.processes import fetch; from tests.wire import Wire\n"
    return subprocess.check_output([*laptop, sys.executable, "-c", preamble + code], cwd=ROOT, text=True)


@pytest.mark.full
@pytest.mark.parametrize("way", ["oz serve --share", "study.share()"])
def test_a_participant_on_a_second_laptop_gets_through_only_while_the_study_is_shared(laptops, serve, folder, way):
    researcher, participant = laptops
    server = serve(folder, "--port", "8100", *way.split()[2:], prefix=researcher)
    study = f"oz.Study({str(folder)!r})"

    def reachable(port):
        return python(participant, f"import socket; print(socket.socket().connect_ex(('10.77.0.1', {port})))") == "0\n"

    if way == "study.share()":
        assert not reachable(8100)
        said = python(researcher, f"{study}.share()")
    else:
        said = until(lambda: "Ctrl+C" in server.output() and server.output())
    assert "https://10.77.0.1:8100" in said and "Encrypted: yes" in said and "▀" in said

    link = python(researcher, f"print({study}.session('P01', backend='rehearsal').link())").strip()
    talk = f"""
assert fetch('http://10.77.0.1:8100/chat/')[0] == 0  # It is sent on to a certificate that it does not know.
with Wire.of({link!r}) as seat:
    seat.ask("send", text="[[say Hello, laptop.]]")
    seat.until(lambda frame: frame.get("working") is False)
    print(json.dumps(seat.transcript()[-1]))
"""
    assert json.loads(python(participant, talk)) == ["assistant", "Hello, laptop."]
    server.kill()
    server.start()
    assert json.loads(python(participant, talk)) == ["assistant", "Hello, laptop."]

    owners_port = re.search(r":(\d+)/", read_record(StudyHome.of(folder)).control.url)[1]
    assert not reachable(owners_port)
    python(researcher, f"{study}.unshare()")
    assert not reachable(8100)


def test_a_notebook_is_given_the_qr_code_as_a_picture(folder):
    cell = new_code_cell(f"import oz_jupyter as oz; oz.Study({str(folder)!r}).share('https://study.example')")
    *said, picture = NotebookClient(new_notebook(cells=[cell]), timeout=120).execute().cells[0].outputs
    assert "https://study.example" in "".join(each.text for each in said)
    assert b64decode(picture.data["image/png"]).startswith(b"\x89PNG")
