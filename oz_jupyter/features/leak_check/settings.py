"""The `leak_check` setting."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.settings.patterns import Pattern
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import Table, Texts, one_or_more, switch


class LeakCheck(Table):
    """What else counts as a leak, and what to do about one when no operator is there."""

    patterns: Annotated[tuple[Pattern, ...], one_or_more(str)] = ()
    ignore: Texts = ()
    unattended: Literal["redraft", "hold", "send", "replace"] = "redraft"
    say: Annotated[str, Field(min_length=1)] = "Sorry, I can't help with that one. Could you put it another way?"


class LeakSettings(Settings):
    """Adjusts the leak check, which is on by default."""

    leak_check: Annotated[LeakCheck | None, switch(LeakCheck)] = LeakCheck()
    """Holds back replies that give the game away: true, false, or such as {patterns = ["wizard"]}."""
