"""The route by which a side panel reaches a project's folder, behind the Jupyter login."""

import asyncio
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from jupyter_core.utils import ensure_async
from jupyter_server.base.handlers import JupyterHandler
from tornado.web import HTTPError, authenticated

from oz_jupyter.core.errors import OzError

if TYPE_CHECKING:
    from oz_jupyter.server.folder.folders import Folders

FOLDER_ROUTE = r"/oz/folder/([^/]+)"


@cache
def _folders(root: str) -> "Folders":
    from oz_jupyter.server.folder.folders import Folders

    return Folders(Path(root))


class FolderHandler(JupyterHandler):
    """Not an `APIHandler`, whose requests would keep an idle server from being shut down."""

    @authenticated
    async def post(self, name: str) -> None:
        for action in ("read", "write"):
            if not await ensure_async(self.authorizer.is_authorized(self, self.current_user, action, "contents")):
                raise HTTPError(403)
        folders = _folders(self.contents_manager.root_dir)
        try:
            answer = await asyncio.to_thread(folders.answer, name, self.request.body)
        except (OzError, OSError, ValueError) as error:
            self.set_status(400)
            self.finish({"message": str(error)})
        else:
            self.set_header("Content-Type", "application/json")
            self.finish(answer)
