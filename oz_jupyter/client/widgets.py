"""The panels as ipywidgets, and the base of the widgets that show logged text."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from oz_jupyter.core.errors import OzError
from oz_jupyter.server.addresses import STATIC


class PanelWidget(anywidget.AnyWidget):
    """A widget that opens one panel of a study. Its front end has its own socket, past the kernel."""

    # Notebooks save all of this, so it holds no seat, and a small loader in place of the bundle.
    _esm = (STATIC / "widget" / "loader.js").read_text(encoding="utf-8")

    panel = traitlets.Unicode().tag(sync=True)
    study = traitlets.Unicode().tag(sync=True)
    session = traitlets.Unicode(None, allow_none=True).tag(sync=True)
    role = traitlets.Unicode(None, allow_none=True).tag(sync=True)
    app = traitlets.Unicode(None, allow_none=True).tag(sync=True)

    def answer_with(self, link: Callable[[], str] | None) -> None:
        """Set the link that the front end gets where there is no Oz extension. It cannot ask for another."""

        def answer(*_: object) -> None:
            try:
                self.send(
                    {"url": link()} if link else {"problem": "To see this link here, print it: print(session.link())"}
                )
            except OzError as error:
                self.send({"problem": str(error)})

        self.on_msg(answer)

    def __repr__(self) -> str:
        return f"<{self.panel} panel: run this cell in JupyterLab, or open print(session.link()) in a browser>"


class TextWidget(anywidget.AnyWidget):
    """A widget that shows logged text, and sends its front end the maths typesetter on request."""

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(self._receive)

    def _receive(self, _: object, asked: dict[str, Any], *buffers: object) -> None:
        if asked.get("typesetter"):  # In a message, since it is large, rarely needed, and not to be saved.
            self.send({"typesetter": (STATIC / "widget" / "math.js").read_text(encoding="utf-8")})
        else:
            self._answer(asked)

    def _answer(self, asked: dict[str, Any]) -> None:
        """Answer a message that is the widget's own."""
