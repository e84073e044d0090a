"""The supervisor and its one socket, with no harness."""

import asyncio
import os
from contextlib import asynccontextmanager

import psutil
import pytest

from oz_jupyter.core.settings.places import Place
from oz_jupyter.files.home import StudyHome, private_folder
from oz_jupyter.runner import environment as environment_module
from oz_jupyter.runner.environment import Environment
from oz_jupyter.runner.places.plan import PlaceError, Program, Requirements
from oz_jupyter.runner.tmux import TmuxServer
from tests.backends.driver import Sleeper

ECHOES = """
import socket, sys
server = socket.socket(socket.AF_UNIX)
server.bind(sys.argv[1])
server.listen()
while True:
    with server.accept()[0] as caller:
        while data := caller.recv(65536):
            caller.sendall(data)
"""
CALLS = "import socket, sys; print(socket.create_connection(('127.0.0.1', int(sys.argv[1]))).makefile().read())"
SYSTEM = {"PATH": os.defpath}


@pytest.fixture
def sockets(folder):
    sockets = StudyHome(private_folder(StudyHome.of(folder).path)).sockets()
    yield sockets
    TmuxServer(sockets).clear()


@pytest.fixture
def opened(sockets, tmp_path):
    @asynccontextmanager
    async def open_site(kind="local", hidden=(), **more):
        environment, workspace = Environment(sockets, "agent"), private_folder(tmp_path / "workspace")
        try:
            await environment.open(
                Requirements(Place(kind=kind, **more), Program("sh", ("sh",)), workspace, tmp_path / "a", hidden)
            )
            yield environment
        finally:
            await environment.close()

    return open_site


async def eventually(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


def test_files_are_written_and_read_there_and_a_planted_link_leads_nowhere_here(opened, tmp_path):
    (tmp_path / "ours").write_text("untouched")

    async def scenario():
        async with opened("sandbox") as environment:
            await environment.write(environment.folder / "deep" / "big", "é" * 2**20)
            assert await environment.read(environment.folder / "deep" / "big", 2) == "é".encode() * (2**20 - 1)
            assert await environment.glob(environment.folder, "*/b*") == [environment.folder / "deep" / "big"]
            await environment.run(["sh", "-c", f"ln -s '{tmp_path}/ours' link; mkfifo pipe"], SYSTEM)
            for name in ("link", "pipe", "missing"):
                assert await environment.read(environment.workspace / name) == b""
            await environment.write(environment.workspace / "link", "changed")
            with pytest.raises(OSError, match="Read-only"):
                await environment.write(type(environment.folder)("/usr/x"), "")

    asyncio.run(scenario())
    assert (tmp_path / "ours").read_text() == "untouched"


def test_a_private_folder_is_hidden_inside_one_that_the_sandbox_is_shown(opened, tmp_path, monkeypatch, oz_home):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    for name in ("home", "home/data", "runtime", "study", "public", oz_home.name):
        (private_folder(tmp_path / name) / "file").write_text(f"{name}\n")
    options = ("--ro-bind", str(tmp_path), "/all", "--ro-bind", str(tmp_path / "home/data"), "/data")

    async def scenario():
        async with opened("sandbox", (tmp_path / "study",), options=options) as environment:
            return await environment.run(
                ["sh", "-c", "cat /all/*/file /data/file; id -un; ls /etc/shadow 2>&-"], SYSTEM
            )

    assert asyncio.run(scenario())[1].split() == ["public", "home/data", "oz"]


def test_connections_go_both_ways(opened):
    async def greet(reader, writer):
        writer.write(b"from Oz")

    async def scenario():
        async with opened("sandbox") as environment:
            assert await environment.run(
                [environment.python, "-c", CALLS, str(await environment.listen("hi", greet))], {}
            ) == (
                0,
                "from Oz\n",
            )
            with pytest.raises(OSError, match="No such file"):
                await environment.connect(environment.runtime / "echo")
            await environment.spawn([environment.python, "-c", ECHOES, str(environment.runtime / "echo")], {})
            while (await environment.run(["sh", "-c", f"test -S {environment.runtime}/echo"], SYSTEM))[0]:
                pass
            reader, writer = await asyncio.open_unix_connection(
                await environment.forward_in("echo", environment.runtime / "echo")
            )
            writer.write(sent := os.urandom(2**22))
            assert await reader.readexactly(len(sent)) == sent
            writer.close()

    asyncio.run(scenario())


def test_a_background_process_that_exits_ends_the_rest_with_its_code_and_output(opened):
    sleeper = Sleeper()

    async def scenario():
        async with opened() as environment:
            await environment.spawn(["sh", "-c", f"trap '' TERM HUP; {sleeper.command}"], SYSTEM, foreground=True)
            await eventually(sleeper.running)
            await environment.spawn(["sh", "-c", "echo no room; exit 5"], SYSTEM)
            assert (await environment.pane.ended, await environment.pane.last_output()) == (5, "no room")
            assert not sleeper.running()

    asyncio.run(scenario())


def test_a_supervisor_keeps_its_ports_for_the_next_oz_and_gives_up_when_none_comes(opened, sockets, monkeypatch):
    sleeper = Sleeper()

    async def leave(environment):
        environment._keeping_alive.cancel()
        await environment._link.close()

    async def scenario():
        async with opened() as first:
            await first.spawn(sleeper.command.split(), SYSTEM, foreground=True)
            port = await first.listen("hooks", None)
            first.keep("the same")
            await leave(first)
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            assert await reader.read() == b""
            writer.close()

            monkeypatch.setattr(environment_module, "ABSENCE_S", 1.0)
            second = Environment(sockets, "agent")
            assert await second.adopt("the same")
            assert (await second.listen("hooks", None), second.secret) == (port, first.secret)
            assert sleeper.running()
            await leave(second)
            await eventually(lambda: not sleeper.running())

    asyncio.run(scenario())


def test_a_supervisor_whose_files_are_deleted_ends(opened, sockets):
    async def scenario():
        async with opened() as environment:
            (supervisor,) = psutil.Process(environment.pane._leader).children()
            (sockets / "agent.link" / "supervisor.pyz").unlink()
            await asyncio.wait_for(environment.pane.ended, 30)
            assert not supervisor.is_running()

    asyncio.run(scenario())


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_shell_gets_its_own_answer_unchanged_and_fails_without_one(opened, shell):
    questions = [f" {number} \\n %s é $(id) " * 10**number for number in range(5)]

    async def answer(question):
        if question == b"slow":
            await asyncio.Event().wait()
        if question == b"bad":
            raise ValueError
        return question

    async def scenario():
        async with opened() as environment:

            async def ask(name, question, seconds=30):
                command = await environment.answer_shell(name, answer, seconds)
                await environment.write(environment.workspace / (file := f"question-{len(question)}"), question)
                code, _ = await environment.run([shell, "-c", f"exec <{file} >{file}.answer; {command}"], {})
                return code, (await environment.read(environment.workspace / f"{file}.answer")).decode()

            assert await ask("patient", "bad") == (1, "")
            assert await ask("hasty", "slow", 0.05) == (1, "")
            answers = await asyncio.gather(*(ask("patient", each) for each in questions))
            assert answers == [(0, f"{each}\n") for each in questions]
            assert [path.name for path in await environment.glob(environment.runtime, "*/*")] == ["calls", "calls"]

    asyncio.run(scenario())


def test_a_place_that_lacks_what_a_shell_asks_with_says_so(opened, tmp_path):
    async def scenario():
        async with opened("wrapper", command=("env", f"PATH={tmp_path}", f"HOME={tmp_path}")) as environment:
            with pytest.raises(PlaceError, match=r"needs mkfifo.*coreutils"):
                await environment.answer_shell("hook", None, 1)

    asyncio.run(scenario())
