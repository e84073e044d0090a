"""A link that stays out of saved notebooks."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ipywidgets import Widget


class Link(str):
    """A URL that opens a seat. It is shown masked; `print(link)` gives all of it."""

    _panel: "Callable[[], Widget]"

    def __new__(cls, url: str, panel: "Callable[[], Widget]") -> "Link":
        link = super().__new__(cls, url)
        link._panel = panel
        return link

    def __repr__(self) -> str:
        return "<private link: print() it to see it>"

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)

    def _repr_mimebundle_(self, **options: object) -> dict[str, object]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self._panel().model_id}
        return {"text/plain": repr(self), "application/vnd.jupyter.widget-view+json": view}
