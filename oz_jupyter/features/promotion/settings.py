"""The `promote` setting."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.settings.settings import KeyTrait, Settings
from oz_jupyter.core.written import Table, switch

RECENT = 20
"""For how many turns a step-in speaks against a level."""


class Promotion(Table):
    """The evidence that a higher level needs."""

    threshold: Annotated[float, Field(gt=0, lt=1, strict=True)] = 0.8
    """The lower bound that the share of unedited drafts must reach, before Oz proposes a step up.

    A step is from `review` to `veto`, or from `veto` to `auto`.
    """
    up_to: Literal["veto", "auto"] = "auto"
    """The highest level that Oz proposes."""
    step_ins: Annotated[int, Field(ge=1, le=RECENT)] = 1
    """In how many of the last 20 turns the operator must step in, before Oz proposes one level down.

    To step in is to edit, reject, replace or stop a draft at `veto` or `auto`.
    """


class PromotionSettings(Settings):
    """Turns promotion on, and sets its threshold."""

    promote: Annotated[Promotion | None, switch(Promotion), KeyTrait.ROUTES] = None
    """Proposes a higher level for a kind of request whose drafts need no edits: true, or such as {threshold = 0.8}.

    See [Promotion](automation.md#promotion).
    """
