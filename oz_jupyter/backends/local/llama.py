"""llama.cpp's `llama-server`, in a study's tmux server."""

import asyncio
import os
import secrets
import shutil
import socket
from pathlib import Path

from oz_jupyter.backends.contract import BackendError
from oz_jupyter.backends.network import get_json
from oz_jupyter.files.home import digest
from oz_jupyter.runner.pane import Launch, Pane
from oz_jupyter.runner.tmux import TmuxServer

CONTEXT = 32768
"""Tokens. Room for a harness's own instructions, in a laptop's memory."""
_LOAD_S = 600
# It holds gigabytes, and is never adopted, so it must not outlive an Oz that was killed.
_WHILE_OWNED = '(while kill -0 "$0"; do sleep 2; done; kill $$) 2>/dev/null & exec "$@"'
# What picks a graphics card or finds its libraries.
_KEPT = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES")


def find_llama_server() -> str:
    if found := shutil.which("llama-server"):
        return found
    raise BackendError(
        "llama-server is not on the PATH where Oz runs. Install llama.cpp, with `brew install llama.cpp` or "
        "`conda install -c conda-forge llama.cpp`, then start Jupyter or oz serve again."
    )


class LlamaServer:
    """One `llama-server` process, on a free loopback port and with a random key."""

    def __init__(self, gguf: Path, sockets: Path) -> None:
        self.model = gguf.stem
        self.key = secrets.token_hex(16)
        """Keeps web pages and other users of this computer out."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port: int = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}/v1"
        self._gguf = gguf
        self._sockets = sockets
        self._pane = Pane(TmuxServer(sockets), f"model-{digest(self.key)}")

    @property
    def ended(self) -> asyncio.Future[int | None]:
        return self._pane.ended

    async def start(self) -> None:
        command = [find_llama_server(), "--model", str(self._gguf), "--alias", self.model, "--jinja", "--no-webui"]
        command += ["--host", "127.0.0.1", "--port", str(self._port), "--no-slots"]
        # llama.cpp reads each of its options from a variable too, so a researcher can tune it that way.
        kept = {name: value for name, value in os.environ.items() if name in _KEPT or name.startswith("LLAMA_ARG_")}
        own = {"PATH": os.defpath, "HOME": str(self._sockets), "LLAMA_API_KEY": self.key}
        command = ["/bin/sh", "-c", _WHILE_OWNED, str(os.getpid()), *command]
        await self._pane.start(Launch(command, {"LLAMA_ARG_CTX_SIZE": str(CONTEXT)} | kept | own, self._sockets))
        deadline = asyncio.get_running_loop().time() + _LOAD_S
        while not await asyncio.to_thread(get_json, f"{self.url}/models", self.key):
            await asyncio.wait([self.ended], timeout=0.1)
            if self.ended.done() or asyncio.get_running_loop().time() > deadline:
                raise BackendError(await self.explain(f"did not load {self._gguf.name}"))

    async def explain(self, what: str) -> str:
        output = (await self._pane.last_output()).replace(self.key, "[key]")
        return f"llama-server {what}." + (f" Its last output:\n{output}" if output else "")

    async def close(self) -> None:
        await self._pane.close()
