"""The core holds a conversation by itself."""

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve, Reply, Withdraw
from oz_jupyter.core.feature_list import FeatureList
from oz_jupyter.core.views.backstage import session_view, toolkit
from oz_jupyter.core.views.turn_view import turn_view
from tests.core.play import OWNER, Play

ENDINGS = {
    "manual": (lambda play: play.do(Reply, text="by hand"), "by hand", "written"),
    "shadow": (lambda play: play.do(Reply, text="by hand"), "by hand", "written"),
    "review": (lambda play: play.do(Approve, turn=1), "drafted", "approved"),
    "veto": (lambda play: play.wait(8), "drafted", "unopposed"),
    "auto": (lambda play: None, "drafted", "automatic"),
}


@pytest.mark.parametrize("level", ENDINGS)
def test_a_turn_runs_at_every_level_with_the_feature_list_empty(level):
    play, (end, reply, decision) = Play(None, FeatureList(), backend="pi", level=level), ENDINGS[level]
    turn = play.send("Hello")
    assert (play.session.work is None) == (level == "manual")
    if play.session.work:
        play.finish("drafted")
    assert play.replies() == (["drafted"] if level == "auto" else [])
    end(play)
    assert (play.replies(), turn_view(play.session, turn).decision) == ([reply], decision)
    assert session_view(play.state, play.session, OWNER).need is None
    assert toolkit(play.state, play.session, OWNER).profile.record == ()
    play.do(Withdraw)
    assert "Hello" not in repr(play.session)


def test_a_features_setting_is_unknown_without_that_feature():
    with pytest.raises(OzError, match="Unknown setting 'pacing'"):
        Play(None, FeatureList(), pacing={"wait_s": 1})
