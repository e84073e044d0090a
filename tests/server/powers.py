"""Who may do what. A new request is the owner's alone until it is listed here."""

from typing import get_args

from oz_jupyter.server.protocol import ClientMessage
from tests.features.training.trainee import board_link

REQUESTS = {
    each.model_fields["type"].default: each
    for each in get_args(get_args(ClientMessage)[0])
    if "id" in each.model_fields
}
READING = {"list files", "read files", "open preview", "watch preview", "close preview", "read attachment"}
PARTICIPATING = {"keep storage", "send", "stop", "track", "complete", "note", "proceed", "hand in", "quit", "tell"}
PARTICIPATING |= {
    "fetch",
    "recover",
    "execute",
    "edit files",
    "settle change",
    "run project",
    "answer request",
    "show conflict",
    "finish call",
    "upload",
    "get speech",
    "keep unsent",
    "playback",
    "record piece",
    "device",
    *READING,
}
ANSWERING = {"reply", "approve", "reject", "stop", "permit", "call tool", "suggest", "notify", "steer", "halt", "undo"}
ANSWERING |= {"tag", "expand", "assign", "save", "remark", "compose change", "choose prepared", "try command", *READING}
ANSWERING |= {
    "show plan",
    "tick step",
    "show card",
    "ask permission",
    "refer",
    "try cells",
    "watch page",
    "read request",
    "upload",
    "read clip",
}
MAY = {
    "open link": {"enrol", "count visit"},
    "participant": PARTICIPATING | {"download"},
    "observer": {"download", "watch page", "read request", "read clip", *READING},
    "operator": ANSWERING | {"switch", "pause", "move", "direct", "tell", "run cell", "download"},
    "student": {"attempt", "dispute", "rewind", "download"},
    "student as participant": (PARTICIPATING - {"tell"}) | {"download"},
    "student as observer": {"download", "watch page", "read request", "read clip", *READING},
    "student as operator": ANSWERING | {"download"},
    "instructor": {"start drill", "start round", "manage", "regrade", "show marks", "rewind", "download"},
    "instructor looking in": {"download", "watch page", "read request", "read clip", *READING},
}


def seats_of(study):
    """How to open each, and the session that is its own."""
    classroom = study.classroom(list("ABCDEF"), size=3)
    classroom.next_round(level="review")
    for name in ("P01", "P02"):
        study.session(name, backend="rehearsal", level="review").send(f"[[say for {name}]]").wait_draft(30)
    first, board = classroom.seats().query("room == 1").set_index("role").link, board_link(study)
    return {
        "open link": (study.link(), {}, None),
        **{role: (study.session("P01").link(role), {}, "P01") for role in ("participant", "observer", "operator")},
        "student": (first["operator"], {}, "room1-1"),
        **{f"student as {part}": (link, {"part": part}, "room1-1") for part, link in first.items()},
        "instructor": (board, {}, "room1-1"),
        "instructor looking in": (board, {"part": "observer", "session": "room1-1"}, "room1-1"),
    }
