"""How labels join the core."""

from oz_jupyter.core.feature import Feature
from oz_jupyter.features.annotation import events
from oz_jupyter.features.annotation.commands import commands
from oz_jupyter.features.annotation.frames import LABELS
from oz_jupyter.features.annotation.state import folds


class AnnotationFeature(Feature):
    tables = (LABELS,)
    events = events
    folds = folds
    commands = commands


FEATURE = AnnotationFeature()
