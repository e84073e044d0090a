"""The `leak_check` setting."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.settings.patterns import Pattern
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import Table, Texts, one_or_more, switch
from oz_jupyter.features.language.words import IN_ENGLISH


class LeakCheck(Table):
    """What else counts as a leak, and what to do about one when no operator is there."""

    patterns: Annotated[tuple[Pattern, ...], one_or_more(str)] = ()
    """Your own regular expressions that count as a leak, in upper or lower case."""
    ignore: Texts = ()
    """Words that are innocent in your study, such as "llama"."""
    unattended: Literal["redraft", "hold", "send", "replace"] = "redraft"
    """What happens to a draft that leaks when no operator's panel is open."""
    say: Annotated[str, Field(min_length=1)] = IN_ENGLISH("cannot_help")
    """The words that go out in place of a draft that leaks.

    The default is said in the session's language.
    """


class LeakSettings(Settings):
    """Adjusts the leak check, which is on by default."""

    leak_check: Annotated[LeakCheck | None, switch(LeakCheck)] = LeakCheck()
    """Holds back a reply that shows who really wrote it: true, false, or such as {patterns = ["wizard"]}.

    By default it is on. See [The leak check](illusion.md#the-leak-check).
    """
