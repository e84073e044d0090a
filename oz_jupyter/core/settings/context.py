"""The `context` setting: how much of the participant's notebook or web page the backstage may see."""

from typing import Literal

from oz_jupyter.core.parts import AttachmentPart, ContextPart, Parts, only

NotebookContext = Literal["chat", "cell", "notebook"]
Context = Literal["chat", "page", "cell", "notebook"]
"""Every value but "chat" shows the state of a page that holds the assistant. "page" shows no notebook."""


def within_context(shared: ContextPart | None, context: Context) -> ContextPart | None:
    """Return as much of a notebook as `context` allows. Messages, tools and the operator's mirror all pass here."""
    if shared is None or context in ("chat", "page"):
        return None
    if context == "notebook":
        return shared
    active = [cell for cell in shared.cells if cell.id == shared.active][:1]
    selection = shared.selection if active and shared.selection in active[0].source + active[0].output else ""
    return ContextPart(cells=tuple(active), active=shared.active, selection=selection) if active else None


def outputs_of(shared: ContextPart | None, parts: Parts) -> tuple[AttachmentPart, ...]:
    """Return those of the attachments that are plots and tables of the shared cells."""
    cells = {cell.id for cell in shared.cells} if shared else set()
    return tuple(part for part in only(AttachmentPart, parts) if part.cell in cells)
