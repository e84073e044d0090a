import re
from random import Random

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Note, Reply, Reset, Send, Switch, Withdraw
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.features.procedure.commands import Direct, HandIn, Proceed, Quit, Tell
from oz_jupyter.features.procedure.state import TurnPlacement
from oz_jupyter.features.procedure.steps import attendance
from oz_jupyter.features.telemetry.commands import Track
from oz_jupyter.features.telemetry.events import Copied
from tests.core.play import OWNER, PARTICIPANT, Play

BLOCKS = {
    "conditions": {"hand": {"level": "manual"}, "machine": {"level": "auto", "persona": "B"}},
    "tasks": {"one": {"prompt": "First.", "code": "x = 1", "minutes": 10}, "two": {"prompt": "Second."}},
    "assistant": {"backend": "pi"},
    "design": {"within": ["hand", "machine"]},
}
WHOLE = BLOCKS | {
    "tasks": BLOCKS["tasks"] | {"warm": {"prompt": "Warm up."}},
    "forms": {"away": {"url": "https://survey.example/s?id={participant}&n={block}"}},
    "design": BLOCKS["design"]
    | {
        "consent": "May we?",
        "before": ["away"],
        "waiting_room": 5,
        "practice": "warm",
        "after_block": ["tlx"],
        "probe": True,
        "debrief": "REVEAL",
        "reconsent": True,
        "code": "C0DE",
        "redirect": "https://recruit.example/done?cc={code}",
        "abandon_minutes": 30,
    },
}


def go_to(play, step):
    while play.session.phase.step.label != step:
        play.do(Proceed, page=None)
    return play


def copy(play):
    play.do(Track, PARTICIPANT, items=[Copied(client_time=play.now, view="a", place="chat", text="words")])


def test_a_prototype_with_no_design_has_no_page():
    for design in ({}, {"conditions": {"a": {}, "b": {}}, "design": {"between": ["a", "b"]}}):
        play = Play(design)
        play.send("hi")
        assert curtain(play.session, 0, play.now).surround is None


def test_a_participant_goes_through_every_step_in_order():
    play, seen = Play(WHOLE), []
    play.watch(True)
    while play.page.kind != "end":
        seen.append((play.page.kind, play.page.url or play.page.title))
        play.wait(0) if play.page.kind == "wait" else play.proceed()
    assert seen == [
        ("agreement", "Before you begin"),
        ("link", "https://survey.example/s?id=P&n="),
        ("wait", "Please wait a moment"),
        ("task", "Practice"),
        *(each for n in (1, 2) for each in (("task", f"Task {n} of 2"), ("form", "How the task felt"))),
        *[("form", "Your impressions")] * 2,
        ("text", "About this study"),
        ("agreement", "Your data"),
    ]
    assert (play.page.code, play.page.url) == ("C0DE", "https://recruit.example/done?cc=C0DE")
    assert play.session.status == "completed"


def test_before_consent_nothing_of_the_participant_is_logged_but_one_arrival():
    play = Play(WHOLE)
    before = len(play.events)
    for present in (True, False, True):
        play.commit(attendance(play.session, present=present))
    copy(play)
    play.do(Note, PARTICIPANT, kind="x", data={"a": 1})
    for kind in (Send, Tell):
        with pytest.raises(OzError):
            play.do(kind, PARTICIPANT, text="words")
    assert [event.kind for event in play.events[before:]] == ["participant.arrived"]
    assert curtain(play.session, 0, play.now).profile.record == ()
    play.proceed("decline")
    assert (play.session.status, play.page.kind, play.page.code, play.session.phase.row) == (
        "abandoned",
        "end",
        None,
        None,
    )


def test_the_waiting_room_opens_only_for_an_operator_and_apologises_for_none():
    play = go_to(Play(WHOLE), "waiting room")
    with pytest.raises(OzError):
        play.proceed()
    play.wait(301)
    assert "sorry" in play.page.text
    play.watch(True)
    play.wait(0)
    assert play.page.title == "Practice"


def test_a_task_is_out_of_sight_until_it_starts_and_its_clock_outlasts_a_restart_and_a_pause():
    play = Play(BLOCKS)
    play.wait(3600)
    copy(play)
    assert not re.search("First|x = 1|ipynb", curtain(play.session, 0, play.now).model_dump_json())
    assert not play.logged("clipboard.copied")
    play.proceed("start")
    play.wait(100)
    play.do(Direct, action="pause")
    play.wait(5000)
    with pytest.raises(OzError, match="paused"):
        play.send("hi")
    play.restart()
    play.do(Direct, action="resume")
    play.do(Direct, action="extend", minutes=1, reason="a fire alarm")
    assert (play.page.text, play.page.task.remaining_s) == ("First.", 560)
    turn, late = play.send("hi"), play.page.id
    play.wait(560)
    block = play.session.phase.blocks[0]
    assert (block.outcome, block.time_s, block.paused_s, block.deviations) == ("timed out", 660, 5000, 2)
    assert (turn.status, play.page.notice) == ("unanswered", "The time for that task is up.")
    play.proceed(page=late, cells=("mine",))
    assert (block.code.cells, play.page.title) == (("mine",), "Task 2 of 2")


def test_a_condition_outranks_the_cell_and_the_rules_and_a_live_change_ends_with_its_block():
    play = Play(BLOCKS, level="review", persona="A", rules=[{"kind": "hi", "pattern": "hi", "level": "veto"}])
    assert (play.send("hi").level, play.session.settings.persona) == ("manual", "A")
    play.declare(level="shadow", persona="A2")
    assert (play.session.settings.level, play.session.settings.persona) == ("manual", "A2")
    position = play.session.cursor.position
    play.set(deadline_s=5)
    assert not play.logged("step.deviated")
    play.do(Switch, level="review")
    assert [(each.action, each.keys) for each in play.logged("step.deviated")] == [("override", ("level",))]
    assert play.session.cursor.position == position
    play.proceed()
    settings, turn = play.session.settings, play.send("hi")
    assert (turn.level, TurnPlacement.of(turn).block, TurnPlacement.of(turn).condition, turn.task) == (
        "auto",
        2,
        "machine",
        "two",
    )
    assert (settings.persona, settings.deadline_s, turn.chat) == ("B", 180, 2)
    play.do(Reply, text="by hand")
    assert play.logged("step.deviated")[-1].action == "takeover"


def test_a_change_between_blocks_holds_for_the_next_one_unless_the_condition_sets_it():
    play = go_to(Play(WHOLE), "tlx after block 1")
    play.set(deadline_s=5, persona="mine")
    play.proceed()
    assert (play.session.settings.deadline_s, play.session.settings.persona) == (5, "B")


def test_going_back_gives_a_fresh_go_at_a_block_and_a_stale_click_does_nothing():
    play = go_to(Play(WHOLE), "tlx after block 1")
    old = play.page.id
    play.do(Direct, action="back")
    play.proceed(page=old)
    with pytest.raises(OzError, match="moved on"):
        play.do(Direct, action="skip", page=old)
    assert (play.page.title, play.page.task.started) == ("Task 1 of 2", False)
    assert [block.number for block in play.session.phase.blocks] == [0, 1, 1]


@pytest.mark.parametrize("how", ["quit", "erase", "stop", "vanish", "withdraw"])
def test_whoever_leaves_early_reaches_the_debrief_and_gets_no_code(how):
    play = go_to(Play(WHOLE), "block 2")
    play.commit(attendance(play.session, present=True))
    if how == "vanish":
        play.absent_since = play.now
        play.wait(1801)
    elif how in ("quit", "erase"):
        play.do(Quit, PARTICIPANT, erase=how == "erase")
    else:
        play.do(Direct, action="stop") if how == "stop" else play.do(Withdraw)
    gone = how in ("erase", "withdraw")
    assert (play.page.text, play.session.status) == ("REVEAL", "withdrawn" if gone else "abandoned")
    play.proceed()
    assert play.page.kind == ("end" if gone else "agreement")
    assert go_to(play, "end").page.code is None


def test_refusing_consent_after_the_reveal_erases_and_still_pays():
    play = go_to(Play(WHOLE), "consent again")
    play.proceed("decline")
    assert (play.session.status, play.page.code, play.session.phase.answers) == ("withdrawn", "C0DE", {})


@pytest.mark.parametrize("seed", range(30))
def test_any_order_of_commands_keeps_the_curtain_shut_and_replays_to_the_same_page(seed):
    dice, play = Random(seed), Play(WHOLE)
    moves = [
        *[lambda: play.proceed(dice.choice(["next", "next", "start"]))] * 12,
        *[lambda: play.do(Direct, action=dice.choice(["pause", "resume", "resume", "skip", "repeat", "back"]))] * 6,
        *[lambda: play.do(Send, PARTICIPANT, text="words")] * 3,
        lambda: play.do(Tell, dice.choice([OWNER, PARTICIPANT]), text="words"),
        lambda: play.do(HandIn, PARTICIPANT, page=dice.randrange(12), cells=("words",)),
        lambda: play.session.work and play.finish("words"),
        lambda: play.do(Reply, text="words"),
        lambda: play.do(Reset),
        lambda: play.watch(dice.random() < 0.7),
        lambda: play.wait(dice.choice([1, 700])),
        lambda: dice.random() < 0.2 and play.do(Quit, PARTICIPANT, erase=dice.random() < 0.5),
        play.restart,
    ]
    for _ in range(80):
        try:
            dice.choice(moves)()
        except OzError:
            continue
        course, frame = play.session.phase, curtain(play.session, 0, play.now).model_dump_json()
        assert course.heading is None and (course.block or not (play.session.open_turns or play.session.pool.works))
        assert not re.search('hand"|machine|condition|level"|operator|backend|debrief', frame)
        assert ("REVEAL" in frame) <= (play.session.status != "open")
        assert play.session.status != "withdrawn" or '"words"' not in frame
    page = play.page
    play.restart()
    assert play.page == page
