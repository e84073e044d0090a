"""Speech made by espeak-ng, and a server that follows OpenAI's documents for its audio API."""

import base64
import io
import json
import subprocess
import threading
import wave
from contextlib import contextmanager
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.wire import Wire

WEBM = b"\x1a\x45\xdf\xa3"
RATE = 22_050


def said(*script):
    """A WAV file of these sentences, and of silences given in seconds."""
    frames = b""
    for item in script:
        if isinstance(item, str):
            made = subprocess.run(
                ["espeak-ng", "-v", "en-us", "-s", "140", "--stdout", item], capture_output=True, check=True
            )
            frames += made.stdout[44:]
        else:
            frames += bytes(2 * int(RATE * item))
    with wave.open(file := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        wav.writeframes(frames)
    return file.getvalue()


def encoded(content):
    return base64.b64encode(content).decode()


class Talker(Wire):
    """A participant's panel with a microphone, as far as the server can tell."""

    def speak(self, audio, **fields):
        return self.ask("send", text="", speech={"audio": encoded(audio), "seconds": 2.5}, **fields)

    def keep_unsent(self, audio, page, **fields):
        return self.ask("keep unsent", page=page, speech={"audio": encoded(audio), "seconds": 1.5}, **fields)

    def record(self, take, piece, content, until_s, source="audio", page=0, age_s=None, **fields):
        timing = {"until_s": until_s, "age_s": until_s if age_s is None else age_s}
        named = {"page": page, "source": source, "take": take, "piece": piece}
        return self.ask("record piece", content=encoded(content), **named, **timing, **fields)

    def messages(self):
        self.catch_up()
        return [*{each["id"]: each for frame in self.frames for each in frame.get("messages", [])}.values()]


class AudioApi(BaseHTTPRequestHandler):
    """It hears `words`, or else what follows a WebM file's first four bytes, with a segment for each line."""

    def do_POST(self):
        body, server = self.rfile.read(int(self.headers["content-length"])), self.server
        if self.path == "/v1/audio/speech":
            server.requests.append(json.loads(body) | {"key": self.headers["authorization"]})
            return self._answer(200, server.voice)
        head = f"content-type: {self.headers['content-type']}\r\n\r\n".encode()
        parts = list(BytesParser(policy=HTTP).parsebytes(head + body).iter_parts())
        form = {part.get_param("name", header="content-disposition"): part.get_payload(decode=True) for part in parts}
        server.requests.append(form | {"name": next(filter(None, (part.get_filename() for part in parts)))})
        server.may_answer.wait()
        text = server.words or form["file"][4:].decode()
        if self.path != "/v1/audio/transcriptions" or text == "fail":
            return self._answer(500, b'{"error": {"message": "The server had an error.", "type": "server_error"}}')
        lines = enumerate(text.splitlines())
        segments = [{"id": at, "start": 2.0 * at, "end": 2.0 * at + 1.5, "text": f" {line}"} for at, line in lines]
        verbose = {"task": "transcribe", "segments": segments} if form["response_format"] == b"verbose_json" else {}
        return self._answer(200, json.dumps({"text": text} | verbose).encode())

    def _answer(self, status, body):
        self.send_response(status)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def audio_api():
    with ThreadingHTTPServer(("127.0.0.1", 0), AudioApi) as server:
        server.requests, server.may_answer, server.words, server.voice = [], threading.Event(), None, b"ID3 spoken"
        server.may_answer.set()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.transcriber = {"transcriber": {"url": server.url, "model": "whisper-1"}}
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()


@pytest.fixture
def audio_server():
    with audio_api() as server:
        yield server


@pytest.fixture
def talker():
    wires = []

    def talker(session, role="participant"):
        wires.append(Talker.of(session.link(role)))
        return wires[-1]

    yield talker
    for wire in wires:
        wire.socket.close()
