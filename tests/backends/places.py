"""Real places for an agent: bubblewrap, podman with an image made here, and an sshd that sees none of our files."""

import json
import re
import shutil
import socket
import subprocess
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from oz_jupyter.core.settings.places import Place
from tests.processes import Process, free_port

IMAGE = "localhost/oz-test"
PROGRAMS = (
    "python3 sh bash env cat ls rm mkdir mkfifo touch sleep setsid id uname grep sed head tail cut tr mv chmod ln"
)
# What the harnesses' own builds link to.
LIBRARIES = ("libstdc++.so.6", "libgcc_s.so.1", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1")
# These let podman run inside another container, as in CI.
ENGINE = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
lock_type = "file"
tmp_dir = {}
"""


def pack_system(archive):
    """This computer's Python and a few of its programs, since no registry may be in reach."""
    programs = [Path(shutil.which(name, path="/usr/bin:/bin")) for name in PROGRAMS.split()]
    asking = ["/usr/bin/python3", "-c", "import os; print(os.path.dirname(os.__file__))"]
    library = Path(subprocess.check_output(asking, text=True).strip())
    linked = subprocess.check_output(["ldd", *programs, *library.glob("lib-dynload/_[cj]*.so")], text=True)
    shared = {Path(found) for found in re.findall(r"(/\S+) \(0x", linked)}
    beside_libc = next(path.parent for path in shared if path.name == "libc.so.6")
    with tarfile.open(archive, "w", dereference=True) as tar:
        for path in shared | {beside_libc / name for name in LIBRARIES}:
            tar.add(path)
        for path in programs:
            for folder in ("usr/bin", "bin") if path.name.endswith("sh") else ("usr/bin",):
                tar.add(path, f"{folder}/{path.name}")
        tar.add(
            library, filter=lambda entry: None if re.search("/(test|config-.*|.*\\.opt-.*)$", entry.name) else entry
        )


@pytest.fixture(scope="session")
def podman_image():
    """The variables by which podman finds a store of its own, which holds `IMAGE`."""
    with tempfile.TemporaryDirectory(prefix="oz-podman-", dir="/tmp") as scratch, pytest.MonkeyPatch.context() as patch:
        root = Path(scratch)
        graph, run, own = (json.dumps(str(root / name)) for name in ("graph", "run", "own"))
        (root / "storage.conf").write_text(f'[storage]\ndriver = "vfs"\ngraphroot = {graph}\nrunroot = {run}\n')
        (root / "engine.conf").write_text(ENGINE.format(own))
        variables = {
            "CONTAINERS_STORAGE_CONF": str(root / "storage.conf"),
            "CONTAINERS_CONF": str(root / "engine.conf"),
        }
        for name, value in variables.items():
            patch.setenv(name, value)
        pack_system(root / "system.tar")
        subprocess.run(["podman", "import", "--quiet", root / "system.tar", IMAGE], check=True, capture_output=True)
        yield variables
        subprocess.run(["podman", "rmi", "--force", IMAGE], check=True, capture_output=True)


@pytest.fixture
def podman(podman_image):
    return Place(kind="podman", image=IMAGE)


def containers():
    return subprocess.check_output(["podman", "ps", "--all", "--quiet"], text=True).split()


class Sshd(Process):
    """In a sandbox of its own, so that a test cannot pass by a path that both sides share."""

    def __init__(self, root):
        self.port, self.home, self.tmp = free_port(), root / "home", root / "tmp"
        self.settings = root / "sshd"
        for folder in (self.home, self.tmp, self.settings):
            folder.mkdir()
        for key in (self.settings / "host", root / "key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        shutil.copy(root / "key.pub", self.settings / "keys")
        (root / "known").write_text(f"[127.0.0.1]:{self.port} {(self.settings / 'host.pub').read_text()}")
        (self.settings / "passwd").write_text("guest:x:1000:1000::/home/guest:/bin/sh\n")
        (self.settings / "group").write_text("guest:x:1000:\n")
        self.configure()
        command = ["bwrap", "--unshare-user", "--unshare-pid", "--die-with-parent", "--uid", "1000", "--gid", "1000"]
        for path in filter(Path.exists, map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives"))):
            command += ["--ro-bind", path, path]
        for name in ("passwd", "group"):
            command += ["--ro-bind", self.settings / name, f"/etc/{name}"]
        command += ["--ro-bind", self.settings, "/sshd", "--bind", self.home, "/home/guest", "--bind", self.tmp, "/tmp"]
        command += ["--proc", "/proc", "--dev", "/dev", "/usr/sbin/sshd", "-De", "-f", "/sshd/config"]
        super().__init__(command, root / "sshd.log")
        options = ("-F", "none", "-p", str(self.port), "-i", str(root / "key"), "-oIdentitiesOnly=yes")
        options += ("-oIdentityAgent=none", f"-oUserKnownHostsFile={root / 'known'}")
        self.place = Place(kind="ssh", host="guest@127.0.0.1", options=options, isolates=True)

    def configure(self, *more):
        lines = [f"ListenAddress 127.0.0.1:{self.port}", "HostKey /sshd/host", "AuthorizedKeysFile /sshd/keys"]
        lines += ["StrictModes no", "UsePAM no", "PasswordAuthentication no", "PidFile none", *more]
        (self.settings / "config").write_text("\n".join(lines) + "\n")

    def ready(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as connection:
            return connection.recv(3) == b"SSH"


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    """One for all tests, since copying a harness there takes seconds."""
    server = Sshd(tmp_path_factory.mktemp("remote")).start()
    yield server
    server.stop()
    shutil.rmtree(server.home)


@pytest.fixture(params=["sandbox", "podman", "ssh"])
def place(request):
    """For `make_agent(runs_in=place)`."""
    if request.param == "podman":
        return request.getfixturevalue("podman")
    return request.getfixturevalue("sshd").place if request.param == "ssh" else Place(kind=request.param)
