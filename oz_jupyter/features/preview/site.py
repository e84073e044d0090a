"""A project's files as a static web site."""

import mimetypes
from functools import cache
from typing import NamedTuple
from urllib.parse import quote, unquote

from oz_jupyter.core.parts import ChangePart
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.project.contents import text_in
from oz_jupyter.features.project.landing import merged, steps_of
from oz_jupyter.features.project.state import Project, store_of

INDEX = "index.html"
# Those that some versions of Python lack.
_TYPES = {
    **dict.fromkeys(("js", "mjs", "cjs"), "text/javascript"),
    **{font: f"font/{font}" for font in ("woff", "woff2", "ttf", "otf")},
    **{"webp": "image/webp", "ogg": "audio/ogg", "m4a": "audio/mp4", "md": "text/markdown", "map": "application/json"},
}
_NOT_FOUND = (
    b'<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Not found</title>'
    b'<body style="font-family: system-ui; text-align: center; margin: 3em"><h1>Page not found</h1>'
    b'<p>The project has no file for this address.</p><p><a href="/">Go to the first page</a></p></body></html>'
)


class SiteAnswer(NamedTuple):
    """What a site says to a request."""

    status: int
    type: str
    content: bytes
    location: str | None = None
    """From the site's root."""


class Site:
    """A project as it is now, with a change in it."""

    def __init__(self, session: SessionState, project: Project, change: ChangePart | None) -> None:
        self._session, self._project, self._change = session, project, change
        self._changed: dict[str, bytes | None] = {}
        self._revision = -1

    def read(self, path: str) -> bytes | None:
        """Return a file. Where the change conflicts, that is the change's own version."""
        store, project = store_of(self._session), self._project
        if self._change and self._revision != len(project.history):
            steps, self._revision = steps_of(self._change), len(project.history)
            contents, conflicts = merged(self._session, project.files, steps)
            own = {path: store.read_or_none(steps[path][1]) for path in conflicts if path in project.files}
            self._changed = own | contents
        return self._changed[path] if path in self._changed else store.read_or_none(project.files.get(path))

    def answer(self, target: str, *, navigating: bool) -> SiteAnswer:
        """Return the answer for a path and query."""
        written, mark, query = target.removeprefix("/").partition("?")
        path = unquote(written)
        for name in [path + INDEX] if path.endswith("/") or not path else [path, f"{path}.html"]:
            if (content := self.read(name)) is not None:
                return SiteAnswer(200, type_of(name, content), content)
        if self.read(f"{path}/{INDEX}") is not None:
            return SiteAnswer(307, "text/plain", b"", f"{quote(path)}/{mark}{query}")
        return SiteAnswer(404, "text/html", _NOT_FOUND) if navigating else SiteAnswer(404, "text/plain", b"Not found")


def type_of(path: str, content: bytes) -> str:
    """Return the MIME type of a file."""
    ending, text = path.rpartition(".")[2].lower(), text_in(content) is not None
    known = _TYPES.get(ending) or _own_table().types_map[True].get(f".{ending}")
    kind = known or ("text/plain" if text else "application/octet-stream")
    return f"{kind}; charset=utf-8" if text and kind.startswith("text/") else kind


@cache
def _own_table() -> mimetypes.MimeTypes:
    """Python's, and not this computer's: Windows often has a wrong type for scripts."""
    return mimetypes.MimeTypes()
