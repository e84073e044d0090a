"""The page's Run button, in real bubblewrap."""

import pytest

from tests.backends.kinds.agents import tmux_of

pytestmark = pytest.mark.isolation


def test_code_runs_isolated_and_capped(start, folder, oz_home):
    (folder / "files").mkdir()
    (folder / "files" / "sales.csv").write_text("12")
    _, panel, _ = start(editor={"runs_in": "sandbox", "seconds": 2, "memory_mb": 256}, workspace="files")
    assert panel.first["profile"]["editor"]["runs"]

    def run(source):
        answer = panel.ask("execute", source=source)
        return answer["text"], answer.get("error")

    assert run("print(int(open('sales.csv').read()) * 2, 'é')") == ("24 é\n", None)
    output, error = run(f"open({str(folder / 'log.sqlite')!r})")
    assert error.startswith("FileNotFoundError")
    assert 'File "main.py", line 1' in output and output.count('File "') == 1
    assert run("1\nx = [__name__]\nsorted(x)") == ("['__main__']\n", None)
    output, error = run("def f(:")
    assert output.startswith('  File "main.py", line 1') and error.startswith("SyntaxError")
    assert run("x = bytearray(10**9)")[1] == "MemoryError"
    assert run("print('begun')\nwhile True: pass") == ("begun\nStopped after 2 seconds.", "Stopped after 2 seconds.")
    assert len(run("print('x' * 10**6)")[0]) < 21_000
    assert run("import socket; print(len(socket.if_nameindex()))")[0] == "1\n"
    assert not tmux_of(folder).sessions()
    assert not list(oz_home.rglob("main.py"))


def test_with_nothing_to_isolate_it_run_is_off(start):
    session, panel, _ = start(editor=True)
    assert not panel.first["profile"]["editor"]["runs"]
    assert panel.ask("execute", source="print(1)")["type"] == "refused"
    session.set(backend={"kind": "pi", "runs_in": "sandbox"})
    assert panel.ask("execute", source="print(1)")["text"] == "1\n"
