"""The `prepared` setting, and what a prepared change's own file can say."""

from typing import Annotated, get_args

from pydantic import Field, StrictBool

from oz_jupyter.core.errors import OzError, wrong
from oz_jupyter.core.parts import MAX_CARD_TEXT, MAX_STEP, MAX_STEPS, CardKind
from oz_jupyter.core.settings.settings import FileName, Settings
from oz_jupyter.core.written import Table, Texts
from oz_jupyter.features.activity.requests import AskedKind

_Subject = Annotated[str, Field(max_length=MAX_CARD_TEXT, pattern=r"\S")] | None
_KINDS = ("read", "search", "edit", "delete", "command")


class PreparedSettings(Settings):
    """Gives the wizard prepared changes."""

    prepared: FileName | None = None
    """A folder of ready changes to the project, which the operator can send.

    Each change is a folder of files, a `.toml` file, or both. See [A shared project](projects.md).
    """

    @property
    def files(self) -> list[str]:
        return [*super().files, *filter(None, [self.prepared])]


class PreparedAction(Table):
    """One card, written such as {command = "pytest", output = "3 passed", ask = true}."""

    read: _Subject = None
    search: _Subject = None
    edit: _Subject = None
    delete: _Subject = None
    command: _Subject = None
    output: str = ""
    failed: StrictBool = False
    ask: StrictBool = False
    """The participant is asked first, in a session that asks them."""

    @property
    def kind(self) -> CardKind:
        """The kind of card."""
        return next(kind for kind in get_args(CardKind) if kind in _KINDS and getattr(self, kind))  # type: ignore[no-any-return]

    def check_written(self) -> None:
        if sum(bool(getattr(self, kind)) for kind in _KINDS) != 1:
            raise OzError(f'An action has exactly one of {", ".join(_KINDS)}, such as {{read = "app.py"}}.')
        if self.output and self.kind != "command":
            raise wrong("output", "Only a command has output.")
        if self.ask and self.kind not in get_args(AskedKind):
            raise wrong("ask", f"An agent asks only about these: {', '.join(get_args(AskedKind))}.")


class PreparedScript(Table):
    """What goes with a prepared change's files."""

    reply: str = ""
    after: str | None = None
    """The prepared change on top of which its files were written."""
    remove: Texts = ()
    """The files that it deletes."""
    plan: Annotated[
        tuple[Annotated[str, Field(max_length=MAX_STEP, pattern=r"\S")], ...], Field(max_length=MAX_STEPS)
    ] = ()
    actions: tuple[PreparedAction, ...] = ()
