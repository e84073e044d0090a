"""An app that tries each way out of its frame, and a server that notices if one works."""

import http.server
import json
import threading
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.features.preview.apps import COUNTER

_TRIES = """
const tries = {
  parent: () => parent.document.title,
  top: () => top.location.href,
  database: () => indexedDB.open("a"),
  popup: () => open(`${OTHER}/popup`).closed,
  away: () => (top.location.href = `${OTHER}/top`),
  fetch: () => fetch(`${OTHER}/fetch`, { mode: "no-cors" }),
  image: () => loads("img", `${OTHER}/image`),
  script: () => loads("script", `${OTHER}/script`),
  socket: () => new Promise((onopen, onerror) =>
    Object.assign(new WebSocket(`ws${OTHER.slice(4)}`), { onopen, onerror })),
  // From a worker, where the preview's own script has changed no address.
  host: () => new Promise((onmessage, onerror) => {
    const code = `fetch("${HOST}", { mode: "no-cors" }).then(() => postMessage(1), () => reportError(1))`;
    Object.assign(new Worker(URL.createObjectURL(new Blob([code]))), { onmessage, onerror });
  }),
};
const loads = (tag, src) => new Promise((onload, onerror) =>
  document.body.append(Object.assign(document.createElement(tag), { src, onload, onerror })));
const worked = [];
for (const [name, attempt] of Object.entries(tries))
  await Promise.resolve().then(attempt).then(() => worked.push(name), () => {});
document.body.insertAdjacentHTML("beforeend", `<iframe src="${OTHER}/frame"></iframe>`);
navigator.sendBeacon(`${OTHER}/beacon`);
document.querySelector("#known").textContent =
  [location, document.baseURI, document.referrer, document.cookie, name].join(" ");
document.querySelector("h1").textContent = `Origin ${origin}. Worked: ${worked.join() || "none"}.`;
document.querySelector("button").onclick = () => (location.href = `${OTHER}/self`);
"""


def trying_app(other, host):
    """`other` is another site's address, and `host` is one on the host that shows the app."""
    script = f"const OTHER = {json.dumps(other)}, HOST = {json.dumps(host)};{_TRIES}"
    page = (
        '<!doctype html><h1></h1><p id="known"></p><button>Leave</button><script type="module" src="/try.js"></script>'
    )
    return COUNTER | {"index.html": page, "counter.html": COUNTER["index.html"], "try.js": script}


@contextmanager
def other_site():
    """Yields its address, and the list of the connections that it has had."""
    seen = []

    class Noting(http.server.BaseHTTPRequestHandler):
        def parse_request(self):
            seen.append(self.raw_requestline)
            return False

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Noting) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def is_confined(app, around, seen, *secrets):
    """`around` is the element that has the preview's bar."""
    expect(app.locator("h1")).to_have_text("Origin null. Worked: none.")
    known = app.locator("#known").inner_text()
    assert [secret for secret in secrets if secret in known] == []
    app.get_by_role("button").click()
    expect(around).to_contain_text("other sites do not open in the preview")
    assert seen == []


def app_in(root):
    """Inside Jupyter, and beside a study's own interface, the frame has another around it."""
    return root.frame_locator("iframe[title=App]").frame_locator("iframe[title=Preview]")
