"""The base of the widgets that show logged text, with the renderer of the participant's panel."""

from typing import Any

import anywidget

from oz_jupyter.server.addresses import STATIC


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
