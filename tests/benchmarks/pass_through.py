"""How much later a product gets each piece of a model's stream through Oz, at level auto, than from the model itself.

The study runs in `oz serve`, and the model in a process of its own. The two ways take turns.
"""

import asyncio
import json
import multiprocessing
import time
from statistics import median

import httpx2
import numpy as np

import oz_jupyter as oz
from oz_jupyter.backends.rehearsal.script import Answer
from oz_jupyter.backends.rehearsal.server import RehearsalServer
from oz_jupyter.model_api.api import ApiAnswer
from oz_jupyter.model_api.registry import APIS
from tests.benchmarks.targets import benchmark
from tests.processes import Serve

TARGET_MS, WARM_UP, ROUNDS = 25, 3, 20
PIECES, GAP_S = [f" Line {number} ends." for number in range(40)], 0.02
# About the size of a coding agent's first request.
SYSTEM = "You are a coding agent, and these are your rules. " * 400
TOOLS = [(f"tool_{number}", "It does one thing well. " * 100) for number in range(20)]


class OnTime(Answer):
    """Each piece has its own time, so that a late one does not make all the rest late."""

    async def stream(self):
        began = time.monotonic()
        for number, piece in enumerate(self.pieces):
            await asyncio.sleep(began + number * self.gap_s - time.monotonic())
            yield piece


def run_model(address):
    async def serve():
        address.put(RehearsalServer(lambda request: OnTime(("Go.", *PIECES), GAP_S)).url)
        await asyncio.Event().wait()

    asyncio.run(serve())


def body_for(api, number):
    said, schema = [{"role": "user", "content": f"Message {number}"}], {"type": "object"}
    tools = [{"name": name, "description": description} for name, description in TOOLS]
    return {"model": "any", "stream": True} | {
        "chat": {"messages": [{"role": "system", "content": SYSTEM}, *said], "tools": [{"function": t} for t in tools]},
        "responses": {"instructions": SYSTEM, "input": said, "tools": [t | {"type": "function"} for t in tools]},
        "messages": {"system": SYSTEM, "messages": said, "tools": [t | {"input_schema": schema} for t in tools]},
    }[api]


def arrivals(http, api, url, key, number):
    """The ms from the request until each piece is whole, and until the end."""
    answer, times, content = ApiAnswer(), [], json.dumps(body_for(api.name, number))
    ends = np.cumsum([len(piece) for piece in ("Go.", *PIECES)])
    began = time.perf_counter()
    with http.stream("POST", url + api.path, content=content, headers={"authorization": f"Bearer {key}"}) as response:
        for event in httpx2.EventSource(response):
            if event.data != "[DONE]":
                api.read_event(json.loads(event.data), answer)
            times += [time.perf_counter()] * (int((ends <= len(answer.text)).sum()) - len(times))
    assert answer.text == "".join(["Go.", *PIECES]) and answer.stop
    return 1000 * (np.array([*times, time.perf_counter()]) - began)


def main():
    address = multiprocessing.Queue()
    model = multiprocessing.Process(target=run_model, args=(address,), daemon=True)
    model.start()
    url = address.get(timeout=60)
    with benchmark() as targets, httpx2.Client(trust_env=False, timeout=60) as http:
        server = Serve(targets.scratch / "study", targets.scratch / "serve.log").start()
        try:
            with oz.Study(targets.scratch / "study") as study:
                backend = {"kind": "openai", "url": url, "model": "any"}
                endpoints = {name: study.session(name, backend=backend).endpoint() for name in APIS}
            for name, endpoint in endpoints.items():
                ways, later = [(url, "none"), (endpoint.url, endpoint.key)], []
                for number in range(WARM_UP + ROUNDS):
                    order = 1 if number % 2 else -1
                    direct, through = [arrivals(http, APIS[name], *way, number) for way in ways[::order]][::order]
                    later.append(through - direct)
                by_piece = np.median(later[WARM_UP:], axis=0)
                print(f"{APIS[name].title}: the usual piece is {median(by_piece[:-1]):.1f} ms later")
                targets.at_most("ms later, the first piece", by_piece[0], TARGET_MS)
                targets.at_most("ms later, the latest piece", by_piece[:-1].max(), TARGET_MS)
                targets.at_most("ms later, the end", by_piece[-1], TARGET_MS)
        finally:
            server.stop()
    model.terminate()


if __name__ == "__main__":
    main()
