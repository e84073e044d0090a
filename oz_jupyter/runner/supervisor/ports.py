"""Connections between the place and Oz. Each is one more call at Oz's socket, which opens with a line of JSON."""

from __future__ import annotations

import json
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable


def in_thread(work: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


class Ports:
    """Forwards connections between the place and Oz."""

    def __init__(self, link: Path) -> None:
        self._link = link
        self._open: dict[str, int | str] = {}

    def call_oz(self, **opening: object) -> socket.socket:
        try:
            # Where no Unix socket can be carried in, Oz leaves an address, which changes when it restarts.
            host, port, opening["token"] = (self._link / "address").read_text().split()
            connection = _connect(int(port), host)
        except FileNotFoundError:
            connection = _connect(str(self._link / "socket"))
        connection.sendall(json.dumps(opening).encode() + b"\n")
        return connection

    def listen(self, name: str, path: str | None) -> int | str:
        """Return a port or socket that leads to Oz. It stays open, so the program finds a restarted Oz there too."""
        if name not in self._open:
            server = socket.socket(socket.AF_UNIX if path else socket.AF_INET)
            server.bind(path or ("127.0.0.1", 0))
            server.listen(64)
            self._open[name] = path or server.getsockname()[1]
            in_thread(self._accept, server, name)
        return self._open[name]

    def connect(self, name: str, address: int | str) -> None:
        in_thread(self._carry, _connect(address), name)

    def _accept(self, server: socket.socket, name: str) -> None:
        while True:
            try:
                in_thread(self._carry, _promptly(server.accept()[0]), name)
            except (OSError, RuntimeError):  # Out of descriptors or threads, which may pass.
                time.sleep(0.1)

    def _carry(self, near: socket.socket, name: str) -> None:
        with near, suppress(OSError), self.call_oz(port=name) as far:
            outward = threading.Thread(target=_copy, args=(near, far, socket.SHUT_WR), daemon=True)
            outward.start()
            _copy(far, near, socket.SHUT_RDWR)
            outward.join()


def _connect(address: int | str, host: str = "127.0.0.1") -> socket.socket:
    if isinstance(address, int):
        return _promptly(socket.create_connection((host, address)))
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(address)
    except OSError:
        connection.close()
        raise
    return connection


def _promptly(connection: socket.socket) -> socket.socket:
    if connection.family != socket.AF_UNIX:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def _copy(source: socket.socket, target: socket.socket, then: int) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(then)
