"""Claiming a turn."""

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Reply
from oz_jupyter.core.seats import Seat
from oz_jupyter.features.team.feature import Assign, Remark
from tests.core.play import Play

ONE, TWO = Seat(role="operator", name="one"), Seat(role="operator", name="two")


def test_a_claimed_turn_is_its_holders_until_it_is_handed_over():
    play = Play()
    turn = play.send("a")
    play.do(Assign, ONE, turn=turn.number, to="one")
    with pytest.raises(OzError, match="one has turn 1"):
        play.do(Reply, TWO, text="mine")
    play.do(Assign, ONE, turn=turn.number, to="two")
    play.do(Remark, ONE, text="over to you")
    play.do(Reply, TWO, text="mine")
    assert (turn.reply.operator, play.replies()) == ("two", ["mine"])
