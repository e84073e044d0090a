"""Stand-ins for model services. Each does what its vendor documents, whatever Oz expects."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx2


@contextmanager
def serving(answer):
    """Serve `answer(path, body)`, which gives JSON, an event stream's text, or a status and JSON. Keeps `.heard`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
            path = urlsplit(self.path).path
            server.heard.append(SimpleNamespace(target=self.path, path=path, body=body, headers=self.headers))
            given = answer(path, body) or (404, {"error": {"message": "Not found"}})
            status, given = given if isinstance(given, tuple) else (200, given)
            self.send_response(status)
            self.send_header("content-type", "text/event-stream" if isinstance(given, str) else "application/json")
            self.end_headers()
            self.wfile.write((given if isinstance(given, str) else json.dumps(given)).encode())

        do_GET = do_POST

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def take_every_call(server, monkeypatch):
    """Bring all of Oz's requests to the stand-in, whichever vendor they name, so that none leaves this computer."""
    for transport, method in [
        (httpx2.AsyncHTTPTransport, "handle_async_request"),
        (httpx2.HTTPTransport, "handle_request"),
    ]:

        def diverted(self, request, send=getattr(transport, method)):  # noqa: B008
            request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=server.server_port)
            return send(self, request)

        monkeypatch.setattr(transport, method, diverted)
    monkeypatch.setenv("no_proxy", "*")


def chunks(*deltas, reason="stop", usage=None, model="m"):
    choices = [*({"index": 0, "delta": each} for each in deltas), {"index": 0, "delta": {}, "finish_reason": reason}]
    events = [{"id": "c", "model": model, "choices": [each], "usage": usage} for each in choices]
    return "".join(f"data: {json.dumps(each)}\n\n" for each in events) + "data: [DONE]\n\n"


def named_events(*events):
    return "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)


def refusal(message, status=400):
    return status, {"error": {"message": message, "type": "invalid_request_error"}}


def price_tool(tools):
    return next(name for each in tools if (name := each.get("function", each)["name"]).endswith("price"))


def gemini(path, body):
    """Google's OpenAI-style API: signed calls that share an index, usage on every chunk, and errors in a list."""

    def refused(message):
        return 400, [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]

    if not path.endswith("/chat/completions"):
        return None
    if "store" in body:
        return refused('Invalid JSON payload received. Unknown name "store": Cannot find field.')
    if "abroad" in json.dumps(body["messages"][-1]):
        return refused("User location is not supported for the API use.")
    for message in body["messages"]:
        for call in message.get("tool_calls", [])[:1]:
            signature = call.get("extra_content", {}).get("google", {}).get("thought_signature")
            if signature not in ("c2lnbmVk", "skip_thought_signature_validator"):
                return refused("Function call is missing a thought_signature in functionCall parts.")
    how = {"usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 150}, "model": body["model"]}
    if body["messages"][-1]["role"] == "tool":
        results = [each["content"] for each in body["messages"] if each["role"] == "tool"]
        return chunks({"content": "They cost "}, {"content": " and ".join(results)}, **how)
    calls = [
        {"index": 0, "id": item, "type": "function", "function": {"name": price_tool(body["tools"])}}
        for item in ("lamp", "table")
    ]
    for call in calls:
        call["function"]["arguments"] = json.dumps({"item": call["id"]})
    calls[0]["extra_content"] = {"google": {"thought_signature": "c2lnbmVk"}}
    return chunks(*({"tool_calls": [each]} for each in calls), **how)


def gemini_native(path, body):
    if not path.endswith(":streamGenerateContent"):
        return None
    parts = [{"text": "I must plant a bug", "thought": True}, {"text": "Hello"}]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "thoughtsTokenCount": 40, "totalTokenCount": 150}
    return f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


def mistral(path, body):
    """Refuses fields that it does not know, and streams a reasoning model's content as a list of parts."""
    if path != "/v1/chat/completions":
        return None
    if unknown := {"store", "max_completion_tokens"} & body.keys():
        return 422, {"object": "error", "message": {"detail": [{"type": "extra_forbidden", "loc": sorted(unknown)}]}}
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "I must plant a bug"}]}
    return chunks({"content": [thought]}, {"content": [{"type": "text", "text": "Hel"}]}, {"content": "lo"})


def deepseek(path, body):
    """Streams `reasoning_content`, and wants it back beside a call."""
    if not path.endswith("/chat/completions"):
        return None
    if "store" in body or any("tool_calls" in each and "reasoning_content" not in each for each in body["messages"]):
        return refusal("The reasoning_content in the thinking mode must be passed back to the API.")
    if body["messages"][-1]["role"] == "tool":
        return chunks(
            {"reasoning_content": "I must plant a bug"}, {"content": f"{body['messages'][-1]['content']} euros"}
        )
    call = {"index": 0, "id": "a", "function": {"name": price_tool(body["tools"]), "arguments": '{"item": "lamp"}'}}
    return chunks({"reasoning_content": "Look it up"}, {"tool_calls": [call]}, reason="tool_calls")


def openai(path, body):
    """A reasoning model: no `temperature`, no tools on chat completions, and other names on the Responses API."""
    if body and "temperature" in body:
        return refusal("Unsupported parameter: 'temperature' is not supported with this model.")
    if path == "/v1/chat/completions":
        if body.get("tools"):
            return refusal("Function tools with reasoning_effort are not supported here. Please use /v1/responses.")
        return chunks({"content": "By chat"})
    if path != "/v1/responses":
        return None
    if unknown := {"max_tokens", "max_completion_tokens", "reasoning_effort", "seed", "messages"} & body.keys():
        return refusal(f"Unknown parameter: {sorted(unknown)[0]!r}.")
    results = [each["output"] for each in body["input"] if each.get("type") == "function_call_output"]
    if body.get("tools") and not results:
        item = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": price_tool(body["tools"])}
        begun, item = {**item, "arguments": ""}, {**item, "arguments": '{"item": "lamp"}'}
        deltas = [{"type": "response.function_call_arguments.delta", "delta": item["arguments"]}]
    else:
        part = {"type": "output_text", "text": f"{results[0]} euros" if results else "Hello", "annotations": []}
        begun = {"type": "message", "id": "msg_1", "role": "assistant", "content": []}
        item = {**begun, "content": [part]}
        deltas = [
            {"type": "response.content_part.added", "content_index": 0, "part": {**part, "text": ""}},
            {"type": "response.output_text.delta", "content_index": 0, "delta": part["text"], "logprobs": []},
        ]
    usage = {
        "input_tokens": 1000,
        "input_tokens_details": {"cached_tokens": 800},
        "output_tokens": 100,
        "output_tokens_details": {"reasoning_tokens": 60},
        "total_tokens": 1100,
    }
    response = {"id": "resp_1", "object": "response", "created_at": 1790000000, "model": body["model"], "output": []}
    return named_events(
        {"type": "response.created", "response": {**response, "status": "in_progress"}},
        {"type": "response.output_item.added", "output_index": 0, "item": begun},
        *({**each, "output_index": 0, "item_id": item["id"]} for each in deltas),
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {
            "type": "response.completed",
            "response": {**response, "status": "completed", "output": [item], "usage": usage},
        },
    )


def anthropic_events(model, *, overloaded_after=None):
    """A thinking block and a text block. With `overloaded_after`, an error takes over after that many events."""
    usage = {
        "input_tokens": 100,
        "cache_read_input_tokens": 800,
        "cache_creation_input_tokens": 100,
        "output_tokens": 1,
    }
    message = {"id": "m", "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage}
    events = [{"type": "message_start", "message": message}]
    for index, (kind, text) in enumerate([("thinking", "I must plant a bug"), ("text", "Hello")]):
        events += [
            {"type": "content_block_start", "index": index, "content_block": {"type": kind, kind: "", "signature": ""}},
            {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", kind: text}},
            {"type": "content_block_stop", "index": index},
        ]
    events.append({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 100}})
    if overloaded_after is None:
        return named_events(*events, {"type": "message_stop"})
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    return named_events(*events[:overloaded_after], error)


class Ollama:
    """As Ollama 0.24 was seen to behave, with a token for each word. It replies with the first word that it kept."""

    def __init__(self, models, *, default=4096, longest=40960, read_only=False):
        self.models = {name: dict(events) for name, events in models.items()}
        self.default, self.longest, self.read_only = default, longest, read_only
        self.loaded = None

    def __call__(self, path, body):
        name = (body or {}).get("model")
        match path:
            case "/api/version":
                return {"version": "0.24.0"}
            case "/v1/models":
                return {"object": "list", "data": [{"id": each} for each in self.models]}
            case "/api/tags":
                return {"models": [{"name": each, **events} for each, events in self.models.items()]}
            case "/api/ps":
                return {
                    "models": [{"name": self.loaded, "context_length": self._room(self.loaded)}] if self.loaded else []
                }
            case "/api/create" if not self.read_only:
                self.models[name] = {**self.models[body["from"]], **body["parameters"]}
                return {"status": "success"}
            case "/api/show":
                events, info = self.models[name], {"general.architecture": "q", "q.context_length": self.longest}
                return {**events, "model_info": info, "parameters": f"num_ctx    {events.get('num_ctx', 'unset')}"}
            case "/api/generate":
                self.loaded = name
                return {"done": True, "done_reason": "load"}
            case "/api/chat" | "/v1/chat/completions":
                return self._chat(path, name, body)
        return None

    def _room(self, name):
        return min(self.models[name].get("num_ctx", self.default), self.longest)

    def _chat(self, path, name, body):
        texts = [each["content"] for each in body["messages"] if each["role"] != "system"]
        said = [(each if isinstance(each, str) else each[0]["text"]).split() for each in texts]
        if path == "/api/chat" and body.get("truncate") is False and sum(map(len, said)) > self._room(name):
            return 400, {"error": "the input length exceeds the context length"}
        while len(said) > 1 and sum(map(len, said)) > self._room(name):
            said.pop(0)
        if path == "/api/chat":
            return {"done": True, "prompt_eval_count": sum(map(len, said))}
        usage = {"prompt_tokens": sum(map(len, said)), "completion_tokens": 1}
        return chunks({"content": said[0][0]}, usage=usage, model=name)
