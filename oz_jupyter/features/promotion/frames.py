"""The frame of how each kind of request has fared."""

from oz_jupyter.core.columns import Column, FrameTable
from oz_jupyter.features.promotion.standings import Standing

AUTOMATION = FrameTable[Standing](
    "automation",
    "a kind of request, by the settings of the latest session that has `promote`",
    (
        Column("kind", "text", "The kind of request", lambda s: s.kind),
        Column("level", "text", "Its level now", lambda s: s.level),
        Column("unedited", "int", "Drafts that went out untouched at that level", lambda s: s.unedited),
        Column("turns", "int", "Out of how many", lambda s: s.turns),
        Column("bound", "float", "The lower end of that share's 95% Wilson interval", lambda s: s.bound),
        Column("threshold", "float", "The bound that promotion needs", lambda s: s.threshold),
        Column("proposed", "text", "The level that the evidence speaks for, if it is another", lambda s: s.proposed),
    ),
)
