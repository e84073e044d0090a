"""Canned replies, and holding an operator to them."""

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Reply
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.features.canned.events import CannedLoaded
from oz_jupyter.features.canned.settings import Canned
from tests.core.play import Play


def test_a_canned_reply_with_many_slots_is_no_way_round_the_restriction():
    canned = Canned(text="{a} {b} {c} {d} {e} {f}.")
    assert canned.fits("one two three four five six.") and not canned.fits("An essay. " * 100)


def test_canned_replies_are_known_by_their_words_and_can_be_the_only_ones():
    play = Play(canned=["Try {method} first.", "```python\nd = {}\nprint({{name}})\n```"], canned_only=True)
    play.commit([PendingEvent(CannedLoaded(replies=play.session.settings.canned))])
    for text in ("Try sort_values first.", "```python\nd = {}\nprint(d)\n```"):
        turn = play.send("a")
        with pytest.raises(OzError, match="only its canned"):
            play.do(Reply, text="Anything else")
        play.do(Reply, text=text)
        assert turn.reply.decision == "canned"
