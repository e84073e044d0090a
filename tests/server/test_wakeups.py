"""A panel of the whole study is told of other sessions at a pace, and of the one that it watches at once."""

import json

from oz_jupyter.server import wakeups
from tests.wire import Wire


def waiting(frame):
    return {view["id"]: view["open_turns"] for view in frame.get("sessions", ())}


def test_the_watched_session_does_not_wait_for_the_list(study, monkeypatch):
    monkeypatch.setattr(wakeups, "LIST_EVERY_S", 3600)
    first, second, third = (study.session(name) for name in ("P01", "P02", "P03"))
    with Wire.of(study.link("operator"), watch="P01") as panel:
        panel.catch_up()
        for session in (third, third, first):
            session.send("Hello")
        assert waiting(panel.until(lambda frame: "P01" in waiting(frame))) == {"P01": 1, "P03": 2}
        panel.socket.send(json.dumps({"type": "watch", "session": "P02"}))
        panel.catch_up()
        second.send("Hello")
        assert panel.until(lambda frame: frame.get("turns"))["watching"] == "P02"


def test_the_last_of_a_rush_of_changes_reaches_the_list(study):
    session = study.session("P01")
    with Wire.of(study.link("operator")) as panel:
        for _ in range(20):
            session.send("Hello")
        assert panel.until(lambda frame: waiting(frame).get("P01") == 20)["watching"] is None
