"""Writes a study of any size as format 1 stored it: three blocks each, with a shared notebook and keystrokes.

A real engine plays the conversations. The browser's reports are then put between them, as a browser sends them.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from itertools import chain
from pathlib import Path
from random import Random
from uuid import UUID

import oz_jupyter as oz
from oz_jupyter.log.format import time_at, to_row
from oz_jupyter.log.reading import LogReader

DESIGN = """
[assistant]
backend = "rehearsal"
context = "notebook"

[conditions.automatic]
level = "auto"

[conditions.reviewed]
level = "review"

[conditions.wizard]
level = "manual"

[tasks.sort]
prompt = "Sort the list by date."

[tasks.count]
prompt = "Count the rows of each month."

[tasks.join]
prompt = "Join the two tables."

[forms.ease]
items.easy = {type = "likert", text = "It was easy."}
scales.ease = {items = ["easy"]}

[design]
within = ["automatic", "reviewed", "wizard"]
tasks = ["sort", "count", "join"]
after_block = ["ease"]
"""
SCHEMA = """
CREATE TABLE study (id TEXT NOT NULL);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, session TEXT, turn INTEGER, actor TEXT NOT NULL,
    kind TEXT NOT NULL, command TEXT, data TEXT NOT NULL, content TEXT
);
CREATE INDEX events_by_session ON events (session);
PRAGMA application_id = 0x4F5A4C47;
PRAGMA user_version = 1;
"""
WORDS = ["the", "table", "sort", "column", "why", "does", "this", "fail", "value", "index", "return", "date", "café"]
CELLS = 30


def words(dice, count):
    return " ".join(dice.choices(WORDS, k=count))


def play(folder, people, turns):
    """Returns the study's id and its events."""
    folder.mkdir()
    (folder / "study.toml").write_text(DESIGN)
    dice = Random(0)
    with oz.Study(folder) as study:
        for person in range(1, people + 1):
            session = study.session(f"P{person:02}")
            for level in study.plan(people).query("row == @person").condition:
                for _ in range(turns):
                    turn = session.send(f"{words(dice, 15)} [[say {(reply := words(dice, 60))}]]")
                    if level == "wizard":
                        session.reply(reply)
                    elif level == "reviewed":
                        turn.wait_draft(60), turn.approve()
                    turn.wait_reply(60)
                session.proceed(code="done = True")
                session.proceed({"easy": dice.randint(1, 5)})
    log = LogReader(folder)
    return log.study, list(log.stored())


def with_notebook(events, keystrokes, dice):
    """Before each message: keystrokes in three cells, two to a command, and a snapshot. It shares the cells too."""
    cells, view = [], "0"
    for event in events:
        if event.kind == "block.started":
            names = [str(UUID(int=dice.getrandbits(128))) for _ in range(CELLS)]
            cells = [
                {"id": name, "type": "code", "source": words(dice, 45), "output": words(dice, 25), "error": None}
                for name in names
            ]
            view = dice.randbytes(4).hex()
        if event.kind != "turn.asked":
            yield event
            continue
        report = event._replace(turn=None)
        told = {"client_time": time_at(event.time).isoformat().replace("+00:00", "Z"), "view": view}
        chosen = dice.sample(cells, 3)
        for at in range(keystrokes):
            if at % 2 == 0:
                report = report._replace(command=f"participant:{dice.randbytes(12).hex()}")
            cell, letter = chosen[at * 3 // keystrokes], dice.choice("etaoin shrdlu")
            when = time_at(event.time - (keystrokes - at) * 180_000 + dice.randrange(150) * 1000)
            data = {"client_time": when.isoformat().replace("+00:00", "Z"), "view": view, "type": "edit"}
            data |= {"by": "typing", "start": len(cell["source"]), "end": len(cell["source"])}
            cell["source"] += letter
            yield report._replace(kind="cell.edited", data=data, content={"cell": cell["id"], "text": letter})
        whole = {"notebook": "task.ipynb", "cells": cells, "active": chosen[0]["id"]}
        yield report._replace(
            kind="notebook.snapshot", data=told | {"type": "snapshot", "continues": False}, content=whole
        )
        shared = {"type": "context", "cells": cells, "active": chosen[0]["id"], "selection": ""}
        yield event._replace(content={"parts": [*event.content["parts"], shared]})


def renamed(events, copy):
    for event in events:
        if event.session:
            name = event.session + f"-{copy}" * bool(copy)
            data = event.data | {"participant": name} if event.kind == "session.started" else event.data
            yield event._replace(session=name, data=data)
        elif not copy:
            yield event


def write_studies(copies_in, *, people, turns, keystrokes):
    """`copies_in` has each folder, with how many times the people are repeated in it. The counts are for a block."""
    with tempfile.TemporaryDirectory() as scratch:
        study, played = play(Path(scratch, "played"), people, turns)
    for folder, copies in copies_in.items():
        folder.mkdir()
        (folder / "study.toml").write_text(DESIGN)
        dice = Random(1)
        events = (with_notebook(renamed(played, copy), keystrokes // turns, dice) for copy in range(copies))
        write_log(folder, study, chain.from_iterable(events))


def write_log(folder, study, events):
    with closing(sqlite3.connect(folder / "log.sqlite")) as db:
        db.executescript(SCHEMA)
        with db:
            db.execute("INSERT INTO study VALUES (?)", (study,))
            db.executemany("INSERT INTO events VALUES (NULL,?,?,?,?,?,?,?,?)", (to_row(event)[1:] for event in events))


def as_format_1(folder, *statements):
    """Rewrites a closed study's log as format 1, and then runs SQL on it."""
    log = LogReader(folder)
    events = list(log.stored())
    (folder / "log.sqlite").unlink()
    shutil.rmtree(folder / "log.sessions", ignore_errors=True)
    write_log(folder, log.study, events)
    with closing(sqlite3.connect(folder / "log.sqlite")) as db, db:
        for statement in statements:
            db.execute(statement)


def fetch_and_parse(folder):
    """Returns every row of a format 1 log, with its JSON parsed."""
    with closing(sqlite3.connect(folder / "log.sqlite")) as db:
        rows = db.execute("SELECT * FROM events").fetchall()
    return [(*row[:7], json.loads(row[7]), row[8] and json.loads(row[8])) for row in rows]
