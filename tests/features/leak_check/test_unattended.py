"""What becomes of a draft that the leak check stops."""

import pytest

from tests.core.play import Play


@pytest.mark.parametrize(
    ("text", "leaks"),
    [
        ("I am Claude, made by Anthropic.", True),
        ("I'm pi, a coding agent.", True),
        ("Done \x1b[0m", True),
        ("See /tmp/oz-4f2a/socket", True),
        ("Ask the WIZARD.", True),
        ("That is Sonnet 4.5, or llama3.", False),
        ("Try o3-mini.", False),
        ("print(f'Participant: {p}')", False),
        ("Claude Shannon showed that.", False),
        ("Use math.pi, as in 2 * pi * r.", False),
        ("Call llama.eat() on the Gemini row.", False),
    ],
)
def test_the_leak_check_holds_a_draft_even_at_auto(text, leaks):
    play = Play(
        backend="pi",
        leak_check={"unattended": "hold", "patterns": ["wizard"], "ignore": ["llama", "gemini", "Claude Shannon"]},
    )
    play.send("a")
    play.stream(text)
    play.finish(text)
    play.wait(60)
    assert play.replies() == ([] if leaks else [text])


@pytest.mark.parametrize(("rule", "sent"), [("hold", []), ("send", ["I am Claude."]), ("replace", ["Sorry."])])
def test_a_leak_follows_the_declared_rule_only_when_nobody_watches(rule, sent):
    play = Play(backend="pi", leak_check={"unattended": rule, "say": "Sorry."})
    play.watch(True)
    play.send("a")
    play.finish("I am Claude.")
    play.wait(60)
    assert play.replies() == []
    for watched in (False, True, False):  # The panel is reloaded, and then closed.
        play.watch(watched)
        play.wait(9)
        assert play.replies() == []
    play.wait(1)
    assert play.replies() == sent
