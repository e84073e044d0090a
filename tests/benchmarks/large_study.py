"""A usual study and its ten-times twin: what each question costs, and whether a live participant is held up."""

import csv
import gc
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import oz_jupyter as oz
from oz_jupyter.core.commands import Withdraw
from tests.benchmarks.apart import apart, cost
from tests.benchmarks.targets import benchmark
from tests.log.format_1 import fetch_and_parse, words, write_studies
from tests.processes import Serve
from tests.wire import Wire

USUAL = {"people": 24, "turns": 15, "keystrokes": 2000}
JOBS = {
    "opening": (1 / 3, None),
    "blocks()": (1 / 3, lambda study: study.blocks()),
    "measures()": (1 / 3, lambda study: study.measures()),
    "compare()": (1 / 3, lambda study: study.compare("time_s")),
    "report()": (4, lambda study: study.report(os.environ["OZ_HOME"] + "/report.html")),
    "events()": (2, lambda study: study.events()),
    "code_events()": (2, lambda study: study.code_events()),
    "a shareable export": (None, lambda study: study.export(os.environ["OZ_HOME"] + "/turns.csv", shareable=True)),
}
"""Each with the most that it may take, in units of R."""
REPEATED = ("blocks()", "measures()", "compare()")
ROUNDS = {"events()": 3, "code_events()": 3}
"""These read every event, so they take ten times as long by their nature, and one sample is too close to call."""
IMPORTED_SESSIONS, IMPORTED_TURNS = 1000, 20


def write(tiny, usual, tenfold):
    write_studies({tiny: 1}, people=3, turns=1, keystrokes=10)
    write_studies({usual: 1, tenfold: 10}, **USUAL)


def reference(folder):
    gc.disable()  # Or half of R would be the collector's, and every target easier.
    rows, seconds, _ = cost(fetch_and_parse, folder)
    return len(rows), seconds


def migrate(folder):
    return cost(lambda: oz.Study(folder).close())[1]


def measure(name, tiny, folder):
    """Seconds, seconds again, and MB. The same job on a tiny study comes first, which does its imports."""
    job = JOBS[name][1]
    if job is None:
        oz.Study(tiny).close()
        study, seconds, megabytes = cost(oz.Study, folder)
        study.close()
        return seconds, seconds, megabytes
    job(oz.read(tiny))
    opened = []
    _, seconds, megabytes = cost(lambda: opened.append(oz.read(folder)) or job(opened[0]))
    return seconds, cost(job, opened[0])[1] if name in REPEATED else seconds, megabytes


def size_mb(folder):
    return sum(path.stat().st_blocks * 512 for path in folder.rglob("*")) / 1e6


def transcript(path):
    dice = Random(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["session", "speaker", "text"])
        for session in range(IMPORTED_SESSIONS):
            for speaker in ("participant", "wizard") * IMPORTED_TURNS:
                rows.writerow([f"T{session}", speaker, words(dice, 25)])


def disturb(folder, what, given):
    """Returns when it began and ended."""
    with oz.Study(folder) as study:
        began = time.time()
        if what == "a large import":
            study.import_log(given, "transcript")
        else:
            study._connection.request(Withdraw, session=given)
        return began, time.time()


def live_link(folder, name):
    with oz.Study(folder) as study:
        return str(study.session(name, level="manual").link())


def acknowledgements(link, go_on):
    """A participant reports a keystroke every 10 ms. Returns when each was sent and acknowledged."""
    times = []
    with Wire.of(link) as page:
        page.ask("send", text="Hello")
        while go_on(len(times)):
            typed = {"type": "edit", "view": "a", "by": "typing", "start": 0, "end": 0, "cell": "c", "text": "x"}
            sent = time.time()
            answer = page.ask("track", items=[typed | {"client_time": "2026-01-01T00:00:00Z"}])
            assert answer["type"] == "ack", answer
            times.append((sent, time.time()))
            time.sleep(0.01)
    return times


def slowest_ms(times):
    return max(answered - sent for sent, answered in times) * 1000


def held_up(targets, tenfold):
    transcript(table := targets.scratch / "talk.csv")
    (tenfold / "study.toml").unlink()  # So that the live participant has a plain chat, as in the empty study.
    empty = targets.scratch / "empty"
    servers = [Serve(folder, targets.scratch / f"{folder.name}.log").start() for folder in (tenfold, empty)]
    try:
        for at, (what, given) in enumerate(
            [*(("a withdrawal", f"P0{n}") for n in (1, 2, 3)), ("a large import", table)]
        ):
            link = apart(live_link, tenfold, f"live-{at}")
            with ThreadPoolExecutor(1) as pool:
                job = pool.submit(apart, disturb, tenfold, what, given)
                times = acknowledgements(link, lambda _, job=job: not job.done())
            began, ended = job.result()
            during = [(sent, answered) for sent, answered in times if answered >= began and sent <= ended]
            calm = acknowledgements(apart(live_link, empty, f"live-{at}"), len(during).__gt__)
            print(f"{what}: {ended - began:.2f} s. Of {len(during):,} acknowledgements, the slowest in an empty study")
            print(f"took {slowest_ms(calm):.0f} ms")
            targets.at_most(f"ms for the slowest during {what}", slowest_ms(during), round(2 * slowest_ms(calm) + 50))
    finally:
        for server in servers:
            server.stop()


def main():
    with benchmark() as targets:
        tiny, *folders = (targets.scratch / name for name in ("tiny", "usual", "tenfold"))
        apart(write, tiny, *folders)
        events, r = sorted(apart(reference, folders[0]) for _ in range(3))[1]
        print(f"{events:,} events. R, the time to fetch and parse them, is {r:.2f} s")
        apart(migrate, tiny)
        for folder in folders:
            before, seconds = size_mb(folder), apart(migrate, folder)
            print(f"{folder.name}: from {before:.0f} MB to {size_mb(folder):.0f}, in {seconds:.0f} s")
            targets.at_most(f"share of its former size ({folder.name})", size_mb(folder) / before, 0.5)
        for name, (most, _) in JOBS.items():
            # The two sizes take turns, since the machine's speed drifts.
            runs = [apart(measure, name, tiny, folders[at]) for at in (0, *(1, 0, 0) * ROUNDS.get(name, 1))]
            long_s, _, long_mb = map(statistics.median, zip(*runs[1::3], strict=True))
            del runs[1::3]
            seconds, again, megabytes = map(statistics.median, zip(*runs, strict=True))
            print(f"{name}: {seconds:.3f} s and {megabytes:.0f} MB. Ten times: {long_s:.2f} s and {long_mb:.0f} MB")
            if most:
                targets.at_most(f"{name} in R", seconds / r, round(most, 3))
            if name in REPEATED:
                targets.at_most(f"{name} again, in hundredths of R", 100 * again / r, round(10 * most, 2))
            targets.at_most(f"{name}, times as long at ten times", long_s / seconds, 12)
            if name == "blocks()":
                targets.at_most("MB for blocks() at ten times", long_mb, 500)
        held_up(targets, folders[1])


if __name__ == "__main__":
    main()
