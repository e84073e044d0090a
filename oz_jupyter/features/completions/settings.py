"""The `completions` and `prepared_completions` settings."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from oz_jupyter.core.settings.backend import HUMAN, Backend
from oz_jupyter.core.settings.settings import AgentSlot, KeyTrait, Parser, Settings

COMPLETIONS_SLOT = "completions"


class CompletionSettings(Settings):
    """Turns inline completions on."""

    completions: Annotated[Backend | bool, KeyTrait.NAMES_BACKENDS] = False
    """True stands for `backend`."""
    prepared_completions: tuple[str, ...] = ()

    parsers: ClassVar[Mapping[str, Parser]] = {
        "completions": lambda given, find: bool(given) if isinstance(given, bool | None) else find(given)
    }

    @property
    def slots(self) -> dict[AgentSlot, Backend]:
        return super().slots | {COMPLETIONS_SLOT: completer_of(self) or HUMAN}

    def check(self) -> None:
        if self.completions:
            self.require_cell("completions")
        super().check()


def completer_of(settings: Settings) -> Backend | None:
    """Return the backend that writes completions, if they are on."""
    completions = CompletionSettings.of(settings).completions
    return settings.backend if completions is True else completions or None
