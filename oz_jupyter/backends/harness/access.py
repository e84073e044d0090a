"""Connects a harness to its model, by key, login or relay, and explains a failure to the operator."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from oz_jupyter.backends.contract import BackendError, Setup
from oz_jupyter.backends.harness.login import is_signed_in, login_file
from oz_jupyter.backends.harness.login_sync import sync_login
from oz_jupyter.backends.harness.relay import Relay
from oz_jupyter.backends.harness.releases import Release
from oz_jupyter.backends.keys import DUMMY_KEY, cure, read_key
from oz_jupyter.backends.local import ollama
from oz_jupyter.backends.local.discovery import first_model
from oz_jupyter.backends.local.llama import LlamaServer
from oz_jupyter.backends.local.serving import local_model
from oz_jupyter.backends.network import http_client, on_this_computer
from oz_jupyter.backends.rehearsal.server import RehearsalServer
from oz_jupyter.core.settings.backend import LOCAL
from oz_jupyter.runner.environment import Environment

KEY_VARIABLE = "OZ_MODEL_KEY"


@dataclass(frozen=True)
class ModelSource:
    """The model as Oz reaches it."""

    model: str | None
    url: str | None
    key: str | None = field(repr=False)
    context: int | None = None
    server: LlamaServer | None = None
    window: ollama.ContextWindow | None = None


@dataclass(frozen=True)
class ModelAccess:
    """The model as the harness reaches it, from its place."""

    title: str
    release: Release | None
    source: ModelSource
    key_env: str | None
    url: str | None
    key: str | None = field(repr=False)
    login: PurePosixPath | None = None
    """Oz's login, which stands in for a key."""

    @property
    def model(self) -> str | None:
        return self.source.model

    @property
    def context(self) -> int | None:
        return self.source.context

    def redact(self, text: str) -> str:
        """Return the text with the real URL and without the key, since servers quote a key that they refuse."""
        if self.url and self.source.url:
            text = text.replace(self.url, self.source.url)
        key = self.source.key
        return text.replace(key, f"[{self.key_env or 'key'}]") if key and key != DUMMY_KEY else text

    def explain(self, failure: str) -> str:
        advice = cure(failure, self.source.url, self.key_env, self.release.name if self.release else None)
        return f"{self.title} got no answer from its model: {failure.strip()[:600]}\n{advice}"


async def find_source(setup: Setup, release: Release | None, cleanup: AsyncExitStack) -> ModelSource:
    backend = setup.backend
    if backend.rehearsal:
        server = RehearsalServer()
        cleanup.push_async_callback(server.close)
        return ModelSource(backend.model, server.url, DUMMY_KEY)
    if backend.url == LOCAL:
        local = await cleanup.enter_async_context(local_model(setup))
        source = ModelSource(local.model, local.url, local.key, local.context, local.server)
        return source if local.server else await _with_window(source)
    url = backend.url.rstrip("/") if backend.url else None
    key = read_key(backend.key_env) if backend.key_env else DUMMY_KEY if url else None
    if key is None and release and not is_signed_in(release):
        raise BackendError(
            f"{release.title} is not signed in. Run: oz login {release.name}\n"
            'Or name an API key\'s variable in key_env, or try it with model = "rehearsal".'
        )
    model = backend.model
    if url and backend.kind in ("pi", "codex"):
        # A local server often has one model, and insists on its name.
        model = model or await asyncio.to_thread(first_model, url, key) or "default"
    if url and backend.kind == "pi" and "//generativelanguage.googleapis.com/" in url:
        url = url.removesuffix("/openai")  # pi knows Gemini by Google's own API, which lies just above that one.
    return await _with_window(ModelSource(model, url, key))


async def _with_window(source: ModelSource) -> ModelSource:
    window = source.url and source.model and await ollama.widen_context(source.url, source.model, source.key or "")
    if window:
        return replace(source, model=window.model, context=window.context, window=window)
    return source


async def connect_model(
    access: ModelAccess, setup: Setup, environment: Environment, cleanup: AsyncExitStack
) -> ModelAccess:
    backend, source, place = setup.backend, access.source, setup.backend.runs_in
    as_here = place.kind in ("local", "wrapper") and not place.isolated
    if source.url:
        # The relay adds the key, the proxy and Ollama's length check. A server that Oz started needs it too: that
        # has another port after a restart, which an adopted agent could not know.
        plain = backend.url not in (None, LOCAL) and not backend.key_env and not source.window
        if as_here and plain and on_this_computer(source.url):
            return access
        http = await asyncio.to_thread(http_client, source.url)
        cleanup.push_async_callback(http.aclose)
        relay = Relay(source.url, source.key or DUMMY_KEY, environment.secret, http, source.window)
        server = relay.listen()
        cleanup.push_async_callback(server.close)
        url = relay.url_at(await environment.forward("model", server.port), with_host=backend.kind == "pi")
        return replace(access, url=url, key=DUMMY_KEY)
    if source.key or not access.release:
        return access
    if as_here:
        return replace(access, login=PurePosixPath(login_file(access.release)))
    return replace(access, login=await cleanup.enter_async_context(sync_login(access.release, environment)))
