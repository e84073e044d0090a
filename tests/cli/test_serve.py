import signal
import socket
import subprocess

import oz_jupyter as oz
from tests.features.training.trainee import Trainee
from tests.processes import OZ, free_port, until


def refusal(*arguments):
    done = subprocess.run([OZ, *map(str, arguments)], capture_output=True, text=True, timeout=60)
    assert done.returncode != 0 and "Traceback" not in done.stderr
    return done.stderr


def test_serve_runs_a_study_on_its_port_until_ctrl_c_and_logs_no_seat(folder, serve):
    port = free_port()
    server = serve(folder, "--port", str(port))
    with oz.Study(folder) as study:
        assert study.session("P01").link().startswith(f"http://127.0.0.1:{port}/")
    until(lambda: "this computer only" in server.output())
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0
    assert "#" not in server.output()


def test_a_second_server_says_who_has_the_folder(folder, serve):
    first = serve(folder)
    assert f"process {first.process.pid}" in refusal("serve", folder)


def test_a_port_in_use_is_named(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on port {port}" in refusal("serve", folder, "--port", port)


def test_a_class_of_drills_loads_no_large_library(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    server = serve(tmp_path / "class")
    with oz.Study(server.folder) as study:
        Trainee(study.drill("Ana", "three-at-once", speed=100)).play(lambda prompt, draft: prompt)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in server.output().splitlines()}
    large = {"chardet", "cryptography", "pandas", "numpy", "pydantic_ai", "genai_prices", "IPython", "mcp"}
    assert loaded & {"tornado", *large} == {"tornado"}
