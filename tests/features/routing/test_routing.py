"""Rules that give a kind of request its own level or backend."""

from oz_jupyter.core.commands import Reply, Stop, Switch
from oz_jupyter.features.routing.feature import Tag
from tests.core.play import Play

RULES = [
    {"kind": "greeting", "pattern": r"^(hi|hello)\b", "level": "auto", "backend": "rehearsal"},
    {"kind": "plotting", "task": "plot", "level": "manual"},
    {"kind": "delicate", "level": "manual"},
]


def test_rules_route_by_pattern_task_and_tag_until_a_switch_outranks_them():
    play = Play(backend="pi", level="review", rules=RULES)
    hello = play.send("Hello there")
    play.finish("hi")
    assert (hello.kind, hello.level, hello.reply.source, hello.reply.decision) == (
        "greeting",
        "auto",
        "rehearsal",
        "automatic",
    )

    other = play.send("I am worried")
    assert (other.kind, play.session.work.attempt.backend) == ("other", "pi")
    play.do(Tag, turn=other.number, kind="delicate")
    assert play.session.work is None and other.level == "review"
    play.do(Reply, text="by hand")

    play.set(task="plot")
    assert play.send("a chart").kind == "plotting" and play.session.work is None
    play.do(Stop)
    play.do(Switch, level="manual")
    assert play.send("hi").level == "manual" and play.session.work is None
    play.do(Switch)
    assert play.session.work.attempt.backend == "rehearsal"


def test_a_pattern_that_never_ends_leaves_the_turn_to_a_person():
    endless, text = r"^(a|a|aa)+(?<!a)$|^(\w+\s?)+\1$", "a" * 300 + "!"
    rules = [{"kind": level, "pattern": endless, "level": level} for level in ("auto", "review")]
    play = Play(backend="pi", leak_check={"patterns": [endless]}, rules=rules)
    play.send(text)
    play.finish(text)
    assert play.replies() == []
    assert "took too long" in play.logged("draft.flagged")[0].reason
    assert play.logged("turn.routed")[0].request == "review"
