"""A network between a browser and a study's port, which a test can cut or make slow."""

import math
import socket
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from urllib.parse import urlsplit


class Relay:
    def __init__(self, link, round_trip_s=0, uplink=math.inf):
        """`uplink` is in bytes a second."""
        self.uplink = uplink
        self._delay_s = round_trip_s / 2
        self._target = ("127.0.0.1", urlsplit(link).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self._up = True
        self._deaf = False
        threading.Thread(target=self._accept, daemon=True).start()

    def through(self, link):
        return link.replace(f":{self._target[1]}/", f":{self._listener.getsockname()[1]}/")

    def lose_answers(self):
        """Requests still arrive, but nothing comes back, and no socket closes."""
        self._deaf = True

    def cut(self):
        self._up = False
        while self._sockets:
            _close(self._sockets.pop())

    def mend(self):
        self._up, self._deaf = True, False

    def close(self):
        _close(self._listener)
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                browser, _ = self._listener.accept()
                if not self._up:
                    browser.close()
                    continue
                server = socket.create_connection(self._target)
                self._sockets += [browser, server]
                for ends in ((browser, server, False), (server, browser, True)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink, answers):
        on_the_way = SimpleQueue()
        threading.Thread(target=_deliver, args=(on_the_way, sink), daemon=True).start()
        with suppress(OSError):
            while data := source.recv(65536):
                if not answers:
                    time.sleep(len(data) / self.uplink)
                if not (answers and self._deaf):
                    on_the_way.put((time.monotonic() + self._delay_s, data))
        on_the_way.put(None)


def _deliver(on_the_way, sink):
    with suppress(OSError):
        for due, data in iter(on_the_way.get, None):
            time.sleep(max(0, due - time.monotonic()))
            sink.sendall(data)
    _close(sink)


def _close(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
