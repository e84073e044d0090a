"""The procedure's columns of `turns()`."""

from oz_jupyter.core.columns import Column, TurnColumns
from oz_jupyter.features.procedure.state import TurnPlacement

GROUP = "The participant's `between` condition"
COUNTED = 'False if its block was started again later. Such rows need `include="repeated"`'
PLACEMENT = (
    TurnColumns("turn", Column("group", "text", GROUP, lambda r: TurnPlacement.of(r.turn).group)),
    TurnColumns("copied", Column("counted", "bool", COUNTED, lambda r: TurnPlacement.of(r.turn).counted)),
)
