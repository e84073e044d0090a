"""Application tools: a researcher's file, run in a child process."""

import json

import psutil
import pytest

import oz_jupyter as oz
from tests.log.files import searchable
from tests.processes import until
from tests.wire import Wire

SHOP = '''\
from __future__ import annotations

import os
import sqlite3
import threading
from datetime import date
from os.path import join
from typing import Literal

import oz_jupyter as oz

cart = sqlite3.connect(":memory:")
cart.execute("CREATE TABLE cart (item)")
print("loading")


@oz.read_only
def find(kind: Literal["lamp", "sofa"], most: float | None = None):
    """Items of a kind, cheapest first."""
    import pandas as pd

    return pd.DataFrame({"name": ["Lümen", "Arc"], "price": [12.5, None]}).set_index("name")


def add(item: str, by: date = date(2030, 1, 1)) -> int:
    print("adding", item)
    cart.execute("INSERT INTO cart VALUES (?)", [f"{item} {by.year}"])
    return cart.execute("SELECT count(*) FROM cart").fetchone()[0]


async def who():
    return {"pid": os.getpid(), "session": os.environ["OZ_SESSION"]}


def misbehave(how: str):
    if how == "crash":
        os._exit(3)
    if how == "hang":
        threading.Event().wait()
    return os.environ[how]


def _private():
    pass
'''


@pytest.fixture
def shop(study, folder):
    (folder / "tools.py").write_text(SHOP)
    return lambda name="P01", **settings: study.session(
        name, **{"backend": "rehearsal", "tools": "tools.py"} | settings
    )


def use(session, tool, **arguments):
    reply = session.send(f"[[tool {tool} {json.dumps(arguments)}]]").wait_reply(30)
    return reply.split("```\n")[1].removesuffix("\n```")


def data(study, kind):
    return study.events().query("kind == @kind").data.tolist()


def test_the_files_own_public_functions_are_described_by_their_types(shop, study):
    shop()
    tools = {each["name"]: each for each in data(study, "tools.offered")[0]["tools"]}
    assert {name: each["read_only"] for name, each in tools.items()} == {
        "find": True,
        "add": False,
        "who": False,
        "misbehave": False,
    }
    assert tools["find"]["description"] == "Items of a kind, cheapest first."
    assert tools["find"]["parameters"]["properties"]["kind"]["enum"] == ["lamp", "sofa"]
    assert tools["find"]["parameters"]["required"] == ["kind"]


def test_arguments_are_checked_and_each_session_has_its_own_process(shop):
    one, two = shop(), shop("P02")
    assert json.loads(use(one, "find", kind="lamp")) == [
        {"name": "Lümen", "price": 12.5},
        {"name": "Arc", "price": None},
    ]
    assert "Bad arguments. kind: Input should be 'lamp' or 'sofa'" in use(one, "find", kind="desk")
    assert [use(each, "add", item="lamp", by="2031-02-03") for each in (one, one, two)] == ["1", "2", "1"]
    who = json.loads(use(two, "who"))
    assert who["session"] == "P02"
    two.end()
    assert not psutil.pid_exists(who["pid"])


def test_a_tool_that_raises_crashes_or_hangs_harms_no_later_call(shop, study):
    session = shop()
    assert use(session, "misbehave", how="NO_SUCH") == "KeyError: 'NO_SUCH'"
    assert "exit code 3" in use(session, "misbehave", how="crash")
    assert use(session, "add", item="a") == "1"
    session.set(deadline_s=0.5)
    session.send('[[tool misbehave {"how": "hang"}]]')
    until(lambda: "had not returned" in str(data(study, "tool.finished")))
    session.set(deadline_s=30)
    assert use(session, "add", item="b") == "1"


def test_a_key_that_a_tool_gives_away_is_not_stored(shop, study, folder, model, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "sk-very-secret-1234")
    session = shop(backend={"kind": "openai", "url": model.url, "key_env": "SHOP_KEY"})
    assert use(session, "misbehave", how="SHOP_KEY") == "[SHOP_KEY]"
    study.close()
    assert b"sk-very" not in searchable(folder)


def test_the_operator_calls_the_same_tools_and_a_backend_that_takes_over_knows(shop, study, model):
    session = shop(backend="human")
    turn = session.send("A lamp, please")
    with Wire.of(session.link("operator")) as operator, Wire.of(session.link()) as participant:
        assert len(operator.first["toolkit"]["tools"]) == 4
        for _ in range(2):  # Sent again, as after a reconnection.
            operator.socket.send(json.dumps({"type": "call tool", "id": "a", "name": "add", "input": {"item": "lamp"}}))
        operator.until(lambda frame: "'output': '1'" in str(frame.get("toolkit")))
        assert "Did you mean 'add'" in operator.ask("call tool", name="ad", input={})["message"]
        assert participant.ask("call tool", name="add", input={})["type"] == "refused"
    called = study.events().query("kind == 'tool.called'")
    assert (called.actor.tolist(), called.turn.tolist()) == (["operator"], [1])
    model.script = lambda request: "Done"
    session.set(backend={"kind": "openai", "url": model.url}, level="auto")
    turn.wait_reply(30)
    assert [each["role"] for each in model.requests[-1].body["messages"]] == ["user", "assistant", "tool"]


def test_a_waiting_call_follows_the_level_and_its_wait_is_logged_apart(shop, study):
    session = shop(level="review")
    assert "Arc" in session.send('[[tool find {"kind": "lamp"}]]').wait_draft(30)
    session.reply("By hand")
    turn = session.send('[[tool add {"item": "lamp"}]]')
    turn.wait_permission(30)
    with pytest.raises(TimeoutError, match="waits for permission"):
        turn.wait_draft(0.05)
    session.set(level="auto")
    turn.wait_reply(30)
    assert data(study, "permission.decided")[0]["cause"] == "settings changed"
    first, second = session.turns().itertuples()
    assert first.permission_s == 0 < second.permission_s < second.latency_s
    with pytest.raises(oz.OzError, match="ended without a request for permission"):
        turn.wait_permission(30)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def a(:\n", "SyntaxError.*line 1"),
        ("x = 1\nimport not_installed\n", r"not_installed.*\(line 2\)"),
        ("x = 1\n", "defines no function"),
        ("def a(*things): ...\n", "by its own name"),
        ("import io\ndef a(file: io.StringIO): ...\n", "cannot write an argument of a"),
        ("raise SystemExit(2)\n", "SystemExit"),
    ],
)
@pytest.mark.usually("SyntaxError", "SystemExit", "not_installed")
def test_a_mistake_in_the_file_is_told_at_once_and_the_loaded_tools_go_on(shop, folder, source, message):
    session = shop()
    use(session, "add", item="a")
    (folder / "tools.py").write_text(source)
    with pytest.raises(oz.OzError, match=message):
        shop()
    assert use(session, "add", item="b") == "2"


def test_running_the_cell_again_takes_up_an_edit_however_it_was_saved(shop, folder, tmp_path, monkeypatch):
    session = shop()
    (folder / "tools.py").write_bytes('def price():\r\n    return "12 €"\r\n'.encode("utf-16"))
    assert use(shop(), "price") == "12 €"
    monkeypatch.chdir(tmp_path)
    (tmp_path / "beside.py").write_text("def near(): return 'the notebook'")
    session.set(tools="beside.py")
    assert use(session, "near") == "the notebook"
    with pytest.raises(oz.OzError, match=r"Cannot read the tools file .*tool\.py"):
        session.set(tools="tool.py")


def test_a_backend_that_takes_over_in_mid_call_is_told_of_it_and_does_not_repeat_it(shop, folder, model):
    (folder / "tools.py").write_text("""import os, time
def book():
    open("begun", "a").write("x")
    while not os.path.exists("go"):
        time.sleep(0.01)
    return "Booked"
""")
    session = shop()
    turn = session.send("[[tool book {}]]")
    until((folder / "begun").exists)
    session.set(backend={"kind": "openai", "url": model.url})
    with pytest.raises(TimeoutError):
        turn.wait_reply(0.5)
    (folder / "go").touch()
    assert "Booked" in turn.wait_reply(30)
    assert (folder / "begun").read_text() == "x"


@pytest.mark.parametrize(("rule", "message"), [("ad", "Did you mean 'add'"), ("add(*sofa*)", "take a pattern")])
def test_a_rule_that_would_do_nothing_is_refused(shop, rule, message):
    with pytest.raises(oz.OzError, match=message):
        shop(permissions={"deny": [rule]})
