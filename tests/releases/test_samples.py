"""What each release stored opens whole."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import oz_jupyter as oz
from oz_jupyter.log.reading import LogReader
from oz_jupyter.server.storage.filing import open_store
from tests.docs.manual import example
from tests.log.files import searchable
from tests.releases.frames import EVERYBODY, FRAMES, rows
from tests.wire import Wire

SAMPLES = sorted(path.parent for path in Path(__file__).parent.glob("*/frames.json"))
# `events()` has only a summary of these.
SUMMED_UP = ("project.", "prepared.", "change.", "product.requested")
SUMMED_UP += ("attachment.stored", "draft.unseen", "recording.transcribed")


@pytest.fixture(params=SAMPLES, ids=lambda path: path.name)
def sample(request, folder):
    shutil.copytree(request.param / "study", folder)
    return request.param


def stored_events(folder):
    """Returns each event's kind and fields, read without Oz."""
    if (folder / "log.sessions").exists():
        script = example("format", "python") + "import sys; print(json.dumps(list(read_events(Path(sys.argv[1])))))"
        read = json.loads(subprocess.check_output([sys.executable, "-I", "-S", "-c", script, folder]))
        events = sorted(read, key=lambda event: event["seq"])
        return [(event["kind"], event["data"] | (event["content"] or {})) for event in events]
    with closing(sqlite3.connect(folder / "log.sqlite")) as db:
        found = db.execute("SELECT kind, data, coalesce(content, '{}') FROM events ORDER BY seq")
        return [(kind, json.loads(data) | json.loads(content)) for kind, data, content in found]


def migrate(folder):
    """As an engine does first, which would then log more."""
    open_store(folder).close()


def within(now, then):
    """Of `now`, only the keys that `then` has, since a later release may add some."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: within(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(within, now, then))
    return now


def test_this_version_has_a_sample():
    assert oz.__version__ in [each.name for each in SAMPLES], "Run: make pins"


def test_the_sample_has_every_kind_of_event_of_its_release(sample, folder):
    stored = {"user" if kind.startswith("user.") else kind for kind, _ in stored_events(folder)}
    assert stored == set((sample / "kinds.txt").read_text().split())


@pytest.mark.parametrize("migrated", [False, True], ids=["as it is", "migrated"])
def test_every_frame_has_the_rows_that_it_had(sample, folder, migrated):
    if migrated:
        migrate(folder)
    expected = json.loads((sample / "frames.json").read_text())
    for change in json.loads((sample / "changes.json").read_text()) if (sample / "changes.json").exists() else ():
        for row in change["rows"]:
            expected[change["frame"]][row] |= change["now"]
    study = oz.read(folder)
    for frame, then in expected.items():
        assert then and within(rows(study, frame), then) == then, frame


@pytest.mark.parametrize("migrated", [False, True], ids=["as it is", "migrated"])
def test_every_stored_field_is_read(sample, folder, migrated):
    stored = stored_events(folder)
    if migrated:
        migrate(folder)
    shown = oz.read(folder).events(include=EVERYBODY).data
    for now, event, (kind, then) in zip(shown, LogReader(folder).events(), stored, strict=True):
        if kind.startswith("user."):
            then = then.get("data", {})
        elif kind.startswith(SUMMED_UP):
            now = event.body.model_dump(mode="json")
        elif parts := then.pop("parts", None):  # `events()` gives a message's text and data apart from its other parts.
            then["text"] = "".join(part["text"] for part in parts if part["type"] == "text")
            then["data"] = next((part["data"] for part in parts if part["type"] == "data"), None)
            if rest := [part for part in parts if part["type"] not in ("text", "data")]:
                then["parts"] = rest
        assert within(now, then) == then, kind


def test_an_unfinished_session_carries_on_through_its_old_link(sample, folder, oz_home):
    """The engine refuses a log with a kind of event that it does not know, so this shows that it knows them all."""
    oz.Study(folder).close()
    [home] = oz_home.glob("studies/*")
    seats = json.loads(Path(shutil.copy(sample / "seats.json", home)).read_text())
    [token] = [token for token, seat in seats.items() if seat["session"] == "P03"]
    with oz.Study(folder) as study:
        study.session("P03").set(level="auto")
        with Wire.of(study.session("P01").link().partition("#")[0] + "#" + token) as participant:
            study.session("P03").send("[[say Welcome back.]]").wait_reply(30)
            replies = [text for author, text in participant.transcript() if author == "assistant"]
        assert replies == ["Still waiting.", "Welcome back."]
        assert study.report(folder / "report.html") and (folder / "report.html").exists()


def test_each_participant_can_be_erased(sample, folder):
    words = ["Three pens.", "Try a list.", "They seem lost.", "Backstage.", "x = 3", "Still waiting.", "calm"]
    assert all(word.encode() in searchable(folder) for word in words)
    with oz.Study(folder) as study:
        people = study.sessions(include=EVERYBODY).query("purpose == 'study' and status != 'withdrawn'").participant
        for person in people:
            study.session(person).withdraw()
    stored = searchable(folder / "log.sessions") + (folder / "log.sqlite").read_bytes()
    assert [word for word in words if word.encode() in stored] == []
    assert {event.session for event in LogReader(folder).stored() if event.content}.isdisjoint(people)
    after = {frame: rows(oz.read(folder), frame) for frame in FRAMES}
    assert {row["status"] for row in after["sessions"] if row["participant"] in set(people)} == {"withdrawn"}
    assert [word for word in words if word in json.dumps(after)] == []
    oz.Study(folder).close()
