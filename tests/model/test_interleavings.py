from collections import Counter
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from oz_jupyter import OzError
from oz_jupyter.log.format import from_row, to_row
from oz_jupyter.model import commands as c
from oz_jupyter.model import drafting
from oz_jupyter.model.curtain import curtain
from oz_jupyter.model.fold import fold
from oz_jupyter.model.parts import text_of
from oz_jupyter.model.state import State
from tests.model.play import Play


def oldest(play):
    return next(iter(play.session.open_turns), 1)


def draft(play):
    work = play.session.work
    return f"<draft {work.turn.number}.{work.attempt.number}>"


MOVES = {
    "send": lambda s: s.send("said"),
    "send again": lambda s: s.send("said"),
    "stream": lambda s: s.session.work and s.stream(draft(s)),
    "finish": lambda s: s.session.work and s.finish(draft(s) + " said"),
    "fail": lambda s: s.session.work and s.fail("said"),
    "approve": lambda s: s.do(c.Approve, turn=oldest(s)),
    "edit": lambda s: s.do(c.Approve, turn=oldest(s), text="edit said"),
    "reject": lambda s: s.do(c.Reject, turn=oldest(s), note="said"),
    "reply": lambda s: s.do(c.Reply, text="said"),
    "merge": lambda s: s.do(c.Reply, text="said", merge=True),
    "stop": lambda s: s.do(c.Stop, turn=oldest(s)),
    "reset": lambda s: s.do(c.Reset),
    "restart": lambda s: s.commit(drafting.recover(s.session)),
    **{level: lambda s, level=level: s.set(level=level) for level in ("manual", "review", "auto")},
    **{kind: lambda s, kind=kind: s.set(backend=kind) for kind in ("human", "pi", "claude")},
}
moves = st.lists(st.sampled_from(list(MOVES)), min_size=10, max_size=50)
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@quick
@given(moves)
def test_no_interleaving_doubles_a_reply_retracts_text_or_shows_an_unapproved_draft(names):
    play = Play(backend="pi", level="review")
    panel, position = {}, 0
    for name in names:
        before, drafts = dict(panel), "".join(play.replies()).count("<draft")
        with suppress(OzError):
            MOVES[name](play)
        chat = curtain(play.session, position)
        panel = ({} if chat.fresh else panel) | {each.id: text_of(each.parts) for each in chat.messages}
        position = chat.position

        assert panel == {each.id: text_of(each.parts) for each in curtain(play.session, 0).messages}
        assert name == "reset" or all(panel[key].startswith(text) for key, text in before.items())
        if name != "approve" and play.session.level_of(None) != "auto":
            assert "".join(play.replies()).count("<draft") <= drafts
        waiting = list(play.session.open_turns.values())
        if waiting and not play.session.work and play.session.level_of(None) != "manual":
            assert waiting[0].attempt("ready") or waiting[0].attempt("failed"), "a turn is with nobody"
    answers = Counter(event.turn for event in play.events if event.kind == "turn.answered")
    assert set(answers.values()) <= {1}


@quick
@given(moves)
def test_any_log_folds_the_same_from_disk_and_without_its_content_holds_no_words(names):
    play = Play(backend="pi", persona="said")
    for name in names:
        with suppress(OzError):
            MOVES[name](play)
    play.do(c.Withdraw)
    rows = [to_row(event) for event in play.events]
    assert [from_row(row) for row in rows] == play.events

    erased = State()
    for row in rows:
        assert "said" not in str(row[:-1]) and "<draft" not in str(row[:-1])
        fold(erased, from_row((*row[:-1], None)))
    assert erased.sessions["P"].turns == play.session.turns
    assert "said" not in repr(play.session)
