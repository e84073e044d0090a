"""`turns()` on a log of a million events, against reading the same log with pandas alone."""

import json
import sqlite3
import statistics
import time
from contextlib import closing
from datetime import UTC, datetime
from random import Random

import pandas as pd

import oz_jupyter as oz
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.drafts import DraftReady, DraftStarted
from oz_jupyter.core.events.sessions import SessionConfigured, SessionStarted
from oz_jupyter.core.events.turns import TurnAnswered, TurnAsked
from oz_jupyter.core.parts import parts_of
from oz_jupyter.features.notebook.events import CellEdited
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.store import Entry, Store
from tests.benchmarks.apart import apart, cost
from tests.benchmarks.targets import benchmark

SESSIONS, TURNS, EVENTS = 500, 50_000, 1_000_000
WORDS = ["the", "table", "sort", "column", "why", "does", "this", "fail", "value", "index", "return", "date", "café"]


def write(folder):
    """Reviewed turns of four events each, in sessions that are all still open, with keystrokes between them."""
    store, dice, now = Store(folder), Random(0), datetime.now(UTC)
    edits, extra = divmod(EVENTS - 2 * SESSIONS - 4 * TURNS, TURNS)
    typed = PendingEvent(CellEdited(client_time=now, view="a", by="typing", start=9, end=9, cell="c1", text="x"))
    for number in range(SESSIONS):
        started = SessionStarted(participant=f"P{number}", sitting=1, purpose="study", oz_version=oz.__version__)
        events = [PendingEvent(started), PendingEvent(SessionConfigured(settings=FEATURES.settings_type()))]
        for turn in range(1, TURNS // SESSIONS + 1):
            prompt, reply = (parts_of(" ".join(dice.choices(WORDS, k=size))) for size in (15, 80))
            bodies = (
                TurnAsked(parts=prompt, level="review", backend="coder"),
                DraftStarted(attempt=1, backend="coder", rehearsal=False),
                DraftReady(attempt=1, parts=reply),
                TurnAnswered(parts=reply, decision="approved", source="coder", operator="owner", attempt=1),
            )
            events += [typed] * (edits + (extra > 0)) + [PendingEvent(body, turn) for body in bodies]
            extra -= 1
        store.append([Entry(f"P{number}", events)])
    store.close()


def with_pandas(folder):
    with closing(sqlite3.connect(folder / "log.sqlite")) as db:
        rows = pd.read_sql("SELECT * FROM events", db)
    contents = rows.content.fillna("{}")
    return pd.json_normalize([json.loads(a) | json.loads(b) for a, b in zip(rows.data, contents, strict=True)])


def with_oz(folder):
    return oz.read(folder).turns()


def measured(load, folder):
    assert oz.read  # Imported before the clock starts.
    return cost(lambda: len(load(folder)))


def refreshes(folder):
    with oz.Study(folder) as study:
        frames, times = oz.read(folder), []
        frames.turns()
        for number in range(21):
            session = study.session(f"P{number * 20}")
            session.send("one more"), session.reply("yes")
            began = time.perf_counter()
            assert len(frames.turns()) == TURNS + number + 1
            times.append(time.perf_counter() - began)
    return statistics.median(times)


def digest(folder):
    """As any engine leaves a log. This one was written around it."""
    oz.Study(folder).close()


def main():
    with benchmark() as targets:
        apart(write, folder := targets.scratch / "study")
        apart(digest, folder)
        events, bare_s, bare_mb = apart(measured, with_pandas, folder)
        turns, oz_s, oz_mb = sorted(apart(measured, with_oz, folder) for _ in range(3))[1]
        refresh_s = apart(refreshes, folder)
        print(f"{events:,} events with {turns:,} turns. read_sql and json_normalize: {bare_s:.1f} s, {bare_mb:.0f} MB")
        print(f"turns(): {oz_s:.2f} s, {oz_mb:.0f} MB, and {refresh_s * 1000:.0f} ms after one new turn")
        targets.at_least("times as fast as pandas", bare_s / oz_s, 20)
        targets.at_most("share of its memory", oz_mb / bare_mb, 0.5)
        targets.at_least("times as fast after one new turn", oz_s / refresh_s, 20)


if __name__ == "__main__":
    main()
