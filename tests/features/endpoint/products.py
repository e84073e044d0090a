"""Products for tests: each vendor's own client, with a conversation that grows as a real one does."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

import anthropic
import httpx2
import openai

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
PATHS = {"chat": "/chat/completions", "responses": "/responses", "messages": "/messages"}


class Product:
    """`say` and `give` return at once. `hear` waits for the answer, as text and calls."""

    def __init__(self, endpoint, stream=True):
        self.stream, self.history, self.pool = stream, [], ThreadPoolExecutor(1)
        self.client = self.connect(endpoint, max_retries=0, http_client=httpx2.Client(trust_env=False, timeout=30))

    def connect(self, endpoint, **options):
        return openai.OpenAI(base_url=endpoint.url, api_key=endpoint.key, **options)

    def say(self, text):
        self.history.append({"role": "user", "content": text})
        self.answer = self.pool.submit(self.ask)
        return self

    def give(self, result):
        self.history.append(self.result(self.call_id, result))
        self.answer = self.pool.submit(self.ask)
        return self

    def hear(self):
        return self.answer.result(30)


class Chat(Product):
    def ask(self):
        tools = [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA, "strict": True}}]
        given = {"model": "their-model", "messages": self.history, "tools": tools}
        if self.stream:
            with self.client.chat.completions.stream(**given) as stream:
                message = stream.get_final_completion().choices[0].message
        else:
            message = self.client.chat.completions.create(**given).choices[0].message
        calls = [(call.id, call.function.name, call.function.arguments) for call in message.tool_calls or ()]
        uses = [{"id": id, "type": "function", "function": {"name": n, "arguments": a}} for id, n, a in calls]
        self.history.append({"role": "assistant", "content": message.content} | ({"tool_calls": uses} if uses else {}))
        self.call_id = calls and calls[0][0]
        return message.content or "", [(name, json.loads(arguments)) for _, name, arguments in calls]

    def result(self, call, output):
        return {"role": "tool", "tool_call_id": call, "content": output}


class Responses(Product):
    def ask(self):
        tools = [{"type": "function", "name": "weather", "parameters": SCHEMA}]
        given = {"model": "their-model", "input": self.history, "tools": tools}
        if self.stream:
            with self.client.responses.stream(**given) as stream:
                response = stream.get_final_response()
        else:
            response = self.client.responses.create(**given)
        calls = [item for item in response.output if item.type == "function_call"]
        self.history += [{"role": "assistant", "content": response.output_text}]
        self.history += [call.model_dump(include={"type", "call_id", "name", "arguments"}) for call in calls]
        self.call_id = calls and calls[0].call_id
        return response.output_text, [(call.name, json.loads(call.arguments)) for call in calls]

    def result(self, call, output):
        return {"type": "function_call_output", "call_id": call, "output": output}


class Messages(Product):
    def connect(self, endpoint, **options):
        return anthropic.Anthropic(base_url=endpoint.url, api_key=endpoint.key, **options)

    def ask(self):
        tools = [{"name": "weather", "input_schema": SCHEMA}]
        given = {"model": "their-model", "messages": self.history, "tools": tools, "max_tokens": 500}
        if self.stream:
            with self.client.messages.stream(**given) as stream:
                content = stream.get_final_message().content
        else:
            content = self.client.messages.create(**given).content
        kept = {"type", "text", "id", "name", "input"}
        self.history.append({"role": "assistant", "content": [block.model_dump(include=kept) for block in content]})
        calls = [block for block in content if block.type == "tool_use"]
        self.call_id = calls and calls[0].id
        return "".join(b.text for b in content if b.type == "text"), [(call.name, call.input) for call in calls]

    def result(self, call, output):
        return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call, "content": output}]}


PRODUCTS = {"chat": Chat, "responses": Responses, "messages": Messages}


def body_of(*texts, api="chat", **more):
    """The two sides take turns, and the user begins."""
    said = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    return {"model": "their-model", "input" if api == "responses" else "messages": said, **more}


def post(endpoint, body, api="chat", key=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    headers["authorization"] = f"Bearer {key or endpoint.key}"
    content = body if isinstance(body, bytes) else json.dumps(body)
    return httpx2.post(
        endpoint.url + PATHS.get(api, api), content=content, headers=headers, trust_env=False, timeout=30
    )


def said_in(response):
    return response.json()["choices"][0]["message"]["content"]


def read_and_report(endpoint):
    """The smallest coding agent. It returns the model's last words, or None if the study closed first."""
    body = body_of("How long is main.py?", tools=[{"function": {"name": "read"}}])
    with suppress(httpx2.HTTPError, KeyError):
        while calls := (said := post(endpoint, body).json()["choices"][0]["message"]).get("tool_calls"):
            body["messages"] += [said, {"role": "tool", "tool_call_id": calls[0]["id"], "content": "a = 1\nb = 2"}]
        return said["content"]


class OpenRequest:
    """A request on a bare socket, to read as it comes or to hang up on."""

    def __init__(self, endpoint, body, api="chat"):
        address, content = urlsplit(endpoint.url), json.dumps(body).encode()
        self.socket, self.heard = socket.create_connection((address.hostname, address.port), timeout=30), ""
        head = f"POST /v1{PATHS[api]} HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {endpoint.key}\r\n"
        self.socket.sendall(f"{head}Connection: close\r\nContent-Length: {len(content)}\r\n\r\n".encode() + content)

    def until(self, text, times=1):
        while self.heard.count(text) < times:
            more = self.socket.recv(65536)
            assert more, f"It ended with no {text!r}: {self.heard}"
            self.heard += more.decode()
        return self

    def rest(self):
        with self.socket:
            while more := self.socket.recv(65536):
                self.heard += more.decode()
        return self.heard

    def hang_up(self):
        self.socket.close()
