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
    up_to: Literal["veto", "auto"] = "auto"
    step_ins: Annotated[int, Field(ge=1, le=RECENT)] = 1


class PromotionSettings(Settings):
    """Turns promotion on, and sets its threshold."""

    promote: Annotated[Promotion | None, switch(Promotion), KeyTrait.ROUTES] = None
    """When a kind of request is proposed for a higher level: true, or such as {threshold = 0.8}."""
