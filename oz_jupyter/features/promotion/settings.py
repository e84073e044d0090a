"""The `promote` setting."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.record import Record, build, table
from oz_jupyter.core.settings.settings import KeyTrait, Parser, Settings

RECENT = 20
"""For how many turns a step-in speaks against a level."""


class Promotion(Record):
    threshold: Annotated[float, Field(gt=0, lt=1, strict=True)] = 0.8
    up_to: Literal["veto", "auto"] = "auto"
    step_ins: Annotated[int, Field(ge=1, le=RECENT)] = 1


def define_promotion(given: JsonValue) -> Promotion | None:
    if given is None or isinstance(given, bool):
        return Promotion() if given else None
    return build(Promotion, table("promote", given, Promotion.model_fields, "{threshold = 0.8}"))


class PromotionSettings(Settings):
    """Turns promotion on, and sets its threshold."""

    promote: Annotated[Promotion | None, KeyTrait.ROUTES] = None

    parsers: ClassVar[Mapping[str, Parser]] = {"promote": lambda given, find: define_promotion(given)}
