import asyncio
import json
import subprocess
import sys
from contextlib import AsyncExitStack
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from mcp import Client

from oz_jupyter.backends.harness import mcp_http
from oz_jupyter.backends.harness.mcp import serve_tools
from oz_jupyter.core.tools import Tool, ToolResult
from tests.processes import until

WORD = {"type": "object", "properties": {"word": {"type": "string"}}}
TOOLS = [
    Tool(name="echo", description="Says it back.", parameters=WORD, read_only=True),
    Tool(name="order", description="Places an order.", parameters=WORD),
    Tool(name="wait", description="Never ends.", parameters={}),
]


class Shop:
    def __init__(self):
        self.seen = []

    async def call(self, name, arguments):
        self.seen.append(name)
        if name == "wait":
            try:
                await asyncio.Event().wait()
            finally:
                self.seen.append("cancelled")
        return ToolResult("ok", arguments["word"]) if name == "echo" else ToolResult("denied", "Not allowed.")


@pytest.fixture
def shop(background):
    shop, stack = Shop(), AsyncExitStack()
    shop.url = background.run(stack.enter_async_context(serve_tools(TOOLS, shop.call, "s3cret")))
    yield shop
    background.run(stack.aclose())


def post(url, headers=(), **message):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc)
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream", **dict(headers)}
    connection.request("POST", parts.path, json.dumps({"jsonrpc": "2.0", **message}), headers)
    return connection


def test_a_client_lists_and_calls_tools_and_a_refusal_is_a_tool_error(shop, background):
    async def use():
        async with Client(shop.url) as client:
            calls = [await client.call_tool(name, {"word": "é 1"}) for name in ("echo", "order", "missing")]
            return (await client.list_tools()).tools, calls

    listed, (echoed, denied, missing) = background.run(use())
    assert [(tool.name, tool.annotations.read_only_hint) for tool in listed] == [
        (tool.name, tool.read_only) for tool in TOOLS
    ]
    assert (echoed.content[0].text, echoed.is_error) == ("é 1", False)
    assert (denied.content[0].text, denied.is_error) == ("Not allowed.", True)
    assert missing.is_error
    assert shop.seen == ["echo", "order"]


def test_a_call_needs_the_secret_and_no_web_page_behind_it_but_no_earlier_greeting(shop):
    call = {"id": 1, "method": "tools/call", "params": {"name": "echo", "arguments": {"word": "hello"}}}
    assert post(shop.url.replace("s3cret", "guess"), **call).getresponse().status == 404
    assert post(shop.url, {"origin": "https://page.example"}, **call).getresponse().status == 403
    assert post(shop.url, {"host": "page.example:80"}, **call).getresponse().status == 421
    assert shop.seen == []
    assert b'"hello"' in post(shop.url, **call).getresponse().read()


@pytest.mark.parametrize("hang_up", [True, False])
def test_hanging_up_or_withdrawing_cancels_the_call(shop, hang_up):
    connection = post(shop.url, id=7, method="tools/call", params={"name": "wait"})
    until(lambda: shop.seen)
    if hang_up:
        connection.close()
    else:
        post(shop.url, method="notifications/cancelled", params={"requestId": 7}).getresponse()
    until(lambda: shop.seen == ["wait", "cancelled"])


def test_the_sdk_is_not_imported_until_there_are_tools_to_serve():
    check = "import sys, oz_jupyter.backends.harness.mcp; print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "False"


def test_a_harness_reads_an_answer_that_was_kept_alive_while_it_took_long(kind, make_agent, model, monkeypatch):
    async def slowly(name, arguments):
        await asyncio.sleep(0.2)
        return ToolResult("ok", "worth the wait")

    monkeypatch.setattr(mcp_http, "_QUIET_S", 0.02)
    agent = make_agent(kind=kind, url=model.url, tools=TOOLS).restart(call_tool=slowly)
    assert "worth the wait" in agent.draft("[[tool echo]]")
