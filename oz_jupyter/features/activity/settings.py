"""The `activity` setting, and what `permissions.ask` needs."""

from typing import Literal

from oz_jupyter.core.errors import wrong
from oz_jupyter.core.settings.backend import IN_TMUX
from oz_jupyter.core.settings.permissions import Action, judge
from oz_jupyter.core.settings.settings import Settings


class ActivitySettings(Settings):
    """How much of the work is shown."""

    activity: Literal["summary", "full"] = "summary"
    """What the participant sees of the work: a "summary" in a few words, or the "full" plan and a card for each action.

    See [Showing the work](activity.md).
    """

    def check(self) -> None:
        super().check()
        if self.permissions.ask != "participant":
            return
        has_shell = judge(self.permissions, Action("shell", "shell"), isolated=False, automatic=False) != "deny"
        for backend in self.slots.values():
            if has_shell and backend.kind in IN_TMUX and not backend.runs_in.isolated:
                raise wrong(
                    "permissions",
                    f'With ask = "participant", a stranger allows commands, and {backend.name} is not isolated. '
                    'Give that backend runs_in = "sandbox" or a container, or add deny = ["shell"].',
                )


def shows_cards(settings: Settings) -> bool:
    """Return whether the participant sees a plan, and a card for each action."""
    return ActivitySettings.of(settings).activity == "full"
