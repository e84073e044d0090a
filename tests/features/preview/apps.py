"""Small apps to preview, and a panel that opens one over its socket."""

import base64
import http.client
from urllib.parse import urlsplit

from tests.wire import Wire

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
COUNTER = {
    "index.html": """<!doctype html><html lang="en"><meta charset="utf-8"><title>Counter</title>
<link rel="stylesheet" href="/style.css"><h1>Loading</h1><img src="/logo.png" alt="">
<button>Add</button> <output></output> <a href="/about">About</a>
<form action="/about/"><input name="q" aria-label="Word"></form><script type="module" src="js/main.js"></script>""",
    "style.css": "h1 { color: rgb(0, 128, 0); background: url(/logo.png) no-repeat }",
    "logo.png": PIXEL,
    "data.json": '{"title": "Zähler"}',
    "js/main.js": """import { show } from "./show.js";
import { step } from "/js/step.mjs";
document.querySelector("button").onclick = () => {
  localStorage.setItem("count", Number(localStorage.count ?? 0) + step);
  show();
};
show();
document.querySelector("h1").textContent = (await (await fetch("/data.json")).json()).title;""",
    "js/show.js": 'export const show = () => (document.querySelector("output").value = localStorage.count ?? "0");',
    "js/step.mjs": "export const step = 1;",
    "about/index.html": """<!doctype html><h1>About</h1><p></p><a href="../index.html">Back</a>
<script>document.querySelector("p").textContent = `${location.search} ${localStorage.count}`</script>""",
}
SERVER = {
    "server.js": r"""const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");
const greeting = require("greeting");
let visits = 0;
const server = require("node:http").createServer((request, response) => {
  const said = { "content-type": "text/plain" };
  if (request.url === "/crash") throw new Error("Asked to");
  if (request.url === "/count") return response.writeHead(200, said).end(`${greeting} ${++visits}`);
  if (request.url === "/headers") return response.writeHead(200, said).end(JSON.stringify(request.headers));
  if (request.url === "/echo") return request.pipe(response);
  if (request.url.startsWith("/go?")) {
    const extra = { "set-cookie": "user=ann; Path=/", "x-accel-redirect": "/", "content-security-policy": "" };
    return response.writeHead(302, { location: request.url.slice(4), ...extra }).end();
  }
  response.writeHead(200, { "content-type": "text/html" }).end(readFileSync("page.html"));
});
server.on("upgrade", (request, socket) => {
  const key = `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  const accept = createHash("sha1").update(key).digest("base64");
  socket.write(`HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n`);
  socket.write(`Sec-WebSocket-Accept: ${accept}\r\n\r\n`);
  socket.on("data", (frame) => {
    const text = frame.subarray(6).map((byte, at) => byte ^ frame[2 + (at % 4)]);
    socket.write(Buffer.concat([Buffer.from([frame[0], text.length]), text]));
  });
  socket.on("error", () => {});
});
server.listen(process.env.PORT);""",
    "page.html": """<!doctype html><h1></h1><p></p><script type="module">
document.querySelector("h1").textContent = await (await fetch("/count", { method: "POST", body: "{}" })).text();
const socket = new WebSocket(`ws://${location.host}/live`);
socket.onopen = () => socket.send("Echo");
socket.onmessage = ({ data }) => (document.querySelector("p").textContent = data);
</script>""",
    "node_modules/greeting/index.js": 'module.exports = "Hello";',
    ".gitignore": ".env\n",
    ".env": "KEY=the researcher's",
}
NODE = {"command": "node server.js", "port": 3000}


class Viewer(Wire):
    """A panel with a preview open."""

    def show(self, view="1", **more):
        """The answer to opening it."""
        self.base = f"http://127.0.0.1:{self.socket.remote_address[1]}/preview/"
        answer = self.ask("open preview", **{"view": view, "project": 1, "base": self.base} | more)
        self.status = answer.get("preview")
        return answer

    def wait(self, state, other_than=None):
        while self.status["state"] != state or self.status["stamp"] == other_than:
            self.status = self.ask("watch preview", view="1", seen=self.status)["preview"]
        return self.status

    def get(self, path="", method="GET", body=None, **headers):
        url = urlsplit(self.base)
        connection = http.client.HTTPConnection(url.netloc, timeout=30)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, f"{url.path}{self.status['key']}/{path}", body, named)
        response = connection.getresponse()
        response.text = response.read().decode(errors="replace")
        connection.close()
        return response
