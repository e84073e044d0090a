import json
import re
import urllib.error
import urllib.request
from http.client import IncompleteRead

import pytest

from oz_jupyter.backends.contract import BackendError, Text, ToolEnd, ToolStart, Usage
from oz_jupyter.backends.rehearsal.server import RehearsalServer
from tests.processes import until

WIZARD = "You are the green, scary wizard of oz. Greet the user with your fierce and powerful voice."


@pytest.fixture
def direct(make_agent):
    return make_agent(kind="rehearsal", persona="You are Marker-7, a shop assistant.").start()


def post(url, body):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, json.dumps(body).encode()) as response:
        return response.read().decode()


@pytest.mark.parametrize("text", ["plain", " two\nlines ", "a[0][1]", "**bold** `[[x]`"])
def test_say_gives_exactly_its_text(direct, text):
    assert direct.draft(f"Please [[say {text}]] now") == text


def test_slow_streams_a_line_at_a_time(direct):
    assert direct.draft("[[slow 3]]") == "line 1\nline 2\nline 3"
    assert len(direct.reported(Text)) == 3
    assert direct.reported(Usage)[0].model == "rehearsal"


def test_fail_names_its_status(direct):
    with pytest.raises(BackendError, match="429"):
        direct.draft("[[fail 429]]")


def test_hang_says_nothing_until_it_is_stopped(direct):
    draft = direct.begin("[[hang]]")
    direct.stop()
    assert draft.cancelled()
    assert direct.progress == []


def test_a_tool_call_is_reported_but_does_nothing(direct):
    direct.draft('[[tool write {"path": "a.txt", "rows": [[1]]}]]')
    assert direct.reported(ToolStart) == [ToolStart("call-1", "write", {"path": "a.txt", "rows": [[1]]})]
    assert [end.call for end in direct.reported(ToolEnd)] == ["call-1"]
    assert not list(direct.workspace.iterdir())


@pytest.mark.parametrize("message", ["[[slow many]]", "[[fail 200]]", "[[tool x {broken]]", "df[['a', 'b']]"])
def test_a_malformed_directive_is_ordinary_text(direct, message):
    assert direct.draft(message).startswith("You asked")


def test_a_reply_answers_the_message_and_keeps_the_curtain_drawn(direct):
    reply = direct.draft("How do I sort <b>rows</b>?")
    assert "How do I sort \\<b\\>rows" in reply
    assert "```python\n" in reply
    assert reply == direct.draft("How do I sort <b>rows</b>?")
    everything = reply + "".join(direct.draft(message) for message in ("Hi", "Thanks", "Plan my week"))
    assert not re.search(r"marker|shop|rehears|script|backend|wizard|\boz\b|operator", everything, re.IGNORECASE)


def test_the_wizard_is_fierce(make_agent):
    assert "OZ, THE GREAT AND TERRIBLE" in make_agent(kind="rehearsal", persona=WIZARD).start().draft("Hello")


def test_each_rejection_brings_a_different_draft(direct):
    first = direct.draft("Hi")
    second = direct.draft("Hi", rejected=first)
    assert len({first, second, direct.draft("Hi", rejected=second)}) == 3


def test_the_server_keeps_requests_only_when_asked_to(background):
    async def serve():
        return RehearsalServer()

    server = background.run(serve())
    streamed = post(f"{server.url}/chat/completions", {"messages": [{"role": "user", "content": "[[say private]]"}]})
    background.run(server.close())
    assert '"content": "private"' in streamed
    assert server.requests == []


def test_the_server_refuses_a_request_without_messages(model):
    with pytest.raises(urllib.error.HTTPError, match="400"):
        post(f"{model.url}/messages", {"messages": "none"})


def test_closing_the_server_ends_an_answer_that_hangs(background):
    async def serve():
        return RehearsalServer(record=True)

    server = background.run(serve())
    body = json.dumps({"messages": [{"role": "user", "content": "[[hang]]"}]}).encode()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{server.url}/messages", body) as response:
        until(lambda: server.requests)
        background.run(server.close())
        with pytest.raises(IncompleteRead):
            response.read()
