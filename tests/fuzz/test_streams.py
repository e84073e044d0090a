"""What a model API's server may stream, read through the vendors' own clients."""

import asyncio
import json
from itertools import pairwise

import httpx2
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from oz_jupyter.backends.contract import BackendError, Usage
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.tools import ToolResult
from tests.backends.driver import Driver
from tests.fuzz.inputs import changed, fuzz, mutations, texts, wrong_json

DONE = "data: [DONE]\n\n"
words = texts("\n", "\n\n", "data: ", "[DONE]", "é", "😀", "\u2028", '"', most=4)


def openai_events(pieces, arguments=()):
    deltas = [{"content": piece} for piece in pieces]
    if arguments:
        deltas.append({"tool_calls": [{"index": 0, "id": "a", "function": {"name": "note"}}]})
        deltas += [{"tool_calls": [{"index": 0, "function": {"arguments": piece}}]} for piece in arguments]
    usage = {"prompt_tokens": 3, "completion_tokens": 2}
    last = {"model": "m", "choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage}
    return [*({"choices": [{"delta": delta}]} for delta in deltas), last]


def anthropic_events(pieces, arguments=()):
    blocks = [({"type": "text", "text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces])]
    if arguments:
        use = {"type": "tool_use", "id": "a", "name": "note", "input": {}}
        blocks.append((use, [{"type": "input_json_delta", "partial_json": piece} for piece in arguments]))
    usage = {"input_tokens": 2, "cache_read_input_tokens": 1, "output_tokens": 1}
    events = [{"type": "message_start", "message": {"role": "assistant", "model": "m", "content": [], "usage": usage}}]
    for index, (block, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    return [*events, {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 2}}]


EVENTS = {"openai": openai_events, "anthropic": anthropic_events}
VALID = {kind: events(["Hi"], ['{"item":', "1}"]) for kind, events in EVENTS.items()}
kinds = st.sampled_from(list(EVENTS))


def streamed(kind, events):
    def name(event):
        return f"event: {event.get('type') if isinstance(event, dict) else 'message_delta'}\n" * (kind == "anthropic")

    text = "".join(f"{name(each)}data: {json.dumps(each, ensure_ascii=False)}\n\n" for each in events)
    return text.encode(errors="backslashreplace")


def cut(whole, places):
    return [whole[start:end] for start, end in pairwise([0, *sorted(at % (len(whole) + 1) for at in places), None])]


class Pieces(httpx2.AsyncByteStream):
    def __init__(self, pieces):
        self._pieces = pieces

    async def __aiter__(self):
        for piece in self._pieces:
            yield piece


class Noting(Driver):
    async def _call_tool(self, name, arguments):
        self.called.append((name, arguments))
        return ToolResult("ok", "Noted")


@pytest.fixture(scope="module")
def draft(tmp_path_factory):
    """Has an agent read these pieces, which no socket would keep apart, and after a tool's result the word "Done"."""
    folder, answers = tmp_path_factory.mktemp("streams"), []

    async def answer(transport, request):
        return httpx2.Response(200, stream=Pieces(answers.pop(0)))

    with asyncio.Runner() as runner, pytest.MonkeyPatch.context() as patch:
        patch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", answer)
        drivers = {
            kind: Noting(None, folder, folder, kind, kind=kind, url="http://127.0.0.1:9/v1", model="m")
            for kind in EVENTS
        }

        def draft(kind, pieces):
            answers[:] = [pieces, [streamed(kind, EVENTS[kind](["Done"]))]]
            driver = drivers[kind]
            driver.progress, driver.called = [], []
            text = runner.run(driver.agent.draft(Prompt("Hi"), driver.progress.append))
            assert text == driver.streamed
            return driver

        for driver in drivers.values():
            runner.run(driver.agent.start())
        yield draft
        for driver in drivers.values():
            runner.run(driver.agent.close())


@fuzz(60)
@given(kinds, st.lists(words, max_size=3), words, st.lists(st.integers(0, 2000), max_size=6))
def test_text_and_a_call_come_whole_wherever_the_stream_is_divided(draft, kind, pieces, item, places):
    arguments = cut(json.dumps({"item": item}), places)
    driver = draft(kind, cut(streamed(kind, EVENTS[kind](pieces, arguments)), places))
    assert driver.streamed == "\n\n".join(filter(None, ["".join(pieces), "Done"]))
    assert driver.called == [("note", {"item": item})]
    assert [(each.input_tokens, each.output_tokens, each.model) for each in driver.reported(Usage)] == [(3, 2, "m")] * 2


@fuzz(40)
@given(kinds, st.lists(words, min_size=1, max_size=3), st.integers(0, 40))
@example("openai", ["[DONE]"], 0)
def test_a_stream_that_stops_before_its_end_is_no_draft(draft, kind, pieces, lost):
    body = streamed(kind, EVENTS[kind](pieces)[:-1])
    with pytest.raises(BackendError, match="gave no answer"):
        draft(kind, [body[: max(0, len(body) - lost)]])


@pytest.mark.parametrize("ending", [DONE, "data:[DONE]\r\n\r\n", "data: [DONE]"])
def test_a_server_that_gives_no_reason_may_end_with_done(draft, ending):
    assert draft("openai", [streamed("openai", openai_events(["Hi"])[:-1]), ending.encode()]).streamed == "Hi"


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
def test_an_empty_list_or_object_is_no_text(draft):
    driver = draft("openai", [streamed("openai", openai_events([[], "Hi"], [{}]))])
    assert (driver.streamed, driver.called) == ("Hi\n\nDone", [("note", {})])


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
@pytest.mark.filterwarnings("ignore:Failed to extract usage")
@fuzz(200)
@given(kinds.flatmap(lambda kind: st.tuples(st.just(kind), mutations(VALID[kind], wrong_json))))
@example(("openai", [None]))
@example(("openai", changed(VALID["openai"], (0, "choices", 0, "delta", "content"), ["Hi"])))
@example(("openai", changed(VALID["openai"], (4, "usage", "prompt_tokens"), "many")))
@example(("openai", openai_events([], ["[" * 5000])))
@example(("anthropic", VALID["anthropic"][1:]))
@example(("anthropic", changed(VALID["anthropic"], (2, "index"), 7)))
def test_a_misshapen_stream_is_refused_in_words_or_gives_what_the_log_can_hold(draft, case):
    kind, events = case
    try:
        driver = draft(kind, [streamed(kind, events)])
    except BackendError as error:
        assert "http://127.0.0.1:9/v1 gave no answer" in str(error) or "did not finish" in str(error)
    else:
        assert all(isinstance(name, str) for name, _ in driver.called)
        for usage in driver.reported(Usage):
            assert {type(usage.input_tokens), type(usage.output_tokens)} <= {int, type(None)}
            assert isinstance(usage.model, str | None)
