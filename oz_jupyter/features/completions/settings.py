"""The `completions` and `prepared_completions` settings."""

from typing import Annotated

from pydantic import JsonValue

from oz_jupyter.core.settings.backend import HUMAN, Backend, NamedBackend, find_backend
from oz_jupyter.core.settings.settings import AgentSlot, KeyTrait, Settings
from oz_jupyter.core.written import Reading, Texts, looked_up

COMPLETIONS_SLOT = "completions"


def _completer(given: JsonValue, reading: Reading) -> object:
    return bool(given) if isinstance(given, bool | None) else find_backend(given, reading)


class CompletionSettings(Settings):
    """Turns inline completions on."""

    completions: Annotated[Backend | bool, looked_up(_completer, NamedBackend | bool), KeyTrait.NAMES_BACKENDS] = False
    """Who writes inline code completions: "human", any backend, or true for the session's own backend.

    See [Inline completions](assistant.md#inline-completions).
    """
    prepared_completions: Texts = ()
    """Ready completions that the operator can pick from."""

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
