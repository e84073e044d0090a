"""What a product may send to an endpoint, and what a model may answer when that is passed through."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.endpoint.incoming import read_incoming
from oz_jupyter.features.endpoint.pieces import joined, laid_out
from oz_jupyter.features.endpoint.side_calls import side_answer, side_call
from oz_jupyter.model_api.api import ApiAnswer, ApiCall
from oz_jupyter.model_api.registry import APIS
from tests.fuzz.inputs import fuzz, mutations, wrong_json

SCHEMA = {"type": "object", "properties": {"title": {"type": "string"}}}
USER = {"role": "user", "content": [{"type": "text", "text": "Hello"}]}
REQUESTS = {
    "chat": {
        "messages": [
            {"role": "system", "content": "Rules"},
            USER,
            {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "f", "arguments": "{}"}}]},
            {"role": "tool", "tool_call_id": "a", "content": "Done"},
        ],
        "tools": [{"function": {"name": "f", "parameters": SCHEMA}}],
        "response_format": {"json_schema": {"schema": SCHEMA}},
    },
    "responses": {
        "instructions": "Rules",
        "input": [
            USER,
            {"type": "custom_tool_call", "call_id": "a", "name": "f", "namespace": "n", "input": "x"},
            {"type": "custom_tool_call_output", "call_id": "a", "output": "Done"},
        ],
        "tools": [{"type": "namespace", "name": "n", "tools": [{"type": "custom", "name": "f"}]}],
        "text": {"format": {"schema": SCHEMA}},
    },
    "messages": {
        "system": [{"type": "text", "text": "Rules"}],
        "messages": [
            USER,
            {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "f", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "Done"}]},
        ],
        "tools": [{"name": "f", "input_schema": SCHEMA}],
        "output_config": {"format": {"schema": SCHEMA}},
    },
}


@pytest.mark.parametrize("name", APIS)
@fuzz(150)
@given(data=st.data())
def test_a_misshapen_request_is_refused_in_words_or_can_be_stored_answered_and_passed_on(name, data):
    text = json.dumps(data.draw(mutations(REQUESTS[name], wrong_json)))
    with suppress(OzError):
        incoming = read_incoming(APIS[name], text, {})
        layout, pieces = laid_out(incoming.pieces, {}, 0)
        assert json.dumps(json.loads(joined(layout, dict(enumerate(pieces))))) == text
        for purpose in (side_call(incoming) or "title", "compaction"):
            assert isinstance(side_answer(purpose, incoming.request, None), str)
        assert APIS[name].read_request(APIS[name].instructed(json.loads(text), "More")).system


@pytest.mark.parametrize("name", APIS)
@fuzz(150)
@given(data=st.data())
def test_a_stream_reads_as_it_was_written_and_a_misshapen_one_raises_only_a_value_error(name, data):
    api = APIS[name]
    writer = api.writer(api.read_request(REQUESTS[name]), "model", 3, 0)
    stream = writer.start() + writer.text("One") + writer.finish([ApiCall("g", {"a": 1}, "1"), ApiCall("h", {}, "2")])
    events = [json.loads(line[6:]) for line in stream.splitlines() if line.startswith("data: {")]
    answer = ApiAnswer()
    for event in events:
        api.read_event(event, answer)
    assert (answer.text, answer.calls, answer.input_tokens) == ("One", [("g", '{"a": 1}'), ("h", "{}")], 3)
    with suppress(ValueError):
        for event in data.draw(mutations(events, wrong_json)):
            api.read_event(event, answer)
    assert isinstance(answer.text, str)
