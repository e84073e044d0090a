"""The `[design.days]` table, which spreads a study over several days."""

from typing import Annotated

from pydantic import Field, StrictBool

from oz_jupyter.core.written import Table, one_or_more

FormNames = Annotated[tuple[str, ...], one_or_more(Annotated[str, Field(examples=["sus", "tlx"])])]


class Days(Table):
    """How a study is spread over several days."""

    count: Annotated[int, Field(ge=1, le=100, strict=True)]
    """The number of days, among which the blocks are shared evenly."""
    hours_apart: Annotated[float, Field(ge=0, le=24 * 366, strict=True)] = 16.0
    """The hours from the end of one day until the next can begin."""
    forms: FormNames = ()
    """The forms at the end of each day."""
    remember: StrictBool = False
    """Whether the assistant is told the conversations of the earlier days."""
    text: str | None = None
    """What the page between two days says, in place of Oz's own words."""
    code: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """A completion code for each day but the last, between quotes. {day} in it stands for the day's number."""
    abandon_days: Annotated[float, Field(gt=0, le=366, strict=True)] | None = None
    """The days that somebody has to begin a day once it has opened, before their session counts as abandoned."""
