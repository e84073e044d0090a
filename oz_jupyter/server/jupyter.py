"""The jupyter-server extension: hosts studies for this server's kernels, and connects the panels in cells.

Jupyter's start waits for whatever this imports, so the engine and the protocol are loaded on first use.
"""

import asyncio
import json
import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import ws_authenticated
from jupyter_server.base.handlers import FileFindHandler, JupyterHandler
from jupyter_server.base.websocket import WebSocketMixin
from jupyter_server.extension.application import ExtensionApp
from jupyter_server.serverapp import ServerApp
from tornado.web import HTTPError, authenticated
from tornado.websocket import WebSocketClientConnection, WebSocketError, WebSocketHandler

from oz_jupyter.core.links import mask_links
from oz_jupyter.files.home import JUPYTER_LINK, write_private
from oz_jupyter.files.hub_link import on_a_hub
from oz_jupyter.files.manual import MANUAL
from oz_jupyter.server.addresses import STATIC
from oz_jupyter.server.folder.handler import FOLDER_ROUTE, FolderHandler
from oz_jupyter.server.lazy_host import LazyHost
from oz_jupyter.server.preview.guarded import APP_ROUTE
from oz_jupyter.server.preview.relayed import RelayedApp, RelayedApps

_APPS: dict[str, RelayedApps] = {}
"""The previews that this server's panels have open, by their keys."""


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
                await self._connect(message)
        except (ValueError, WebSocketError):
            self.close()

    def on_close(self) -> None:
        if self._host:
            self._host.close()

    async def _connect(self, greeting: str | bytes) -> None:
        from oz_jupyter.server.relay import OpenSeat, open_seat

        opened = await open_seat(greeting)
        if isinstance(opened, OpenSeat):
            self._host = opened.socket
            origin = self.request.headers.get("Origin", f"{self.request.protocol}://{self.request.host}")
            apps = RelayedApps(opened.port, f"{origin}{self.base_url}preview/", _APPS)
            self._relaying = asyncio.create_task(self._relay(opened.socket, apps))
            if self.ws_connection is None:  # The panel left meanwhile.
                opened.socket.close()
        else:
            await self.write_message(opened.model_dump_json())
            self.close()

    async def _relay(self, host: WebSocketClientConnection, apps: RelayedApps) -> None:
        with suppress(WebSocketError):
            while (frame := await host.read_message()) is not None:
                apps.notice(frame)
                await self.write_message(frame)
        apps.close()
        host.close()
        self.close()


class Sessions(JupyterHandler):
    """The open sessions of the studies that this server runs, for a panel to choose from."""

    def initialize(self, extension: "OzExtension", **others: object) -> None:
        self._extension = extension

    @authenticated
    async def get(self) -> None:
        if not await ensure_async(self.authorizer.is_authorized(self, self.current_user, "execute", "kernels")):
            raise HTTPError(403)
        self.finish({"studies": await asyncio.to_thread(self._extension.studies), "hub": on_a_hub()})


def _mask_outputs(model: dict[str, Any], **others: object) -> None:
    """Keep a link that was printed out of the saved file. It stays on the screen."""
    notebook = model.get("content")
    if model.get("type") == "notebook" and isinstance(notebook, dict):
        places = [(cell, "outputs") for cell in notebook.get("cells", ())]
        for holder, key in [*places, (notebook.get("metadata", {}), "widgets")]:
            if key in holder:
                holder[key] = mask_links(holder[key])


class OzExtension(ExtensionApp):
    """The jupyter-server extension."""

    name = "oz_jupyter"
    _standby: LazyHost | None = None

    def initialize_settings(self) -> None:
        assert self.serverapp is not None
        self._link = Path(self.serverapp.runtime_dir, f"oz-{os.getpid()}.json")
        os.environ[JUPYTER_LINK] = str(self._link)  # Kernels inherit it.
        self.serverapp.contents_manager.register_pre_save_hook(_mask_outputs)  # type: ignore[no-untyped-call]

    def initialize_handlers(self) -> None:
        files = {"path": [str(STATIC / "widget")], "no_cache_paths": ["/"]}
        self.handlers.extend([("/oz/socket", PanelSocket), ("/oz/static/(.*)", FileFindHandler, files)])
        self.handlers.append(("/oz/manual/(.*)", FileFindHandler, {"path": [str(MANUAL)], "no_cache_paths": ["/"]}))
        self.handlers.append(("/oz/sessions", Sessions, {"extension": self}))
        self.handlers.append((FOLDER_ROUTE, FolderHandler))
        self.handlers.append((APP_ROUTE, RelayedApp, {"by_key": _APPS}))

    def studies(self) -> list[dict[str, object]]:
        host = self._standby and self._standby.host
        return host.call(host.listing()) if host else []

    async def _start_jupyter_server_extension(self, serverapp: ServerApp) -> None:
        self._standby = LazyHost(Path(serverapp.root_dir))
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
            # Closing the terminal would end Jupyter on the spot, and leave the agents running in tmux.
            with suppress(ValueError):  # Jupyter is embedded, off the main thread.
                signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
        write_private(self._link, json.dumps(self._standby.port.control))

    async def stop_extension(self) -> None:
        self._link.unlink(missing_ok=True)
        if self._standby:
            await self._standby.stop()
