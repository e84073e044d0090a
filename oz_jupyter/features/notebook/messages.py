"""What a panel and the server say about the notebook, besides commands."""

from typing import Literal

from oz_jupyter.core.parts import ContextPart
from oz_jupyter.core.record import Record
from oz_jupyter.features.notebook.mirror import PanelHost


class Claim(Record):
    """This panel has the session's notebook beside it, or with no `host` has it no longer. Answered by `Lead`."""

    type: Literal["claim"] = "claim"
    host: PanelHost | None


class Mirror(Record):
    """The watched session's notebook, within its `context`. Published, never stored."""

    type: Literal["mirror"] = "mirror"
    session: str
    host: PanelHost | None
    notebook: str
    shared: ContextPart | None


class Lead(Record):
    """Whether this is the one panel that reports the notebook and acts on it. It begins with a snapshot."""

    type: Literal["lead"] = "lead"
    on: bool


class Run(Record):
    """Run that cell if it still reads so. Either way, report how it ended."""

    type: Literal["run"] = "run"
    cell: str
    source: str
