import math

import pandas as pd
import pytest

import oz_jupyter as oz
from oz_jupyter.analysis.frames.authorship import authorship
from oz_jupyter.analysis.stats.detectability import detectability
from oz_jupyter.core.commands import Approve, Reply
from oz_jupyter.core.events.turns import TurnAnswered
from oz_jupyter.core.parts import Cell, parts_of
from oz_jupyter.features.notebook.events import CellEdited, Snapshot
from tests.core.play import Play

WAITS = ["queue_s", "generation_s", "permission_s", "review_s", "added_s"]
STAMP = {"client_time": "2030-01-01T00:00:00Z", "view": "a"}


def test_a_wait_is_split_into_parts_that_add_up():
    play = Play(backend="rehearsal", level="review", undo_s=2)
    play.send("first")
    play.wait(1)
    play.send("second")
    for turn, (drafting, reading) in enumerate([(2, 5), (4, 7)], 1):
        play.wait(drafting)
        play.finish("a draft")
        play.wait(reading)
        play.do(Approve, turn=turn)
        play.wait(2)
    turns = play.turns()
    assert turns[WAITS].values.tolist()[0] == [0, 3, 0, 5, 2]
    assert turns.queue_s[1] > 0 and turns.review_s[1] == 7
    assert turns[WAITS].sum(axis=1).tolist() == turns.latency_s.tolist() == [10, 22]


@pytest.mark.parametrize("level", ["manual", "shadow"])
def test_a_wait_for_a_person_is_not_put_down_to_a_backend(level):
    play = Play(backend="rehearsal", level=level)
    play.send("hi")
    play.wait(6)
    play.do(Reply, text="By hand")
    assert play.turns()[WAITS].values.tolist() == [[0, 0, 0, 6, 0]]


def edit(start, end, text, by="typing"):
    return CellEdited(**STAMP, cell="a", start=start, end=end, text=text, by=by)


@pytest.mark.parametrize(
    ("edits", "figures"),
    [
        ([edit(5, 5, "\ny = 2")], (6, 0, 0)),
        ([edit(5, 5, "\ny = 2", "completion")], (6, 3, 3)),
        ([edit(5, 5, "\ny = 2", "assistant"), edit(10, 11, "345")], (8, 3, 2)),
        ([edit(0, 5, "x = 1\ny = 2", "assistant")], (6, 3, 3)),
        ([edit(5, 5, "\ny = 2", "assistant"), edit(5, 11, "", "undo")], (3, 3, 0)),
        ([edit(5, 5, "\ny = 2", "completion"), edit(5, 11, ""), edit(5, 5, "\ny = 2")], (6, 3, 3)),
        ([edit(5, 5, "\ntotal = sum(prices)")], (20, 17, 17)),
    ],
    ids=[
        "typed",
        "completed",
        "then changed",
        "a rewrite keeps authors",
        "undone",
        "deleted and restored",
        "pasted from a reply",
    ],
)
def test_each_character_is_traced_to_who_wrote_it(edits, figures):
    snapshot = Snapshot(**STAMP, cells=(Cell(id="a", source="x = 1"), Cell(id="b", type="markdown", source="Hi")))
    reply = TurnAnswered(parts=parts_of("Try:\n```\ntotal = sum(prices)\n```"), decision="written", source="human")
    assert authorship([snapshot, reply, *edits]) == figures
    assert authorship(edits) is None
    # A reply that only quotes what they had written makes none of it the assistant's.
    assert authorship([snapshot, edit(5, 5, "\ntotal = sum(prices)"), reply]).kept == 0


def test_rates_and_readiness_come_from_what_the_operator_did(study):
    session = study.session("P01", backend="rehearsal", level="review", rules=[{"kind": "thanks", "pattern": "thanks"}])
    for text, sent in [("thanks", None)] * 3 + [("other", "kitten!!"), ("other", None)]:
        turn = session.send(f"{text} [[say kitten]]")
        turn.wait_draft(30)
        turn.approve(sent)
    session.set(level="shadow")
    session.send("thanks [[say You are welcome]]").wait_draft(30)
    session.reply("You are welcome!")
    measures = study.measures(None).set_index("measure")
    assert measures.loc[["approved", "edited"], ["numerator", "n"]].values.tolist() == [[4, 5], [1, 5]]
    assert measures.value["edit distance in characters, median"] == 2 and measures.denominator.notna().all()
    ready = study.readiness(0.4).set_index("kind")
    assert ready.loc["thanks", ["reviewed", "unedited", "ready", "shadowed", "close"]].tolist() == [3, 3, True, 1, 1]
    assert ready.bound["thanks"] == pytest.approx(3 / (3 + 1.96**2), abs=1e-3) and not ready.ready["other"]


@pytest.mark.parametrize(("slower", "verdict"), [(30, "reveals"), (0, "hidden")])
def test_timing_that_differs_is_said_to_reveal_the_wizard(slower, verdict):
    rows = [
        (f"P{at % 8}", "answered", decision, "same", at % 25 + extra)
        for decision, extra in (("written", slower), ("automatic", 0))
        for at in range(100)
    ]
    found = detectability(pd.DataFrame(rows, columns=["participant", "status", "decision", "reply", "latency_s"]))
    assert found[["cue", "auc", "verdict"]].values.tolist() == [
        ["latency_s", 1 if slower else 0.5, verdict],
        ["length", 0.5, "hidden"],
    ]


def test_agreement_counts_each_coders_latest_label(study):
    session = study.session("P01")
    for turn, pair in enumerate(["aa", "aa", "ab", "bb", "b-"], 1):
        session.send("hi")
        for coder, label in zip("XY", pair, strict=True):
            session.label(turn, "a slip", coder=coder)
            session.label(turn, None if label == "-" else label, coder=coder)
    kappa, alpha = study.agreement().itertuples()
    # Chance agreement is (3 * 2 + 1 * 2) / 16; and alpha is 1 - (8 - 1) * 1 / (5 * 3).
    assert (kappa.turns, kappa.agreed, kappa.value, alpha.value) == (4, 0.75, 0.5, pytest.approx(8 / 15))
    assert math.isnan(oz.analysis.cohen_kappa(["a"], ["a"]))
