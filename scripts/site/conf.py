"""Sphinx's settings. It reads the Markdown as GitHub does, and takes the sidebar from the manual's contents page."""

import re
from pathlib import Path
from typing import Any

project = "oz-jupyter"
root_doc = "docs/README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/*/*.md"]
exclude_patterns = [".*", "labextension", "oz_jupyter", "tests"]  # Only so that they are not searched.
extensions = ["myst_parser"]
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 6
smartquotes = False
suppress_warnings = ["misc.highlighting_failure"]

html_theme = "furo"
html_title = "Oz manual"
html_extra_path = ["index.html"]
html_static_path = ["manual.css"]
html_css_files = ["manual.css"]
html_copy_source = html_show_copyright = html_show_sphinx = html_use_index = False


def _add_sidebar(app: Any, name: str, source: list[str]) -> None:
    """List each page under the heading where the contents first link to it. Sphinx warns of a page with no link."""
    if name != root_doc:
        return
    listed, sidebar = {"README.md"}, ""
    for heading, section in re.findall(r"(?ms)^##? ([^\n]+)(.*?)(?=^## |\Z)", source[0]):
        links = dict.fromkeys(re.findall(r"\]\(([\w./-]+\.md)[)#]", section))
        pages = [link for link in links if link not in listed and (Path(app.srcdir) / "docs" / link).exists()]
        listed.update(pages)
        if pages:
            sidebar += "\n".join(["", "```{toctree}", ":hidden:", f":caption: {heading}", "", *pages, "```", ""])
    overview = "" if "../README.md" in listed else "\n```{toctree}\n:hidden:\n\nOverview <../README.md>\n```\n"
    source[0] += overview + sidebar


def setup(app: Any) -> None:
    app.connect("source-read", _add_sidebar)
