"""Finds the pages of the manual, which is installed as a site."""

import re
from pathlib import Path

from oz_jupyter.core.errors import OzError, unknown

MANUAL = Path(__file__).parent.parent / "manual"


def page_path(name: str | None = None) -> Path:
    """Return the file of the page with that name, or of the contents."""
    contents = MANUAL / "docs" / "README.html"
    if not contents.exists():
        raise OzError("The manual has not been built. In Oz's folder, run `make docs`.")
    pages = {path.stem: path for path in sorted(contents.parent.rglob("*.html")) if path != contents}
    pages["changelog"] = MANUAL / "CHANGELOG.html"
    if name is None:
        return contents
    if name not in pages:
        raise unknown("page", name, sorted(pages))
    return pages[name]


def without_links(markdown: str) -> str:
    """Return the text with each link to a page of the manual as the command that opens that page."""
    return re.sub(r"\[([^\]]+)\]\((?:[\w-]+/)*([\w-]+)\.md(?:#[\w-]+)?\)", r"\1 (`oz docs \2`)", markdown)
