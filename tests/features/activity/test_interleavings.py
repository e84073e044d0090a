"""An agent, the operator and the participant act at random. No unapproved card is shown, and none is taken back."""

from contextlib import suppress
from itertools import count
from random import Random

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve, Permit, Reject, Reply, Send, Stop, Switch, Undo
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.settings.levels import LEVELS
from oz_jupyter.features.activity.commands import AskPermission, Refer, ShowCard
from tests.core.play import PARTICIPANT
from tests.features.activity.working import ASKING, Working

PROFILES = [{}, {"pacing": {"wait_s": 3, "speed": 40}}, {"undo_s": 2}, {"activity": "summary"}]


def act(play, dice, word):
    session = play.session
    if not session.open_turns:
        play.send("Go")
    turn, request = next(iter(session.open_turns)), next(iter(session.requests.pending), 0)
    moves = [
        lambda: play.do(Send, PARTICIPANT, text="No", redirect=dice.random() < 0.7),
        lambda: play.do(dice.choice([Approve, Approve, Reject, Undo, Stop]), turn=turn),
        lambda: play.do(Reply, text="Mine", merge=dice.random() < 0.5),
        lambda: play.do(Switch, level=dice.choice([*LEVELS, "auto"])),
        lambda: play.do(dice.choice([ShowCard, AskPermission]), turn=turn, kind="command", subject=f"by hand {word}"),
        lambda: play.do(Refer, request=request),
        lambda: play.do(Permit, request=request, allow=False),
        lambda: play.answer(dice.random() < 0.7, play.asking or "none"),
        lambda: play.wait(dice.choice([1, 1, 5, 70])),
    ]
    if (work := session.work) and work.turn in session.waiting:
        running = [name for name, call in work.attempt.tools.items() if call.status == "running"]
        moves += [lambda: play.call("bash", f"out {word}", command=word), lambda: play.plan([word])] * 2
        moves += [lambda: play.begin("bash", command=word), lambda: play.finish("Done"), play.fail]
        moves += [lambda: play.request(word)] * (level_of(session, work.turn) != "shadow")
        moves += [lambda: play.end(running[0], f"out {word}")] * 2 * bool(running and not request)
    moves += [lambda: play.wait(1)] * 3
    with suppress(OzError):
        dice.choice(moves)()


@pytest.mark.parametrize("seed", range(12))
def test_what_is_shown_had_leave_and_stays(seed):
    dice, words = Random(seed), (f"<{number}>" for number in count())
    play, before = Working(permissions=ASKING, **PROFILES[seed % len(PROFILES)]), {}
    cleared = set()
    for _ in range(300):
        start, level = len(play.events), play.session.settings.level
        act(play, dice, next(words))
        # An agent's output may go out if its draft was at auto, or was sent.
        for turn in play.session.turns.values():
            sent = [each.body.attempt for each in play.events[start:] if each.turn == turn.number and is_sent(each)]
            for attempt in turn.attempts:
                live = "auto" in (level, play.session.settings.level) and attempt.status != "rejected"
                if live or attempt.number in sent:
                    cleared |= {call.output for call in attempt.tools.values()}
        now = {(each.id, at): card for each in play.messages for at, card in enumerate(each.cards)}
        assert {card.output for card in now.values()} - {""} <= cleared
        for place, card in before.items():
            assert now[place].subject == card.subject and (card.status == "running" or now[place] == card)
        assert len([card for card in now.values() if card.request]) <= len(play.session.requests.pending)
        before = now
    shown = play.cards("subject", "output")
    play.restart()
    assert shown and play.cards("subject", "output") == shown


def is_sent(event):
    return event.kind in ("reply.decided", "turn.answered")
