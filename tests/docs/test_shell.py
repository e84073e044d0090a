"""Each line of a shell block is parsed by the real program, and run unless it needs a person."""

import shlex
import subprocess

from typer.main import get_command

import oz_jupyter as oz
from oz_jupyter.backends.harness.releases import find_release
from oz_jupyter.cli.main import app
from tests.designs import write
from tests.docs.manual import ROOT, each_block
from tests.processes import OZ, Process

FILES = {"pilot/study.toml": '[assistant]\nbackend = "rehearsal"', "roster.csv": "name\nStudent 1\nStudent 2\n"}
# tests/cli runs these in a terminal.
INTERACTIVE = ("login", "attach")
SERVERS = ("classroom", "serve")


class Serving(Process):
    def ready(self):
        return "Ctrl+C" in self.output()


def succeeds(command, folder):
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def run_oz(name, arguments, folder):
    parsed = get_command(app).commands[name].make_context(name, list(arguments))
    if name == "login":
        assert find_release(parsed.params["harness"])
    if name == "connect":
        with oz.Study(folder / parsed.params["folder"]) as study:
            study.session(parsed.params["session"])
    if name in SERVERS:
        server = Serving([OZ, name, *arguments], folder / "output", cwd=folder)
        try:
            server.start()
        finally:
            server.stop()
    elif name not in INTERACTIVE:
        succeeds([OZ, name, *arguments], folder)


@each_block("sh")
def test_the_commands_run(block, tmp_path, harnesses):
    write(tmp_path, FILES)
    for line in block.text.splitlines():
        match shlex.split(line, comments=True):
            case ["oz", name, *arguments]:
                run_oz(name, arguments, tmp_path)
            case ["make", *targets]:
                succeeds(["make", "--dry-run", *targets], ROOT)
            case words:
                assert not words, f"No test runs this line of {block.page}.md: {line}"
