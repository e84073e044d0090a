"""Holds a link's seat as its page would, and keeps every byte that it is sent."""

import json
import ssl
import uuid

from websockets.sync.client import connect

from oz_jupyter.core.links import LinkParts
from oz_jupyter.server.pinning import context_for


class Wire:
    def __init__(self, url, origin=None, headers=None, tls=None, source=None, **hello):
        if tls:  # This client reads and writes on two threads, and TLS 1.3's session tickets can then stall it.
            tls.maximum_version = ssl.TLSVersion.TLSv1_2
        self.socket = connect(
            url, ssl=tls, source_address=source, proxy=None, origin=origin, additional_headers=headers, max_size=None
        ).__enter__()
        self.raw = []
        self.socket.send(json.dumps({"type": "hello", **hello}))
        self.first = self.next()

    @classmethod
    def of(cls, link, **options):
        page, _, seat = link.partition("#")
        parts = LinkParts(page, *seat.split("-"))
        return cls(parts.socket, tls=context_for(parts), seat=parts.token, **options)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.socket.close()

    @property
    def frames(self):
        return [json.loads(each) for each in self.raw]

    def next(self):
        self.raw.append(self.socket.recv(30))
        return json.loads(self.raw[-1])

    def until(self, wanted):
        while not wanted(frame := self.next()):
            pass
        return frame

    def ask(self, type, **fields):
        """The ack or refusal."""
        request = {"type": type, "id": uuid.uuid4().hex} | fields
        self.socket.send(json.dumps(request))
        return self.until(lambda frame: frame.get("id") == request["id"])

    def catch_up(self):
        self.socket.send(json.dumps({"type": "ping"}))
        self.until(lambda frame: frame["type"] == "pong")

    def transcript(self):
        """What a participant's panel would show by now."""
        self.catch_up()
        messages = {}
        for frame in self.frames:
            if frame["type"] == "chat":
                messages = ({} if frame["fresh"] else messages) | {each["id"]: each for each in frame["messages"]}
        return [(each["author"], text(each["parts"])) for _, each in sorted(messages.items())]


def text(parts):
    return "".join(part["text"] for part in parts if part["type"] == "text")
