"""The jupyter-server extension: hosts studies for this server's kernels, and connects the panels in cells."""

import asyncio
import os
import re
import signal
from contextlib import suppress
from pathlib import Path

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import ws_authenticated
from jupyter_server.base.handlers import FileFindHandler, JupyterHandler
from jupyter_server.base.websocket import WebSocketMixin
from jupyter_server.extension.application import ExtensionApp
from jupyter_server.serverapp import ServerApp
from pydantic import ValidationError
from tornado.httpclient import HTTPClientError
from tornado.web import HTTPError
from tornado.websocket import WebSocketClientConnection, WebSocketError, WebSocketHandler, websocket_connect

from oz_jupyter.files.home import StudyHome, write_private
from oz_jupyter.files.registry import JUPYTER_LINK, read_record
from oz_jupyter.server.host import NOT_RUNNING, Host
from oz_jupyter.server.listener import STATIC
from oz_jupyter.server.protocol import Denied, Hello


class PanelSocket(WebSocketMixin, WebSocketHandler, JupyterHandler):
    """Trades the Jupyter login for a seat, and relays to whichever process runs the study."""

    _host: WebSocketClientConnection | None = None

    @ws_authenticated
    async def get(self, *args: str, **kwargs: str) -> None:
        # An owner can run code on the host, so this takes the same right as running a cell.
        if not await ensure_async(self.authorizer.is_authorized(self, self.current_user, "execute", "kernels")):
            raise HTTPError(403)
        await super().get(*args, **kwargs)

    def open(self, *args: str, **kwargs: str) -> None:
        super().open(*args, **kwargs)
        self.set_nodelay(True)

    async def on_message(self, message: str | bytes) -> None:
        try:
            if self._host:
                await self._host.write_message(message)
            else:
                await self._connect(Hello.model_validate_json(message))
        except (ValidationError, WebSocketError):
            self.close()

    def on_close(self) -> None:
        if self._host:
            self._host.close()

    async def _connect(self, hello: Hello) -> None:
        key = hello.study or ""
        record = read_record(StudyHome.keyed(key)) if re.fullmatch(r"[0-9a-f]+", key) else None
        if record and record.control:
            with suppress(OSError, HTTPClientError, WebSocketError):
                self._host = host = await websocket_connect(record.control.url, max_message_size=2**30)
                if host.protocol:
                    host.protocol.set_nodelay(True)
                seated = hello.model_copy(update={"seat": record.control.key, "open": None})
                await host.write_message(seated.model_dump_json())
                self._relaying = asyncio.create_task(self._relay(host))
                return
        await self.write_message(Denied(message=NOT_RUNNING, retry=True).model_dump_json())
        self.close()

    async def _relay(self, host: WebSocketClientConnection) -> None:
        with suppress(WebSocketError):
            while (frame := await host.read_message()) is not None:
                await self.write_message(frame)
        host.close()
        self.close()


class OzExtension(ExtensionApp):
    name = "oz_jupyter"
    _host: Host | None = None

    def initialize_settings(self) -> None:
        assert self.serverapp is not None
        self._link = Path(self.serverapp.runtime_dir, f"oz-{os.getpid()}.json")
        os.environ[JUPYTER_LINK] = str(self._link)  # Kernels inherit it.

    def initialize_handlers(self) -> None:
        files = {"path": [str(STATIC / "widget")], "no_cache_paths": ["/"]}
        self.handlers.extend([("/oz/socket", PanelSocket), ("/oz/static/(.*)", FileFindHandler, files)])

    async def _start_jupyter_server_extension(self, serverapp: ServerApp) -> None:
        self._host = host = Host(f"JupyterLab in {serverapp.root_dir}")
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
            # Closing the terminal would end Jupyter on the spot, and leave the agents running in tmux.
            with suppress(ValueError):  # Jupyter is embedded, off the main thread.
                signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
        write_private(self._link, host.control.model_dump_json())
        await asyncio.to_thread(host.call, host.reopen())

    async def stop_extension(self) -> None:
        self._link.unlink(missing_ok=True)
        if self._host:
            await asyncio.to_thread(self._host.stop)
