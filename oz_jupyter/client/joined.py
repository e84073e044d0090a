"""`oz.join`: reads the frames that a link may see, from a study that runs elsewhere."""

import asyncio
import base64
import io
import json
import ssl
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any
from uuid import uuid4

import pandas as pd
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus, WebSocketException

from oz_jupyter.analysis.frames.dataframe import DTYPES
from oz_jupyter.analysis.frames.tables import TABLES
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.links import split_link
from oz_jupyter.features.training.messages import Download
from oz_jupyter.files.hub_link import hub_link
from oz_jupyter.server.pinning import NOW_ENCRYPTED, context_for, distrusted
from oz_jupyter.server.protocol import Hello

_PATIENCE_S = 60


class Joined:
    """The frames of a study that runs elsewhere, each current as of the call. `oz.join` returns it."""

    def __init__(self, link: object) -> None:
        found = split_link(link.strip(" <>\n")) if isinstance(link, str) else None
        if found is None:
            raise OzError("That link is not complete. Give all of it, with the part after the #.")
        self._link = found
        self._ask(None)

    def __repr__(self) -> str:
        return "<Joined study: see .turns(), .drafts() and .drills()>"

    def turns(self) -> pd.DataFrame:
        """Return the turns that the link may see.

        A student gets those of finished drills and rounds. A participant gets only the prompts and replies.

        Example:
            oz.join(link).turns()
        """
        return self._frame("turns")

    def drafts(self) -> pd.DataFrame:
        """Return the drafts of the turns in `turns()`.

        Example:
            oz.join(link).drafts()
        """
        return self._frame("drafts")

    def drills(self) -> pd.DataFrame:
        """Return a student's own scores, or everybody's for an instructor.

        Example:
            oz.join(link).drills()
        """
        return self._frame("drills")

    def _frame(self, name: str) -> pd.DataFrame:
        answer = self._ask(Download.model_validate({"id": uuid4().hex, "frame": name, "suffix": ".parquet"}))
        frame = pd.read_parquet(io.BytesIO(base64.b64decode(answer["text"])))
        declared = next(table.columns for table in TABLES if table.name == name)
        for column in (column for column in declared if column.name in frame):
            values = frame[column.name]
            if column.kind == "data":
                values = pd.Series([None if pd.isna(value) else json.loads(value) for value in values], dtype=object)
            frame[column.name] = values.astype(DTYPES[column.kind])
        return frame

    def _ask(self, request: Download | None) -> dict[str, Any]:
        apart = ThreadPoolExecutor(1)  # A notebook's own thread has an event loop already.
        try:
            answer = apart.submit(lambda: asyncio.run(self._exchange(request))).result()
        except ssl.SSLCertVerificationError:
            raise OzError(distrusted(self._link)) from None
        except (OSError, WebSocketException, ValueError) as error:
            if isinstance(error, InvalidStatus) and error.response.status_code == HTTPStatus.UPGRADE_REQUIRED:
                raise OzError(NOW_ENCRYPTED) from None
            raise OzError(
                "Nothing answers at that link just now. Check that the study is running and shared."
            ) from None
        finally:
            apart.shutdown(wait=False)
        if answer["type"] in ("denied", "refused"):
            raise OzError(answer["message"])
        return answer

    async def _exchange(self, request: Download | None) -> dict[str, Any]:
        """Ask once, with asyncio: the blocking client of `websockets` now and then stalls over TLS."""
        tls = context_for(self._link) or self._link.socket.startswith("wss:") or None
        async with connect(self._link.socket, ssl=tls, proxy=None, max_size=None) as socket:
            await socket.send(Hello(seat=self._link.token, view=False).model_dump_json())
            answer: dict[str, Any] = json.loads(await asyncio.wait_for(socket.recv(), _PATIENCE_S))
            if request and answer["type"] != "denied":
                await socket.send(request.model_dump_json())
                answer = json.loads(await asyncio.wait_for(socket.recv(), _PATIENCE_S))
        return answer


def join(link: str | None = None) -> Joined:
    """Connect to a study that runs elsewhere, to read the frames that your link may see.

    Args:
        link: The link that you were given. On a JupyterHub that runs Oz, leave it out.

    Example:
        oz.join(link).turns()
    """
    return Joined(hub_link() if link is None else link)
