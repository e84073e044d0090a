"""A project's own server, in isolation."""

import json
import os

import psutil
import pytest

from tests.backends.places import podman, podman_image  # noqa: F401
from tests.browser.previews import other_site
from tests.features.preview.apps import NODE, SERVER, Viewer
from tests.features.project.projects import write
from tests.processes import until

PYTHON = {"command": "python3 -m http.server $PORT --bind 127.0.0.1", "port": 8000}


@pytest.fixture
def session(folder, study):
    write(folder / "app", SERVER)
    return study.session("P01", project="app", preview=NODE)


@pytest.fixture
def panel(session):
    with Viewer.of(session.link()) as panel:
        assert panel.show()["preview"]["state"] == "starting"
        panel.wait("ready")
        yield panel


def running(home):
    """The processes that work in a folder under it."""
    return [each for each in psutil.process_iter(["cwd"]) if str(home) in (each.info["cwd"] or "")]


def copies(home):
    """Not by `rglob`, which fails on a folder that is deleted under it."""
    return sum("server.js" in names for _, _, names in os.walk(home))


def test_it_restarts_for_its_own_code_and_keeps_its_memory_for_a_page(session, panel):
    assert (panel.get().text, panel.get("count").text) == (SERVER["page.html"], "Hello 1")
    session.edit({"page.html": "New"})
    panel.wait("ready", panel.status["stamp"])
    assert (panel.get().text, panel.get("count").text) == ("New", "Hello 2")
    session.edit({"server.js": SERVER["server.js"].replace("visits = 0", "visits = 10")})
    assert panel.get("count").text == "Hello 11"


def test_a_crash_shows_its_output_with_no_backstage_path_and_it_can_start_again(panel, oz_home):
    assert panel.get("crash").status == 502
    output = panel.wait("failed")["output"]
    assert "Asked to" in output and output.startswith("server.js:") and output.endswith("exit code 1.")
    assert str(oz_home) not in output
    assert panel.show()["preview"]["state"] == "failed"
    panel.show(restart=True)
    assert panel.get("count").text == "Hello 1"


def test_nothing_of_the_browsers_reaches_it_and_it_sets_no_header(panel):
    root = f"/preview/{panel.status['key']}/"
    moved = panel.get("go?/next?a=1")
    assert (moved.status, moved.getheader("Location")) == (302, f"{root}next?a=1")
    assert not moved.getheader("Set-Cookie") and not moved.getheader("X-Accel-Redirect")
    assert moved.getheader("Content-Security-Policy").startswith("sandbox;")
    for away in ("https://example.test/", "//example.test/", "/%2e%2e/%2e%2e/chat/", "/..%2f..%2fchat/"):
        assert panel.get(f"go?{away}").status == 502
    sent = {
        "Cookie": "login=1",
        "Authorization": "Basic x",
        "X_Forwarded_For": "10.0.0.1",
        "X_App_Authorization": "own",
    }
    seen = json.loads(panel.get("headers", **sent).text)
    assert seen == {"host": "localhost:3000", "cookie": "user=ann", "authorization": "own"}
    assert panel.get("echo", "POST", "x" * 200_000).text == "x" * 200_000


def test_it_has_its_dependencies_but_no_secret_no_study_and_no_network(folder, study):
    write(folder / "app", SERVER)
    with other_site() as (address, seen):
        reach = f"python3 -c \"import urllib.request as u; u.urlopen('{address}')\" 2>&1 | tail -1"
        server = {"command": f"ls -A . node_modules; ls '{folder}'; {reach}", "port": 3000}
        with Viewer.of(study.session("P01", project="app", preview=server).link()) as panel:
            panel.show()
            output = panel.wait("failed")["output"]
    assert "greeting" in output and ".env" not in output and "No such file" in output and "refused" in output
    assert seen == []


def test_the_operator_has_a_server_of_their_own_and_an_observer_none(session, panel, oz_home):
    with Viewer.of(session.link("observer")) as observer:
        assert observer.show()["preview"]["state"] == "unavailable" and observer.get().status == 404
    with Viewer.of(session.link("operator")) as console:
        draft = {"server.js": {"text": SERVER["server.js"].replace("visits = 0", "visits = 50")}}
        console.show(change=console.ask("compose change", files=draft)["change"])
        assert (console.get("count").text, panel.get("count").text) == ("Hello 51", "Hello 1")
        console.ask("close preview", view="1")
        until(lambda: copies(oz_home) == 1)
    assert panel.get("count").text == "Hello 2"


def test_it_ends_when_the_session_rests(session, panel, oz_home):
    assert running(oz_home)
    session.set(idle_s=1)
    panel.wait("resting")
    until(lambda: not running(oz_home))
    session.set(idle_s=600)
    panel.show(restart=True)
    assert panel.get("count").text == "Hello 1"


@pytest.mark.parametrize("how", ["end", "withdraw", "another project"])
def test_it_leaves_nothing(session, panel, folder, oz_home, how):
    (folder / "other").mkdir()
    assert running(oz_home)
    session.set(project="other") if how == "another project" else getattr(session, how)()
    until(lambda: not running(oz_home) and not copies(oz_home), 0.01 if how == "withdraw" else 30)
    assert panel.get().status == 404


def test_a_place_that_fails_is_the_operators_to_know(folder, study):
    write(folder / "app", SERVER)
    broken = NODE | {"runs_in": {"kind": "sandbox", "options": ["--no-such-flag"]}}
    session = study.session("P01", project="app", preview=broken)
    with Viewer.of(session.link()) as panel, Viewer.of(session.link("operator")) as console:
        panel.show()
        assert panel.wait("failed")["output"] == ""
        console.catch_up()
        assert "no-such-flag" in "".join(console.raw) and "no-such-flag" not in "".join(panel.raw)


@pytest.mark.full
def test_it_runs_in_a_container(folder, study, podman):  # noqa: F811
    write(folder / "app", {"index.html": "One"})
    session = study.session(
        "P01", project="app", preview=PYTHON, run={"runs_in": podman.model_dump(exclude_defaults=True)}
    )
    with Viewer.of(session.link()) as panel:
        panel.show()
        assert panel.get().text == "One"
        session.edit({"index.html": "Two"})
        assert panel.get().text == "Two"
