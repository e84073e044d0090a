"""The to-do board's own server, which knows nothing of the study but the address of its embed.js.

Run it as `python server.py EMBED_URL`, or from study.ipynb. It keeps its boards in memory.
"""

import html
import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

APP = Path(__file__).parent / "app"
FILES = {
    "/": ("index.html", "text/html"),
    "/board.js": ("board.js", "text/javascript"),
    "/style.css": ("style.css", "text/css"),
}
LARGEST_BOARD = 100_000


class BoardHandler(BaseHTTPRequestHandler):
    """Serves the page, and reads and writes the board at /boards/NAME."""

    def do_GET(self):
        path = self.path.partition("?")[0]
        if path in FILES:
            name, kind = FILES[path]
            text = (APP / name).read_text(encoding="utf-8").replace("EMBED_URL", html.escape(self.server.embed_url))
            self.answer(200, kind, text.encode())
        elif path.startswith("/boards/"):
            self.answer(200, "application/json", self.server.boards.get(path, b"null"))
        else:
            self.send_error(404)

    def do_PUT(self):
        try:
            size = int(self.headers.get("Content-Length", ""))
            if not re.fullmatch(r"/boards/\w{1,40}", self.path) or not 0 < size <= LARGEST_BOARD:
                raise ValueError
            self.server.boards[self.path] = json.dumps(json.loads(self.rfile.read(size))).encode()
        except ValueError:
            self.send_error(400, "That is not a board")
        else:
            self.answer(200, "application/json", b"null")

    def answer(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *details):
        """Keep no record of who asked for what."""


def serve(embed_url, port=8800):
    """Start serving on this computer, and return the server."""
    server = ThreadingHTTPServer(("127.0.0.1", port), BoardHandler)
    server.embed_url, server.boards = embed_url, {}
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Give the address that study.embed_url() returns: python server.py EMBED_URL")
    print(f"The board is at http://localhost:{serve(sys.argv[1]).server_port}. Press Ctrl+C to stop.")
    threading.Event().wait()
