"""How outages join the core."""

from collections.abc import Iterator

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.report import Results, ResultTopic, counted
from oz_jupyter.features.outages import events
from oz_jupyter.features.outages.state import folds


class OutagesFeature(Feature):
    events = events
    folds = folds
    service = "oz_jupyter.features.outages.service:Heartbeat"

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "incidents" and len(outages := of.blocks.outage_s[of.blocks.outage_s > 0]):
            text = f"The server was down or asleep during {counted(len(outages), 'block')}"
            yield f"{text}, for {outages.sum():,.0f} s in all, which was added to their time."
