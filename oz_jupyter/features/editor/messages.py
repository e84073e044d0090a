"""The request of the page's Run button."""

from typing import Literal

from oz_jupyter.core.commands import LongText, Request


class Execute(Request):
    """The page's Run button. The `Ack` has the output as `text`, and an `error` if the program failed."""

    type: Literal["execute"] = "execute"
    source: LongText
