"""The one list of features. A feature comes after those that it depends on."""

from collections.abc import Iterable
from importlib import import_module

from oz_jupyter.core.feature_list import FeatureList

NAMES = (
    "outages",
    "waits",
    "notebook",
    "tools",
    "custom_ui",
    "editor",
    "terminal",
    "team",
    "checks",
    "procedure",
    "grading",
    "imports",
    "annotation",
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
    "proactive",
    "leak_check",
    "training",
)


def load_features(names: Iterable[str]) -> FeatureList:
    """Return the features in these folders."""
    return FeatureList(import_module(f"{__package__}.{name}.feature").FEATURE for name in names)


FEATURES = load_features(NAMES)
