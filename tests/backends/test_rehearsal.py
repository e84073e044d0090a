import json
import re
import urllib.error
import urllib.request
from http.client import IncompleteRead

import openai
import pytest

from oz_jupyter.backends.contract import BackendError, Text, ToolEnd, ToolStart, Usage
from oz_jupyter.backends.rehearsal.editing import ScriptedCall
from oz_jupyter.backends.rehearsal.script import Answer, RehearsalRequest, default_script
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
    body = json.dumps({"messages": [{"role": "user", "content": "[[hang]]"}], "stream": True}).encode()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{server.url}/messages", body) as response:
        until(lambda: server.requests)
        background.run(server.close())
        with pytest.raises(IncompleteRead):
            response.read()


@pytest.fixture
def client(model):
    with openai.OpenAI(base_url=model.url, api_key="dummy", max_retries=0) as client:
        yield client


def test_openais_own_client_streams_a_response_that_calls_a_namespaced_tool(model, client):
    tools = [{"type": "namespace", "name": "mcp__oz", "tools": [{"type": "function", "name": "find"}]}]
    events = list(client.responses.create(model="any", input='[[tool find {"n": 1}]]', tools=tools, stream=True))
    assert [event.delta for event in events if event.type == "response.output_text.delta"] == ["Let me check."]
    call = events[-1].response.output[1]
    assert (call.namespace, call.name, json.loads(call.arguments)) == ("mcp__oz", "find", {"n": 1})
    assert model.requests[0].tools == ("mcp__oz__find",)
    assert [each.id for each in client.models.list()] == ["rehearsal"]


def test_an_answer_chooses_its_headers_and_its_model(model, client):
    model.script = lambda _: Answer(status=429, headers={"retry-after": "7"})
    with pytest.raises(openai.RateLimitError) as refused:
        client.chat.completions.create(model="any", messages=[], stream=True)
    assert refused.value.response.headers["retry-after"] == "7"
    model.script = lambda _: Answer(("Hi",), model="dated-2")
    chunks = client.chat.completions.create(model="any", messages=[], stream=True)
    assert {chunk.model for chunk in chunks} == {"dated-2"}


@pytest.mark.parametrize(
    ("tools", "call"),
    [
        (("Read", "Bash"), ScriptedCall("Bash", {"command": "ls -l"})),
        (("exec_command", "write_stdin"), ScriptedCall("exec_command", {"cmd": "ls -l"})),
        ((), ScriptedCall("shell", {"command": "ls -l"})),
    ],
)
def test_shell_calls_whichever_shell_tool_is_offered(tools, call):
    assert default_script(RehearsalRequest("[[shell ls -l]]", tools=tools)).call == call
