"""`python -m tests.releases.sample` keeps a small study by this version, with model-written words, for later ones."""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import oz_jupyter as oz
from oz_jupyter.analysis.reader import EXPORTS
from oz_jupyter.files.home import StudyHome
from oz_jupyter.model.inclusion import EVERYTHING
from tests.designs import write
from tests.training.trainee import Trainee
from tests.wire import Wire

FRAMES = [name for name in EXPORTS if name != "codebook"]
FILES = {
    "study.toml": """seed = 7

[assistant]
backend = "rehearsal"
context = "notebook"
record = true
completions = true
tools = "tools.py"

[conditions.reviewed]
level = "review"

[tasks.double]
prompt = "Write double(x)."
code = "def double(x): ..."
tests = "test_double.py"

[forms.trust]
points = 7
items.rely = "I could rely on it."
scales.trust = {items = ["rely"]}

[design]
within = ["reviewed"]
consent = "May we record this session?"
after_block = ["trust"]
debrief = "A person checked the replies."
""",
    "test_double.py": "def test_two():\n    assert double(2) == 4\n",
    "tools.py": 'def stock(item: str) -> int:\n    """How many there are."""\n    return 3\n',
    "drills/short.toml": '[[turns]]\nsay = "Are you open today?"\nreference = "Until five."\n',
    "talk.csv": "session,speaker,text\n007,user,Où est la gare ?\n007,assistant,À gauche 👈\n",
}
TELEMETRY = [
    {"type": "snapshot", "cells": [{"id": "c1", "source": "x = 1"}]},
    {"type": "edit", "cell": "c1", "start": 4, "end": 5, "text": "2", "by": "typing"},
    {"type": "cells", "by": "typing", "order": ["c1", "c2"], "added": [{"id": "c2", "source": "y"}]},
    {"type": "select", "cell": "c2"},
    {"type": "run", "by": "typing", "cell": "c2", "source": "y"},
    {"type": "fail", "cell": "c2", "error": "NameError"},
    {"type": "run", "by": "typing", "cell": "c1", "source": "x = 2"},
    {"type": "finish", "cell": "c1"},
    {"type": "copy", "place": "notebook", "text": "x"},
    {"type": "paste", "place": "chat", "text": "x"},
    {"type": "focus", "place": "away"},
    {"type": "idle", "idle": True},
]


def rows(study, frame):
    """Other events' data is private, and is checked against the file instead."""
    found = getattr(study, frame)(**{} if frame == "drills" else {"include": EVERYTHING})
    found = found.drop(columns="data") if frame == "events" else found
    return json.loads(found.to_json(orient="records", date_format="iso", date_unit="us", default_handler=str))


def begin(study, name):
    session = study.session(name)
    session.proceed()
    return session


def work(session):
    with Wire.of(session.link()) as page:
        seen = {"client_time": "2026-01-01T12:00:00Z", "view": "a1"}
        assert page.ask("proceed", page=None, action="start")["type"] == "ack"
        assert page.ask("track", items=[each | seen for each in TELEMETRY])["type"] == "ack"
        assert page.ask("tell", text="May I take a break?")["type"] == "ack"
        session.direct("pause", reason="A break.")
        session.direct("resume")
        session.set(level="auto")
        assert page.ask("complete", cell="c1", prefix="[[say 2 * x]]", suffix="")["type"] == "ack"
        page.until(lambda frame: frame.get("completion"))
    session.set(level="review")
    turn = session.send('[[tool stock {"item": "pens"}]]')
    turn.wait_permission(30).allow()
    turn.wait_draft(30)
    turn.approve("Three pens.")
    turn = session.send("[[say Use a loop.]]")
    for decide in (lambda: turn.reject("Shorter."), turn.approve):
        turn.wait_draft(30)
        decide()
    session.set(level="auto")
    session.send("[[say Multiply by two.]]", {"slider": 0.5}).wait_reply(30)
    session.send("[[slow 3]]").wait_reply(30)
    session.set(stages=[{"backend": "rehearsal"}, {"backend": "rehearsal", "role": "review"}], pacing={"wait_s": 0.1})
    session.send("[[say Checked twice.]]").wait_reply(30)
    session.set(stages=[], pacing=None, rules=[{"kind": "odd", "pattern": "fail", "level": "auto"}])
    with suppress(oz.OzError):
        session.send("[[fail 500]]").wait_draft(30)
    session.reply("Let me see.")
    session.set(level="manual", rules=[])
    for text in ("Thanks.", "=1+1"):
        session.send(text)
    session.reply("You are welcome.", {"cards": [1, 2]}, merge=True)
    session.log("note", mood="calm")
    session.proceed(code="def double(x): return 2 * x")
    session.proceed({"rely": 6})
    session.proceed()


def fill(study, folder):
    work(first := begin(study, "P01"))
    study.grade()
    first.label(1, "stock", coder="model")
    study.rerun("rehearsal", first.turns().iloc[1:2])
    (gone := begin(study, "P02")).send("Erase this.").wait_draft(30)
    gone.withdraw()
    study.import_log(folder / "talk.csv", "transcript")
    Trainee(study.drill("T01", "short", speed=10_000)).play(lambda prompt, draft: "Until five.")
    study.classroom(["T01", "T02"]).next_round("Ask the way.")
    (unfinished := begin(study, "P03")).send("[[say Still waiting.]]").wait_draft(30)
    unfinished.link()


def main():
    kept = Path(__file__).parent / oz.__version__
    if kept.exists():  # What a release wrote is never written again.
        return
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["OZ_HOME"], folder = scratch, Path(scratch, "study")
        write(folder, FILES)
        with oz.Study(folder) as study:
            fill(study, folder)
        with closing(sqlite3.connect(folder / "log.sqlite")) as db:
            db.execute("VACUUM")
        shutil.copytree(folder, kept / "study", ignore=shutil.ignore_patterns(".lock", "__pycache__"))
        shutil.copy(StudyHome.of(folder).path / "seats.json", kept)
        tables = (f'"{name}": [\n' + ",\n".join(map(json.dumps, rows(study, name))) + "\n]" for name in FRAMES)
        (kept / "frames.json").write_text("{\n" + ",\n".join(tables) + "\n}\n")


if __name__ == "__main__":
    main()
