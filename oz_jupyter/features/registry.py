"""The one list of features. A feature comes after those that it depends on."""

from collections.abc import Iterable
from importlib import import_module

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.feature_list import FeatureList

NAMES = (
    "language",
    "outages",
    "waits",
    "notebook",
    "tools",
    "custom_ui",
    "editor",
    "project",
    "preview",
    "terminal",
    "team",
    "checks",
    "procedure",
    "grading",
    "attachments",
    "imports",
    "reruns",
    "faults",
    "examples",
    "canned",
    "routing",
    "promotion",
    "pacing",
    "stages",
    "completions",
    "telemetry",
    "speech",
    "think_aloud",
    "annotation",
    "proactive",
    "leak_check",
    "activity",
    "prepared",
    "embedding",
    "endpoint",
    "training",
)


def load_features(names: Iterable[str]) -> FeatureList:
    """Return the features in these folders. Each `feature.py` defines one subclass of `Feature`."""
    modules = [import_module(f"{__package__}.{name}.feature").__name__ for name in names]
    classes = {feature.__module__: feature for feature in Feature.__subclasses__()}
    return FeatureList(classes[module]() for module in modules)


FEATURES = load_features(NAMES)
