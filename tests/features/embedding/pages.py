"""A web page that holds the assistant, as far as the server can tell."""

import json

from tests.panel_fixtures import Pane
from tests.processes import until


def tool(name="move", schema=None, **fields):
    text = json.dumps({"type": "object"} if schema is None else schema)
    return {"name": name, "description": "Moves.", "schema_text": text, "read_only": False} | fields


class WebPage(Pane):
    def offer(self, *tools, view="one", removed=()):
        self.tell("offer page", view=view, page=None, tools=tools, removed=removed)
        self.tell("use page")
        self.catch_up()
        return self

    def show(self, state):
        self.tell("page state", state=state)
        self.catch_up()

    def calls(self):
        self.catch_up()
        return [frame for frame in self.frames if frame["type"] == "page call"]

    def finish(self, output):
        [*_, call] = until(self.calls)
        self.ask("finish call", call=call["call"], outcome="ok", output=output)
