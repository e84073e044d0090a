"""What ten times the events cost, in one ever longer session and in ever more sessions."""

from contextlib import closing

import numpy as np

import oz_jupyter as oz
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.drafts import DraftReady, DraftStarted
from oz_jupyter.core.events.turns import TurnAnswered, TurnAsked
from oz_jupyter.core.parts import parts_of
from oz_jupyter.log.store import Entry, Store
from tests.benchmarks.apart import apart, cost
from tests.benchmarks.targets import benchmark

SHAPES = {"one session": ((1, 2500), (1, 25_000)), "many sessions": ((50, 50), (500, 50))}
"""Sessions, and the turns of each, which have four events."""
JOBS = ("open and answer", "turns", "sessions", "events")


def events(turn):
    asked, drafted = parts_of(f"How do I sort table {turn}?"), parts_of(f"Use sort_values on table {turn}.")
    yield TurnAsked(parts=asked, level="review", backend="rehearsal")
    yield DraftStarted(attempt=1, backend="rehearsal", rehearsal=True)
    yield DraftReady(attempt=1, parts=drafted)
    yield TurnAnswered(parts=drafted, decision="approved", source="rehearsal", attempt=1)


def write(folder, sessions, turns):
    names = [f"P{at}" for at in range(sessions)]
    with oz.Study(folder) as study:
        for name in names:
            study.session(name)
    with closing(Store(folder)) as store:
        for name in names:
            store.append([Entry(name, [PendingEvent(body, at + 1) for at in range(turns) for body in events(at)])])


def do(job, folder):
    if job != JOBS[0]:
        assert len(getattr(oz.read(folder), job)())
        return
    with oz.Study(folder) as study:
        turn = study.session("P0").send("One more?")
        study.session("P0").reply("Yes.")
        turn.wait_reply(60)


def measure(job, tiny, folder):
    """In a fresh process, after the same on a tiny log, so that imports do not flatter the ratio."""
    do(job, tiny)
    return cost(do, job, folder)[1:]


def main():
    with benchmark() as targets:
        apart(write, tiny := targets.scratch / "tiny", 1, 2)
        for shape, sizes in SHAPES.items():
            folders = [targets.scratch / f"{sessions}x{turns}" for sessions, turns in sizes]
            for folder, size in zip(folders, sizes, strict=True):
                apart(write, folder, *size)
            for job in reversed(JOBS):
                for folder in folders if job == JOBS[0] else ():  # Until here, the frames had no kept rows.
                    apart(do, job, folder)
                runs = [[apart(measure, job, tiny, each) for each in folders] for _ in range(3)]
                (short_s, short_mb), (long_s, long_mb) = np.mean(runs, axis=0)
                print(f"{shape}, {job}: {short_s:.2f} to {long_s:.2f} s, {short_mb:.0f} to {long_mb:.0f} MB")
                targets.at_most(f"times the time ({shape}, {job})", long_s / short_s, 12)
                targets.at_most(f"times the memory ({shape}, {job})", long_mb / short_mb, 12)


if __name__ == "__main__":
    main()
