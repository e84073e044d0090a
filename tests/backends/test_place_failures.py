"""A place that cannot be made or reached says why, and what to do."""

import asyncio
import json
import platform

import pytest

from oz_jupyter import OzError
from oz_jupyter.backends.contract import AgentGoneError
from oz_jupyter.backends.harness.releases import CLAUDE
from oz_jupyter.core.settings.places import Place
from oz_jupyter.runner.check import check_place
from oz_jupyter.runner.places import container
from oz_jupyter.runner.places.ssh import erase_remote
from oz_jupyter.runner.tmux import find_tmux
from tests.backends.places import IMAGE, Sshd, containers
from tests.processes import free_port

pytestmark = pytest.mark.isolation


def check(place, **changes):
    return asyncio.run(check_place(place.model_copy(update=changes)))


def test_a_place_is_checked_without_a_harness(place):
    assert check(place).startswith(f"Linux {platform.machine()} with Python 3.")


@pytest.mark.parametrize(
    ("place", "cure"),
    [
        (Place(kind="sandbox"), "install bubblewrap"),
        (Place(kind="podman"), "Install podman"),
        (Place(kind="docker"), "Install docker"),
        (Place(kind="ssh", host="127.0.0.1"), "install openssh-client"),
        (Place(kind="wrapper", command=("firejail",)), "whole path"),
    ],
)
def test_a_missing_program_is_named(place, cure, tmp_path, monkeypatch):
    (tmp_path / "tmux").symlink_to(find_tmux())
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OzError, match=f"not on the PATH.*{cure}"):
        check(place)


def test_a_refusal_is_quoted_with_its_cure(podman):
    with pytest.raises(OzError, match=r"(?s)/no/such/folder.*user namespaces.*options"):
        check(Place(kind="sandbox", options=("--ro-bind", "/no/such/folder", "/data")))
    with pytest.raises(OzError, match=r"(?s)image not known.*podman run --rm localhost/absent"):
        check(podman, image="localhost/absent", options=("--pull=never",))
    with pytest.raises(OzError, match=r"(?s)without a word.*must run the command"):
        check(Place(kind="wrapper", command=("true",)))


def test_each_way_that_ssh_fails_has_its_own_cure(tmp_path, processes):
    server = Sshd(tmp_path)
    server.configure("AllowStreamLocalForwarding no")
    place = processes(server).place
    no_key = [word.replace(str(tmp_path / "key"), str(server.settings / "host")) for word in place.options]
    for options, cure in [
        (place.options, "AllowStreamLocalForwarding"),
        (("-oUserKnownHostsFile=/dev/null", *place.options), "accept the host's key"),
        (no_key, "ssh-copy-id"),
        ([word.replace(str(server.port), str(free_port())) for word in place.options], "name and port"),
    ]:
        with pytest.raises(OzError, match=cure):
            check(place, options=tuple(options))
    assert list(server.tmp.iterdir()) == list(server.home.glob(".cache/oz-jupyter/agents/*")) == []


def test_a_host_of_another_kind_needs_its_own_harness_and_must_be_up_for_erasing(
    harnesses, make_agent, tmp_path, processes, monkeypatch, background
):
    server = processes(Sshd(tmp_path))
    monkeypatch.setattr(platform, "machine", lambda: "another")
    agent = make_agent(kind="claude", model="rehearsal", runs_in=server.place)
    with pytest.raises(AgentGoneError, match=r"guest@127.0.0.1 has none on its PATH.*Install it there"):
        agent.start()
    agent.close()
    server.stop()
    with pytest.raises(OzError, match=r"may still hold.*oz-jupyter/agents/"):
        background.run(erase_remote(agent.folder))
    server.start()
    background.run(erase_remote(agent.folder))
    assert list(server.home.glob(".cache/oz-jupyter/agents/*")) == []


def test_a_container_in_a_virtual_machine_has_its_own_harness_and_calls_by_tcp(
    harnesses, podman, make_agent, monkeypatch, sockets
):
    """As on macOS, as far as Linux can stand in for it."""
    monkeypatch.setattr(container, "SAME_KERNEL", False)
    monkeypatch.setitem(container.HOST_NAMES, "podman", "127.0.0.1")
    with pytest.raises(AgentGoneError, match="Build an image that has python3 and claude"):
        make_agent(kind="claude", model="rehearsal", runs_in="podman").start()
    built_in = f"{(CLAUDE.folder / 'claude').resolve()}:/usr/bin/claude:ro"
    place = Place(kind="podman", image=IMAGE, options=("--network", "host", "--volume", built_in))
    agent = make_agent(kind="claude", model="rehearsal", runs_in=place).start()
    assert (agent.version, agent.draft("[[say by TCP]]")) == (CLAUDE.version, "by TCP")
    assert json.loads((sockets / f"{agent.setup.name}.mark").read_text())["command"] == ["/usr/bin/claude"]
    agent.close()
    assert containers() == []
