"""A participant's panel and an operator's, for tests with no browser."""

import json
from datetime import UTC, datetime

import pytest

from tests.wire import Wire

CELLS = [
    {"id": "load", "source": "df = load('private.csv')"},
    {"id": "sort", "source": "df.sort('date')", "output": "Traceback", "error": "AttributeError: sort"},
]


class Pane(Wire):
    """A participant's panel with a notebook beside it, as far as the server can tell."""

    def tell(self, type, **fields):
        self.socket.send(json.dumps({"type": type, **fields}))

    def claim(self, host="panel"):
        self.tell("claim", host=host)
        return self.until(lambda frame: frame["type"] == "lead")["on"]

    def report(self, type, view="a1", **fields):
        item = {"type": type, "view": view, "client_time": datetime.now(UTC).isoformat(), **fields}
        answer = self.ask("track", items=[item])
        assert answer["type"] == "ack", answer

    def open(self):
        assert self.claim()
        self.report("snapshot", notebook="task.ipynb", cells=CELLS, active="sort")
        return self

    def say(self, text):
        self.ask("send", text=text, context={"type": "context", "cells": CELLS, "active": "sort"})

    def parts(self, type):
        """Of the assistant's messages, as they stand."""
        self.catch_up()
        messages = {each["id"]: each for frame in self.frames for each in frame.get("messages", [])}
        replies = [each for each in messages.values() if each["author"] == "assistant"]
        return [part for each in replies for part in each["parts"] if part["type"] == type]


@pytest.fixture
def start(study):
    """A session, its participant's panel with the notebook open, and its operator's link."""
    wires = []

    def start(**settings):
        session = study.session("P01", **settings)
        wires.extend([Pane.of(session.link()).open(), Pane.of(session.link("operator"))])
        return session, *wires[-2:]

    yield start
    for wire in wires:
        wire.socket.close()


@pytest.fixture
def logged(study):
    return lambda kind: study.events().query("kind == @kind", local_dict={"kind": kind}).data.tolist()
