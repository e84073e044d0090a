"""The model's key stays with Oz, which passes on calls to the model and to nothing else."""

import asyncio
import ssl
import subprocess
from urllib.parse import urlsplit

import pytest

from oz_jupyter.backends.harness import relay
from oz_jupyter.backends.keys import DUMMY_KEY
from oz_jupyter.backends.network import http_client


@pytest.fixture
def certificate(tmp_path):
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", tmp_path / "key.pem", "-out", tmp_path / "certificate.pem"]
    making = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    subprocess.run([*making, *names, *files], check=True, capture_output=True)
    return tmp_path / "certificate.pem"


def call(certificate, *targets, answer=b"HTTP/1.1 200 OK\r\nConnection: keep-alive\r\n\r\nanswer"):
    """The answer to each, and the requests that reached an HTTPS server."""
    heard = []

    async def serve(reader, writer):
        heard.append((await reader.readuntil(b"\r\n\r\nbody")).decode())
        writer.write(answer)
        writer.close()

    async def ask(url, target):
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        head = f"POST {target} HTTP/1.1\r\nHost: there\r\nAuthorization: Bearer {DUMMY_KEY}\r\nX-Echo: {DUMMY_KEY}"
        writer.write(f"{head}\r\nContent-Length: 4\r\n\r\nbody".encode())
        answer = await reader.read()
        writer.close()
        return answer.decode()

    async def scenario():
        secure = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        secure.load_cert_chain(certificate, certificate.with_name("key.pem"))
        async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=secure) as server:
            url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
            passing = relay.Relay(url, "real-key", "secret", http_client(url))
            front = passing.listen()
            try:
                return [await ask(passing.url_at(front.port), target) for target in targets]
            finally:
                await front.close()

    return asyncio.run(scenario()), heard


def test_only_the_models_routes_are_reached_and_only_its_header_gets_the_key(certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    others = [
        "/guess/v1/messages",
        "/secret/api/pull",
        "/secret/v1/../api/pull",
        "/secret/v1/%2e%2e/api",
        "/secret/v1x",
    ]
    (answer, *refusals), (request,) = call(certificate, "/secret/v1/messages?beta=true", *others)
    assert answer.startswith("HTTP/1.1 200 ")
    assert ("keep-alive" in answer, "\r\nanswer\r\n" in answer) == (False, True)
    assert {refusal.split()[1] for refusal in refusals} == {"404"}
    assert request.startswith("POST /v1/messages?beta=true HTTP/1.1\r\nHost: 127.0.0.1:")
    assert f"authorization: Bearer real-key\r\nx-echo: {DUMMY_KEY}\r\n" in request


def test_a_server_with_an_unknown_certificate_gets_no_key(certificate):
    (answer,), heard = call(certificate, "/secret/v1/messages")
    assert (answer.split()[1], "certificate" in answer, heard) == ("502", True, [])


def test_an_answer_that_breaks_off_does_not_reach_the_harness_as_a_whole_one(certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    half = b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nhalf"
    (answer,), _ = call(certificate, "/secret/v1/messages", answer=half)
    assert "chunked" in answer and answer.endswith("\r\nhalf\r\n")


def test_a_refusal_comes_back_without_the_key_that_it_quotes(certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    refusal = b'HTTP/1.1 401 No\r\nX-Key: real-key\r\n\r\n[{"error": "real-key is wrong"}]'
    (answer,), _ = call(certificate, "/secret/v1/messages", answer=refusal)
    assert (answer.split()[1], "real-key" in answer) == ("401", False)
    assert answer.endswith('{"error": "******** is wrong"}')
