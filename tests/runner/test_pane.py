import asyncio
import json
import sys
from contextlib import asynccontextmanager, closing

import psutil
import pytest

from oz_jupyter.files.home import StudyHome, private_folder
from oz_jupyter.runner.pane import Key, Launch, Pane, Paste
from oz_jupyter.runner.terminal_view import AttachedTerminal
from oz_jupyter.runner.tmux import TmuxServer
from tests.processes import until

RECORDS_ITS_INPUT = """
import os, tty
tty.setraw(0)
os.write(1, b"\\x1b[?2004hready")
with open("input", "wb", buffering=0) as file:
    while True:
        file.write(os.read(0, 65536))
"""
IGNORES_SIGNALS = """
import os, signal
for each in (signal.SIGHUP, signal.SIGTERM):
    signal.signal(each, signal.SIG_IGN)
print("pid", os.getpid(), flush=True)
signal.pause()
"""


@pytest.fixture
def server(folder):
    server = TmuxServer(StudyHome(private_folder(StudyHome.of(folder).path)).sockets())
    yield server
    server.clear()


@pytest.fixture
def running(server, folder):
    folder.mkdir()

    @asynccontextmanager
    async def run(code, *arguments, name="agent", **environment):
        pane = Pane(server, name)
        try:
            await pane.start(Launch([sys.executable, "-c", code, *arguments], environment, folder))
            yield pane
        finally:
            await pane.close()

    return run


async def shows(pane, text):
    async with asyncio.timeout(30):
        while text not in await pane.last_output():
            await asyncio.sleep(0.02)


def test_a_paste_arrives_byte_for_byte_between_tmuxs_own_markers(running, folder):
    texts = ["x = 1;", "-n", "Enter", "#{pane_id} $HOME ~ \\ \" ' é 🙂", "long " * 10000]
    expected = b"".join(b"\x1b[200~" + text.encode() + b"\x1b[201~" for text in texts) + b"\r"

    async def scenario():
        async with running(RECORDS_ITS_INPUT) as pane:
            await shows(pane, "ready")
            assert not await pane.send(Paste("cursor elsewhere"), if_column=0)
            assert await pane.send(*map(Paste, texts), Key("Enter"), if_column=len("ready"))
            until(lambda: (folder / "input").exists() and (folder / "input").read_bytes().endswith(b"\r"))

    asyncio.run(scenario())
    assert (folder / "input").read_bytes() == expected


def test_a_key_that_undoes_a_sign_is_pressed_only_if_the_sign_shows_or_someone_is_attached(running, server, folder):
    async def scenario():
        async with running(RECORDS_ITS_INPUT) as pane:
            await shows(pane, "ready")
            await pane.send(Key("a", undoes="!"), Key("b", undoes="e"), Key("c", undoes="r"))
            with closing(AttachedTerminal(server, "agent")):
                until(lambda: server.run("list-clients"))
                await pane.send(Key("d", undoes="!"), Key("Enter"))
            until(lambda: (folder / "input").exists() and (folder / "input").read_bytes().endswith(b"\r"))

    asyncio.run(scenario())
    assert (folder / "input").read_bytes() == b"cd\r"


def test_keys_reach_only_the_programs_pane_when_another_is_first_and_synchronised(running, server, folder):
    async def scenario():
        async with running(RECORDS_ITS_INPUT) as pane:
            await shows(pane, "ready")
            (own,) = server.run("list-panes", "-a", "-F", "#{pane_id}")
            (other,) = server.run("split-window", "-b", "-t", own, "-P", "-F", "#{pane_id}", "cat")
            for each in (own, other):
                server.run("set", "-p", "-t", each, "synchronize-panes", "on")
            await pane.send(Key("a"))
            server.run("set", "-p", "-t", own, "synchronize-panes", "on")
            with closing(AttachedTerminal(server, "agent")) as view:
                view.press(b"b")
            server.run("send-keys", "-t", other, "z")
            assert until(lambda: "".join(server.run("capture-pane", "-p", "-t", other))) == "z"
            until(lambda: (folder / "input").exists() and (folder / "input").read_bytes() == b"ab")

    asyncio.run(scenario())


def test_a_program_gets_its_arguments_folder_and_variables_and_no_others(running, folder, monkeypatch):
    monkeypatch.setenv("STRAY", "1")
    awkward = "it's; $(id) #{x}\n"
    code = "import json, os, sys; json.dump([sys.argv[1:], dict(os.environ)], open('seen', 'w'))"

    async def scenario():
        async with running(code, awkward, "", GIVEN=awkward) as pane:
            return await pane.ended

    assert asyncio.run(scenario()) == 0
    arguments, environment = json.loads((folder / "seen").read_text())
    assert (arguments, environment["GIVEN"]) == ([awkward, ""], awkward)
    assert not {"STRAY", "TMUX", "HOME"} & set(environment)


def test_an_ended_program_leaves_its_code_and_output_and_takes_no_paste(running, server):
    async def scenario():
        async with running("print('last words'); raise SystemExit(7)") as pane:
            assert await pane.ended == 7
            until(lambda: server.run("list-panes", "-a", "-F", "#{pane_dead}") == ["1"])
            assert not await pane.send(Paste("too late"))
            assert await pane.last_output() == "last words"

    asyncio.run(scenario())


def test_closing_ends_a_program_that_ignores_signals_and_spares_a_session_with_a_longer_name(running, server):
    async def scenario():
        async with running("input()", name="agent-2"):
            async with running(IGNORES_SIGNALS) as pane:
                await shows(pane, "pid")
                process = psutil.Process(int((await pane.last_output()).split()[1]))
            until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)
            assert server.sessions() == ["agent-2"]

    asyncio.run(scenario())
    assert {path.name for path in server.folder.iterdir()} <= {"tmux"}


def test_sessions_can_follow_each_other_while_the_server_comes_and_goes(running):
    async def scenario():
        for code in range(10):
            async with running(f"raise SystemExit({code})") as pane:
                assert await pane.ended == code

    asyncio.run(scenario())
