"""A researcher's own web app, on another site than the study."""

import runpy
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from oz_jupyter.files.template_changes import SOURCES
from tests.browser.chromium import LAN_NAME
from tests.browser.panels import Assistant


class WebApp(ThreadingHTTPServer):
    """Serves `pages`, with the study's address in place of EMBED_URL."""

    def __init__(self, embed_url):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.embed_url, self.pages, self.policy = embed_url, {}, None
        self.origin = f"http://{LAN_NAME}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.pages.get(self.path.partition("?")[0], "").replace("EMBED_URL", self.server.embed_url)
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        if self.server.policy:
            self.send_header("Content-Security-Policy", self.server.policy)
        self.end_headers()
        self.wfile.write(f"<!doctype html><meta name=viewport content='width=device-width'>{body}".encode())

    def log_message(self, *args):
        pass


@contextmanager
def board_of(study, folder):
    """Runs the template's own server on a free port, and yields its address."""
    server = runpy.run_path(str(SOURCES / "board" / "server.py"))["serve"](study.embed_url(), port=0)
    file = folder / "study.toml"
    file.write_text(file.read_text().replace("localhost:8800", f"{LAN_NAME}:{server.server_port}"))
    try:
        yield f"http://{LAN_NAME}:{server.server_port}/"
    finally:
        server.shutdown()
        server.server_close()


def frame_of(page):
    return page.locator("iframe[title=Assistant]")


def panel_in(page):
    return Assistant(frame_of(page).content_frame.locator("body"))


def recorded_in(root):
    """The body of the recording that a panel shows."""
    return root.locator("iframe[title$=page]").content_frame.locator("iframe").first.content_frame.locator("body")
