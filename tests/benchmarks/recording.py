"""What an hour of microphone and screen costs the server in memory, and another session in waiting."""

import os
import threading
import time
from statistics import median, quantiles

import psutil

import oz_jupyter as oz
from oz_jupyter.features.think_aloud.messages import LARGEST_RECORDED_PIECE
from tests.benchmarks.targets import benchmark
from tests.features.speech.audio import WEBM, Talker
from tests.processes import Serve

PIECE_S, TAKE_S, HOUR_S = 2, 300, 3600
BYTES = {"audio": 32_000 // 8 * PIECE_S, "screen": 400_000 // 8 * PIECE_S}
"""What a browser is asked for. A screen that mostly stands still has far less."""
SPEED = 8
"""Times as fast as life. A session's own limit is just above that."""


def record(page, seconds):
    """Yields the second that it has reached, after each piece."""
    counts, began = {}, time.monotonic()
    for second in range(0, seconds, PIECE_S):
        time.sleep(max(began + second / SPEED - time.monotonic(), 0))
        for source, size in BYTES.items():
            take = f"{'a' if source == 'audio' else 'b'}{second // TAKE_S}"
            for at in range(0, size, LARGEST_RECORDED_PIECE):
                counts[take] = piece = counts.get(take, -1) + 1
                content = WEBM + os.urandom(min(size - at, LARGEST_RECORDED_PIECE) - len(WEBM))
                answer = page.record(take, piece, content, second % TAKE_S + PIECE_S, source)
                assert answer["type"] == "ack" and not answer.get("error"), answer
        yield second


def acknowledgements(page, over):
    """In milliseconds, for a note every 23 ms, which is out of step with the pieces."""
    waits = []
    while not over():
        began = time.perf_counter()
        page.ask("note", kind="tick", data={})
        waits.append(1000 * (time.perf_counter() - began))
        time.sleep(0.023)
    return waits


def main():
    with benchmark() as targets:
        server = Serve(targets.scratch / "study", targets.scratch / "serve.log").start()
        try:
            with oz.Study(server.folder) as study:
                links = [study.session(name, record={"audio": True, "screen": True}).link() for name in ("P01", "P02")]
            memory, process = {}, psutil.Process(server.process.pid)
            with Talker.of(links[0]) as page, Talker.of(links[1]) as other:
                end = time.monotonic() + 20
                alone, beside, over = acknowledgements(other, lambda: time.monotonic() > end), [], threading.Event()
                asking = threading.Thread(target=lambda: beside.extend(acknowledgements(other, over.is_set)))
                for second in record(page, HOUR_S):
                    page.raw.clear()
                    memory[second] = process.memory_info().rss / 1e6
                    if second == HOUR_S - 2 * TAKE_S:
                        asking.start()
                over.set()
                asking.join()
        finally:
            server.stop()
        first, last = memory[TAKE_S], memory[HOUR_S - PIECE_S]
        recorded = sum(BYTES.values()) * HOUR_S / PIECE_S / 1e6
        print(f"{recorded:.0f} MB recorded. The server: {first:.0f} MB, then {last:.0f}")
        targets.at_most("memory after an hour, against after five minutes", last / first, 1.1)
        (usual, slow), (usual_beside, slow_beside) = ((median(w), quantiles(w, n=20)[-1]) for w in (alone, beside))
        print(
            f"Another session, ms: {usual:.1f} and p95 {slow:.1f}. Beside it: {usual_beside:.1f} and {slow_beside:.1f}"
        )
        targets.at_most("its median, against alone", usual_beside / usual, 1.25)
        targets.at_most("ms added at p95", slow_beside - slow, 5)


if __name__ == "__main__":
    main()
