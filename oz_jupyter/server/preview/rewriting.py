"""Fits an app that expects to be at the root of a site, with a browser's storage, to the address that it has."""

import html
import json
import re
from contextlib import suppress
from functools import cache
from html.parser import HTMLParser
from itertools import accumulate

from oz_jupyter.server.addresses import STATIC

_ADDRESSES = ("src", "href", "action", "formaction", "poster")
# Without this, a browser hides a script's errors from the page, and an image's pixels.
_SHARED = ("script", "link", "img", "audio", "video")
_FROM_ROOT = re.compile(r"^\s*/(?!/)")
_IN_LIST = re.compile(r"(^\s*|,\s+)/(?!/)")
_IN_CSS = re.compile(r"""(?i)(url\(\s*["']?|@import\s*["'])/(?!/)""")
_DOCTYPE = re.compile(r"(?is)\ufeff?(\s|<!--.*?-->)*+(<!doctype[^>]*>)?")


def fit_styles(content: bytes, root: str) -> bytes:
    """Return a style sheet whose paths from the root lead to the app's."""
    return _styles(content.decode(errors="surrogateescape"), root).encode(errors="surrogateescape")


def fit_page(content: bytes, root: str) -> bytes:
    """Return a page whose paths from the root lead to the app's, and which first runs the preview's own script."""
    text = content.decode(errors="surrogateescape")
    page = _Page(text, root)
    with suppress(AssertionError):  # Markup that the parser gives up on. The script in the page mends what it can.
        page.feed(text)
    start = found.end() if (found := _DOCTYPE.match(text)) else 0
    # Modules import by paths from the root too. The longer key keeps a path that is right already as it is.
    imports = {"/": root, root: root, **page.import_map.get("imports", {})}
    import_map = json.dumps({**page.import_map, "imports": imports}).replace("<", "\\u003c")
    pieces = [text[:start], f'<script type="importmap">{import_map}</script><script>{_script()}</script>']
    for begin, end, replacement in page.edits:
        pieces += [text[start:begin], replacement]
        start = end
    return "".join([*pieces, text[start:]]).encode(errors="surrogateescape")


@cache
def _script() -> str:
    return (STATIC / "preview" / "app.js").read_text(encoding="utf-8")


def _styles(text: str, root: str) -> str:
    return _IN_CSS.sub(lambda found: found[1] + root, text)


class _Page(HTMLParser):
    """Finds what to replace. No replacement changes the number of lines, by which errors are reported."""

    def __init__(self, text: str, root: str) -> None:
        super().__init__(convert_charrefs=False)
        self.edits: list[tuple[int, int, str]] = []
        self.import_map: dict[str, dict[str, object]] = {}
        self._root = root
        self._lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._inside = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(reversed(attrs))
        fitted = {name: value and self._fit(name, value) for name, value in given.items()}
        if tag in _SHARED and "crossorigin" not in given:
            fitted["crossorigin"] = None
        self._inside = "importmap" if tag == "script" and given.get("type") == "importmap" else tag
        if self._inside == "importmap":  # Some browsers take only one.
            fitted["type"] = "application/json"
        if fitted != given:
            old = self.get_starttag_text() or ""
            words = (name if value is None else f'{name}="{html.escape(value)}"' for name, value in fitted.items())
            new = f"<{tag} {' '.join(words)}"
            self._replace(old, new + "\n" * (old.count("\n") - new.count("\n")) + (" />" if old[-2] == "/" else ">"))

    def handle_endtag(self, tag: str) -> None:
        self._inside = ""

    def handle_data(self, data: str) -> None:
        if self._inside == "style":
            self._replace(data, _styles(data, self._root))
        elif self._inside == "importmap":
            with suppress(ValueError, AttributeError, RecursionError):
                given = json.loads(re.sub(r'"/(?!/)', f'"{self._root}', data))
                self.import_map = {key: table for key, table in given.items() if isinstance(table, dict)}

    def _fit(self, name: str, value: str) -> str:
        if name in _ADDRESSES:
            return _FROM_ROOT.sub(self._root, value)
        if name == "srcset":
            return _IN_LIST.sub(lambda found: found[1] + self._root, value)
        return _styles(value, self._root) if name == "style" else value

    def _replace(self, old: str, new: str) -> None:
        line, column = self.getpos()
        start = self._lines[line - 1] + column
        self.edits.append((start, start + len(old), new))
