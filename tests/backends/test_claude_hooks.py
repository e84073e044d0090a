"""Claude Code's hooks race, in orders that a real run shows too rarely to test there."""

import json
import urllib.error
import urllib.request
from itertools import permutations

import pytest

from oz_jupyter.backends.harness.claude import hooks as claude_hooks
from oz_jupyter.backends.harness.claude.hooks import Hook
from oz_jupyter.backends.harness.claude.turn import DisplayedText
from oz_jupyter.backends.harness.draft_builder import DraftBuilder
from oz_jupyter.core.prompt import Prompt


def piece(message, index, delta, final=False):
    return Hook(hook_event_name="MessageDisplay", message_id=message, index=index, delta=delta, final=final)


def assemble(*pieces):
    builder = DraftBuilder(Prompt("Go on"), lambda _: None)
    text = DisplayedText(builder)
    for each in pieces:
        text.add(each)
    return builder, text


def test_pieces_in_any_order_give_the_same_text():
    for order in permutations([piece("a", 0, " one\n"), piece("a", 1, "two\n"), piece("a", 2, " ", final=True)]):
        assert not assemble(*order[:2])[1].has_reached("one\ntwo")
        builder, text = assemble(*order)
        assert text.has_reached("one\ntwo")
        assert builder.text == " one\ntwo\n "


def test_the_same_words_before_a_tool_are_not_taken_for_the_last_message():
    builder, text = assemble(piece("a", 0, "OK", final=True))
    text.tools_ended()
    assert not text.has_reached("OK")
    text.add(piece("b", 0, "OK", final=True))
    assert text.has_reached("OK")
    assert builder.text == "OK\n\nOK"


@pytest.mark.parametrize(
    ("pieces", "draft"),
    [
        ([], "one\ntwo"),
        ([piece("a", 0, "as displayed", final=True)], "as displayed"),
        ([piece("a", 0, " one\n")], " one\ntwo"),
        ([piece("a", 0, "broken off\n"), piece("b", 0, "one\ntwo", final=True)], "broken off\n\n\none\ntwo"),
    ],
)
def test_a_piece_that_never_comes_is_made_up_from_the_stop_hook(pieces, draft):
    builder, text = assemble(*pieces)
    text.finish("one\ntwo")
    assert builder.text == draft


def test_the_hook_port_hears_only_those_who_know_its_secret(background):
    heard = []

    async def handle(hook):
        heard.append(hook.delta)
        return {}

    async def listen():
        return claude_hooks.listen(handle, "secret")

    listener = background.run(listen())
    url = f"{listener.url}/secret"
    post = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    body = json.dumps({"hook_event_name": "MessageDisplay", "delta": "half \ud83d"}).encode()
    with pytest.raises(urllib.error.HTTPError, match="404"):
        post(url[:-1], body)
    post(url, body).close()
    background.run(listener.close())
    assert heard == ["half \ufffd"]
