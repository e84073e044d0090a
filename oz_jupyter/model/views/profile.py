"""What a participant's panel is told of the settings. Like the rest of the curtain, it is built from nothing."""

from oz_jupyter.model.record import Record
from oz_jupyter.model.settings.interface import Context, Feature, Recorded
from oz_jupyter.model.state.session import SessionState


class PageEditor(Record):
    code: str
    runs: bool


class Profile(Record):
    avatar: str | None
    """A few characters, or an image as a data URI."""
    colour: str | None
    greeting: str | None
    context: Context
    edits: bool
    completions: bool
    features: tuple[Feature, ...]
    record: tuple[Recorded, ...]
    editor: PageEditor | None
    module: str | None
    """The source of an interface that takes the panel's place."""


def profile(session: SessionState) -> Profile:
    """Outside a block's work, the panel is told to see and record nothing."""
    settings, working, block = session.settings, session.course.working, session.course.block
    editor, task = settings.editor if working else None, block and block.task
    # An own interface stays on show after the end, as the chat does.
    over = session.status != "open" and any(each.started_at for each in session.course.blocks)
    return Profile(
        avatar=session.interface.avatar if settings.avatar_is_file else settings.avatar,
        colour=settings.colour,
        greeting=settings.greeting,
        context=settings.context if working else "chat",
        edits=settings.edits != "off",
        completions=working and settings.completer is not None,
        features=settings.features,
        record=settings.record if working else (),
        editor=editor and PageEditor(code=(task and task.code) or editor.code, runs=settings.editor_place is not None),
        module=session.interface.source if settings.ui and (session.course.chatting or over) else None,
    )
