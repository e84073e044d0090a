"""A study's frames as JSON rows, in the form that a sample keeps them."""

import json

FRAMES = (
    *("turns", "drafts", "tool_calls", "code_events", "suggestions", "cells", "blocks", "answers", "scores"),
    *("sessions", "events", "labels", "reruns", "drills"),
    *("file_changes", "file_lines", "runs", "permissions", "attachments", "recordings", "transcript"),
)
EVERYBODY = ["pilot", "practice", "bot", "withdrawn", "excluded", "repeated"]


def rows(study, frame):
    """Return one frame's rows. An event's `data` is left out, since a test compares it with the database."""
    found = getattr(study, frame)(**{} if frame == "drills" else {"include": EVERYBODY})
    found = found.drop(columns="data") if frame == "events" else found
    return json.loads(found.to_json(orient="records", date_format="iso", date_unit="us", default_handler=str))
