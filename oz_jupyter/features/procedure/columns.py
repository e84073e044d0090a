"""The procedure's columns of `turns()`."""

from oz_jupyter.core.columns import Column, TurnColumns
from oz_jupyter.features.procedure.state import TurnPlacement, day_of

GROUP = "The participant's `between` condition"
DAY = "Which of the study's [days](days.md) it is on, from 1"
COUNTED = 'False if its block was started again later. Such rows need `include="repeated"`'
PLACEMENT = (
    TurnColumns(
        "turn",
        Column("group", "text", GROUP, lambda r: TurnPlacement.of(r.turn).group),
        Column("day", "int", DAY, lambda r: day_of(r.session, TurnPlacement.of(r.turn).block)),
    ),
    TurnColumns("copied", Column("counted", "bool", COUNTED, lambda r: TurnPlacement.of(r.turn).counted)),
)
