"""How labels join the core."""

from collections.abc import Iterator

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.report import Results, ResultTopic, escaped
from oz_jupyter.features.annotation import events
from oz_jupyter.features.annotation.commands import commands
from oz_jupyter.features.annotation.frames import LABELS
from oz_jupyter.features.annotation.state import folds


class AnnotationFeature(Feature):
    tables = (LABELS,)
    events = events
    folds = folds
    commands = commands

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "reliability":
            for row in of.agreement.dropna(subset="value").itertuples():
                text = f"Coders ({escaped(row.coders)}) labelled {row.turns} shared turns for {escaped(row.scheme)}"
                yield f"{text}: {row.statistic} = {row.value:.2f}."
