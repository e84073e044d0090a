"""An agent's plan and cards, at each level."""

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve, Reject, Reply, Send, Stop, Undo, Withdraw
from oz_jupyter.core.errors import LeakError
from oz_jupyter.core.parts import MAX_CARD_TEXT, CardPart
from oz_jupyter.core.prompt import Memory
from oz_jupyter.core.rules.prompts import brief_for, prompt_for
from oz_jupyter.core.views.turn_view import turn_view
from oz_jupyter.features.leak_check.state import PrivatePaths
from tests.core.play import OWNER, PARTICIPANT
from tests.features.activity.working import Working
from tests.features.test_forgetting import texts

HOME = "/data/Oz Home"
AGENT = f"{HOME}/studies/{'a' * 16}/agents/{'b' * 16}/1-297e83ae"


def work(play):
    PrivatePaths.of(play.session).paths = ("/srv/my study", HOME)
    play.send("Fix it")
    play.plan(["Look", "Test"])
    play.call("Read", "the file", file_path=f"{AGENT}/workspace/src/app.py")
    play.plan(["Look", "Test"], done=1)
    play.call("bash", "1 failed\n\nCommand exited with code 1", "error", command="pytest")


def test_at_auto_the_work_is_shown_as_it_happens_and_lasts():
    play = Working()
    work(play)
    shown = [("read", "src/app.py", "ok", ""), ("command", "pytest", "error", "1 failed")]
    assert play.cards("kind", "subject", "status", "output") == shown
    assert play.steps() == [("Look", True), ("Test", False)]
    play.finish("Done")
    play.restart()
    assert play.cards("kind", "subject", "status", "output") == shown and play.replies() == ["Done"]
    assert [card["subject"] for card in play.turns().cards[0]] == ["src/app.py", "pytest"]


def test_only_a_slow_call_is_shown_as_running():
    play = Working()
    play.send("Go")
    call = play.begin("bash", command="make")
    assert play.cards() == []
    play.wait(1)
    assert play.cards() == [("command", "make", "running")]
    play.end(call, "built")
    assert play.cards("status", "output") == [("ok", "built")]


def test_by_default_there_are_only_a_few_words():
    play = Working(activity="summary", features=["steps"])
    work(play)
    play.call("write_file", path="a.py", content="")
    assert [step["text"] for step in play.frames[-1]["steps"]] == ["Reading", "Running code", "Writing code"]
    assert play.messages == [] and brief_for(play.session, "backend").tools[-1].name == "show_progress"
    with pytest.raises(OzError, match='activity = "full"'):
        play.do(Reply, text="Done", extras=[CardPart(kind="read", subject="a.py")])


def test_at_review_the_operator_edits_and_drops_cards_before_any_is_shown():
    play = Working(level="review")
    work(play)
    play.wait(5)
    play.finish("Done")
    assert play.messages == []
    plan, _, command = turn_view(play.session, play.session.turns[1]).attempts[0].extras
    with pytest.raises(LeakError):
        play.do(Approve, turn=1, extras=[command.model_copy(update={"output": "I am Claude."})], checked=True)
    play.do(Approve, turn=1, extras=[plan, command.model_copy(update={"output": "2 failed"})])
    assert play.cards("subject", "output") == [("pytest", "2 failed")] and len(play.steps()) == 2
    assert play.turns().decision.tolist() == ["edited"]


@pytest.mark.parametrize("ending", ["rejected", "stopped", "replaced", "shadow", "undone"])
def test_the_work_of_a_draft_that_is_not_sent_never_appears(ending):
    play = Working(level="shadow" if ending == "shadow" else "review", undo_s=5 * (ending == "undone"))
    work(play)
    play.finish("Done")
    if ending == "undone":
        play.do(Approve, turn=1)
        play.do(Undo, turn=1)
    if ending == "rejected":
        play.do(Reject, turn=1)
        play.finish("Another")
        play.do(Approve, turn=1)
    else:
        play.do(Stop) if ending == "stopped" else play.do(Reply, text="Mine")
    play.wait(10)
    assert not play.session.open_turns
    assert not any(word in str(play.frames) for word in ("pytest", "app.py", "Look"))


@pytest.mark.parametrize(("ending", "status"), [("sent", "ok"), ("stopped", "stopped"), ("replaced", "stopped")])
def test_no_card_says_edited_of_a_change_that_was_taken_back(ending, status):
    play = Working()
    play.send("Fix it")
    play.call("read", path="a.py"), play.call("write", path="a.py", content="")
    assert play.cards("status") == [("ok",), ("ok",)]
    {"sent": lambda: play.finish("Done"), "stopped": lambda: play.do(Stop)}.get(
        ending, lambda: play.do(Reply, text="Mine")
    )()
    assert [card["status"] for card in play.frames[-1]["messages"][-1]["cards"]] == ["ok", status]
    assert [card["status"] for card in play.turns().cards[0]] == ["ok", status]


@pytest.mark.parametrize(
    ("command", "output", "shown"),
    [
        ("env", "AI_AGENT=x", "…"),
        ("cd src && printenv | sort", "A=b", "…"),
        ("bash -lc 'ps aux'", "1 claude", "…"),
        ("cat /proc/$PPID/cmdline", "codex", "…"),
        ("python -c 'import os; print(os.environ)'", "environ({'CLAUDECODE': '1'})", "…"),
        ("env DEBUG=1 pytest", "2 passed", "2 passed"),
        ("set -e; cat .env.example top.txt", "OPENAI_API_KEY=", "OPENAI_API_KEY="),
        ("grep -r 'top' .", "top: 0", "top: 0"),
    ],
)
def test_a_card_has_no_list_of_variables_or_processes(command, output, shown):
    play = Working()
    play.send("Look around")
    play.call("bash", output, command=command)
    assert play.cards("output") == [(shown,)]


def test_a_card_that_leaks_holds_itself_all_after_it_and_the_draft():
    play = Working()
    play.watch(True)
    work(play)
    play.call("bash", "I am Claude, made by Anthropic.", command="cat note")
    play.call("ls")
    play.finish("Done")
    assert [subject for (subject,) in play.cards("subject")] == ["src/app.py", "pytest"]
    assert "says who wrote it" in play.session.turns[1].offered.leak


@pytest.mark.parametrize("leak_check", [True, False])
def test_no_card_has_a_backstage_path(leak_check):
    play = Working(leak_check=leak_check)
    PrivatePaths.of(play.session).paths = ("/srv/my study", HOME)
    play.send("Go")
    printed = [
        f'File "{AGENT}/workspace/tests/test_a.py", line 3',
        f"HOME={AGENT}/run-0/sandbox/home",
        "/srv/my study/answers.csv /home/ada/.venv/lib/x.py /tmp/oz-abc/sock /srv/oz/.venv/bin/python",
        "src/home/page.js -I/Users/ada/include file:///home/ada/a.html",
        "\x1b[31m/usr/bin/python3\x1b[0m",
    ]
    play.call("bash", "\n".join(printed), command=f"cd {AGENT}/workspace && make")
    expected = 'File "tests/test_a.py", line 3\nHOME=…\n… … … …\nsrc/home/page.js … file:…\n/usr/bin/python3'
    assert play.cards("subject", "output") == [("cd . && make", expected)]


def test_long_output_keeps_both_ends():
    play = Working()
    play.send("Go")
    play.call("bash", "\n".join(map(str, range(500_000))), command="seq")
    [(output,)] = play.cards("output")
    assert len(output) <= MAX_CARD_TEXT and output.startswith("0\n1\n") and output.endswith("\n499999")


@pytest.mark.parametrize(
    ("name", "arguments", "cards"),
    [
        ("list_files", {}, [("list", ".")]),
        ("read_file", {"path": "./a.py"}, [("read", "a.py")]),
        ("write_file", {"path": "a.py", "content": "secret"}, [("edit", "a.py")]),
        ("edit_file", {"path": "a.py", "old": "x", "new": "y"}, [("edit", "a.py")]),
        ("move_file", {"path": "a.py", "to": "b.py"}, [("move", "a.py → b.py")]),
        ("delete_file", {"path": "a.py"}, [("delete", "a.py")]),
        ("Grep", {"pattern": "def "}, [("search", "def")]),
        (
            "apply_patch",
            {"command": "*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** Delete File: b.py\n*** End Patch"},
            [("edit", "a.py"), ("delete", "b.py")],
        ),
        ("ToolOfOneHarness", {"a": 1}, [("tool", "")]),
        ("read", {"path": 7}, [("read", "")]),
        ("update_plan", {"plan": "nonsense"}, []),
    ],
)
def test_each_tool_has_its_card(name, arguments, cards):
    play = Working()
    play.send("Go")
    play.call(name, "The harness's own words.", **arguments)
    assert play.cards("kind", "subject", "output") == [(*card, "") for card in cards]


def test_a_paced_reply_plays_its_plan_and_cards_one_at_a_time_after_the_wait():
    play = Working(pacing={"wait_s": 10, "speed": 40})
    work(play)
    play.plan(["Look", "Test"], done=2)
    play.finish("Done")
    play.wait(9.9)
    assert play.messages == []
    seen = []
    for _ in range(5):
        play.wait(1)
        seen.append((sum(done for _, done in play.steps()), len(play.cards())))
    assert seen == [(0, 0), (0, 1), (1, 1), (1, 2), (2, 2)] and play.replies() == [""]
    play.wait(2)
    assert play.replies() == ["Done"]


def test_a_failed_drafts_running_card_does_not_run_for_ever():
    play = Working()
    play.send("Go")
    play.begin("bash", command="make")
    play.wait(1)
    play.fail()
    assert play.cards() == [("command", "make", "stopped")]


def test_a_participant_redirects_and_the_agent_is_told_what_it_had_done():
    play = Working()
    work(play)
    play.begin("bash", command="make deploy")
    play.wait(1)
    play.do(Send, PARTICIPANT, text="No, just explain it", redirect=True)
    assert play.cards()[-1] == ("command", "make deploy", "stopped")
    assert play.turns()[["status", "redirected"]].values.tolist() == [["stopped", True], ["open", False]]
    prompt, _ = prompt_for(play.session, play.session.work, Memory())
    assert prompt.text == "No, just explain it"
    assert '{"command": "pytest", "status": "error", "output": "1 failed"}' in prompt.note
    assert '{"command": "make deploy", "status": "stopped"}' in prompt.note
    play.finish("It is so")
    play.send("Thanks")
    assert prompt_for(play.session, play.session.work, Memory())[0].note is None


def test_a_withdrawal_forgets_the_plan_and_the_cards():
    play = Working()
    work(play)
    assert {"pytest", "Look"} <= texts(play.state)
    play.do(Withdraw, OWNER)
    assert not {"pytest", "Look", "1 failed"} & texts(play.state)


def test_an_edit_that_cannot_reach_the_project_has_no_card():
    play = Working(project="app", edits="off")
    play.send("Fix it")
    play.call("Read", "the file", file_path="app.py")
    play.call("Write", file_path="app.py", content="new")
    assert play.cards() == [("read", "app.py", "ok")]
