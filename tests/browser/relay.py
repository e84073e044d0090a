"""A network between a browser and a study's port, which a test can cut."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, link):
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
        with suppress(OSError):
            while data := source.recv(65536):
                if not (answers and self._deaf):
                    sink.sendall(data)
        _close(sink)


def _close(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
