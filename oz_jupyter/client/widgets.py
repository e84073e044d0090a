"""The panels as ipywidgets. A widget only says what to open: its front end has its own socket, past the kernel."""

import anywidget
import traitlets

from oz_jupyter.server.listener import STATIC


class Panel(anywidget.AnyWidget):
    # Notebooks save all of this, so it holds no seat, and a small loader in place of the bundle.
    _esm = (STATIC / "widget" / "loader.js").read_text(encoding="utf-8")

    panel = traitlets.Unicode().tag(sync=True)
    study = traitlets.Unicode().tag(sync=True)
    session = traitlets.Unicode(None, allow_none=True).tag(sync=True)
    role = traitlets.Unicode(None, allow_none=True).tag(sync=True)

    def __repr__(self) -> str:
        return f"<{self.panel} panel: run this cell in JupyterLab to see it>"
