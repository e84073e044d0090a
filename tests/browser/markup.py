"""Text that must stay text, and words that must stay backstage."""

import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HTML = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"
TELLTALES = re.compile(
    r"wizard|operator|backend|draft|backstage|rehearsal|harness|curtain|level|(?<![a-z])oz", re.IGNORECASE
)


class ImageServer(ThreadingHTTPServer):
    """Stands for another site, and notes what is asked of it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.paths = []
        self.url = url = f"http://127.0.0.1:{self.server_port}"
        self.markup = f'![a chart]({url}/1.png) <img src="{url}/2.png"> ![by reference][r]\n\n[r]: {url}/3.png'

    def fetched_by(self, page):
        """What has been asked for, once an image that the page is told to load has shown that it could be."""
        load = "url => new Promise(done => Object.assign(new Image(), {onerror: () => done(), src: url}))"
        page.evaluate(load, f"{self.url}/control")
        self.paths.remove("/control")
        return self.paths


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_error(404)

    def log_message(self, *args):
        pass
