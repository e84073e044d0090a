"""The operator does all that an agent does, and the participant cannot tell."""

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Reply, Undo
from oz_jupyter.core.errors import LeakError
from oz_jupyter.core.parts import CardPart, PlanPart
from oz_jupyter.features.activity.commands import AskPermission, ShowCard, ShowPlan, TickStep
from tests.features.activity.working import ASKING, Working

STEPS = ["Look", "Test"]
PLAN = PlanPart(steps=[{"text": text} for text in STEPS])
PROFILES = {
    "unpaced": {},
    "paced": {"pacing": {"wait_s": 5, "speed": 20}},
    "delayed": {"pacing": {"wait_s": 5}},
    "with steps": {"features": ["steps"]},
    "with patterns": {"leak_check": {"patterns": ["secret"]}},
}


def by_agent(play, allow):
    play.plan(STEPS)
    play.call("read", "text", path="a.py")
    play.plan(STEPS, done=1)
    slow = play.begin("bash", command="make")
    play.wait(1)
    play.end(slow, "built\n")
    call = play.request("pytest")
    play.wait(10)
    play.answer(allow)
    play.end(call, "3 passed\n", "ok" if allow else "denied")
    play.plan(STEPS, done=2)
    play.finish("All is well now.")


def by_hand(play, allow):
    play.do(ShowPlan, turn=1, plan=PLAN)
    play.do(ShowCard, turn=1, kind="read", subject="a.py")
    play.do(TickStep, turn=1)
    play.do(ShowCard, turn=1, kind="command", subject="make", status="running")
    play.do(ShowCard, turn=1, kind="command", subject="make", output="built")
    play.do(AskPermission, turn=1, kind="command", subject="pytest")
    play.wait(20)
    play.answer(allow)
    if allow:
        play.do(ShowCard, turn=1, kind="command", subject="pytest", output="3 passed")
    play.do(TickStep, turn=1)
    play.do(Reply, text="All is well now.")


@pytest.mark.parametrize("allow", [True, False])
@pytest.mark.parametrize("level", ["manual", "shadow"])
@pytest.mark.parametrize("profile", PROFILES)
def test_the_participants_frames_are_the_same_from_a_wizard_and_an_agent(profile, level, allow):
    agent, wizard = (Working(level=each, permissions=ASKING, **PROFILES[profile]) for each in ("auto", level))
    for play, script in ((agent, by_agent), (wizard, by_hand)):
        play.send("Fix it")
        if play is wizard and level == "shadow":
            play.call("bash", "unseen", command="ls")
        script(play, allow)
        play.wait(60)
    assert wizard.frames == agent.frames
    assert len(agent.cards()) == 3 and agent.replies() == ["All is well now."]


def test_a_reply_can_carry_plain_records_and_one_ends_a_running_card():
    play = Working(level="manual")
    play.send("Go")
    play.do(ShowCard, turn=1, kind="command", subject="make", status="running")
    cards = [CardPart(kind="command", subject="make", output="built"), CardPart(kind="edit", subject="a.py")]
    play.do(Reply, text="Done", extras=[PLAN, *cards])
    assert play.cards("subject", "output") == [("make", "built"), ("a.py", "")] and len(play.steps()) == 2
    assert play.turns().decision.tolist() == ["written"]
    play.do(Reply, text="One more thing", extras=cards[1:])
    assert len(play.cards()) == 3


def test_held_cards_go_with_a_merged_reply_and_come_back_from_an_undo():
    play = Working(level="manual", pacing={"wait_s": 5})
    play.send("One")
    play.do(ShowCard, turn=1, kind="read", subject="a.py")
    turn = play.send("Two")
    play.do(ShowCard, turn=2, kind="read", subject="b.py")
    play.do(Reply, text="Both", merge=True)
    returned = turn.reply.outgoing.decided.parts[1:]
    play.do(Undo, turn=2)
    play.do(ShowCard, turn=2, kind="read", subject="c.py")
    play.do(Reply, text="Both", merge=True, extras=returned)
    play.wait(10)
    assert sorted(play.cards("subject")) == [("a.py",), ("b.py",), ("c.py",)]


@pytest.mark.parametrize(
    ("command", "fields", "settings", "error"),
    [
        (ShowPlan, {"plan": PLAN}, {"activity": "summary"}, 'activity = "full"'),
        (ShowCard, {"kind": "read", "subject": "a"}, {"activity": "summary"}, 'activity = "full"'),
        (ShowCard, {"kind": "read", "subject": "a", "output": "text"}, {}, "Only a command"),
        (TickStep, {}, {}, "no plan"),
        (AskPermission, {"kind": "command", "subject": "ls"}, {}, "does not ask the participant"),
        (
            AskPermission,
            {"kind": "command", "subject": "rm a"},
            {"permissions": ASKING | {"deny": "shell(rm *)"}},
            "deny",
        ),
    ],
)
def test_the_operator_is_held_to_the_sessions_settings(command, fields, settings, error):
    play = Working(level="manual", **settings)
    play.send("Go")
    with pytest.raises(OzError, match=error):
        play.do(command, turn=1, **fields)


def test_the_operator_is_warned_of_a_leak_and_cannot_run_ahead_of_the_participant():
    play = Working(level="manual", permissions=ASKING)
    play.send("Go")
    with pytest.raises(LeakError):
        play.do(ShowCard, turn=1, kind="command", subject="whoami", output="I am ChatGPT.", checked=True)
    play.do(AskPermission, turn=1, kind="command", subject="ls")
    for _ in ("before it is shown", "and after"):
        with pytest.raises(OzError, match="not allowed that yet"):
            play.do(ShowCard, turn=1, kind="command", subject="ls", output="a.py")
        play.wait(1)
