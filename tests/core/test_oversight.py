"""Shadow, veto, a pause, and a gist that a backend writes out."""

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve, Expand, Halt, Pause, Reply, Undo
from oz_jupyter.core.views.turn_view import turn_view
from tests.core.play import Play


def test_at_shadow_the_draft_is_finished_for_comparison_and_nobody_sees_it():
    play = Play(backend="pi", level="shadow")
    turn = play.send("a")
    play.do(Reply, text="by hand")
    play.finish("for comparison")
    assert (play.replies(), turn.reply.decision, turn.draft[0].text) == (["by hand"], "written", "for comparison")
    assert "for comparison" not in turn_view(play.session, turn).model_dump_json()
    later = play.send("b")
    play.finish("unseen")
    with pytest.raises(OzError, match="only for later comparison"):
        play.do(Approve, turn=later.number)


def test_a_veto_runs_out_unless_the_operator_steps_in_and_a_restart_gives_the_whole_time_again():
    play = Play(backend="pi", level="veto", veto_s=5)
    first = play.send("a")
    play.finish("one")
    play.wait(4)
    play.restart()
    play.wait(4)
    assert play.replies() == []
    play.wait(1)
    assert (play.replies(), play.session.turns[first.number].reply.decision) == (["one"], "unopposed")

    second = play.send("b")
    play.finish("two")
    play.do(Halt, turn=second.number)
    play.wait(60)
    assert play.replies() == ["one"]
    play.do(Approve, turn=second.number)
    assert second.reply.decision == "approved"


def test_a_pause_holds_drafts_for_review():
    play = Play(backend="pi", level="auto")
    play.do(Pause, on=True)
    play.send("a")
    play.finish("one")
    assert play.replies() == []
    play.do(Pause, on=False)
    assert play.replies() == ["one"]


def test_a_few_words_are_written_out_for_review_even_at_manual():
    play = Play(backend="pi", level="manual")
    turn = play.send("a")
    play.do(Expand, turn=turn.number, text="use merge")
    play.finish("You can use merge.")
    assert play.replies() == []
    play.do(Approve, turn=turn.number)
    assert play.replies() == ["You can use merge."]


def test_a_reply_can_be_undone_until_it_begins():
    play = Play(undo_s=3)
    play.send("a")
    play.do(Reply, text="wrong window")
    play.wait(2)
    play.do(Undo, turn=1)
    play.do(Reply, text="right")
    play.wait(3)
    assert play.replies() == ["right"]
    with pytest.raises(OzError, match="too late"):
        play.do(Undo, turn=1)
