"""The levels of automation."""

from typing import Literal, get_args

Level = Literal["manual", "shadow", "review", "veto", "auto"]
LEVELS: tuple[Level, ...] = get_args(Level)
BY_HAND: tuple[Level, ...] = ("manual", "shadow")
UNREVIEWED: tuple[Level, ...] = ("veto", "auto")
