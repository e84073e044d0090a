"""A study's DataFrames, statistics, charts and reports. The functions here need no study."""

from importlib import import_module
from typing import TYPE_CHECKING

from oz_jupyter.features.procedure.forms.scoring import sus, tlx, umux_lite

if TYPE_CHECKING:
    from oz_jupyter.analysis.report.apa import apa
    from oz_jupyter.analysis.stats.agreement import cohen_kappa, krippendorff_alpha
    from oz_jupyter.analysis.stats.consistency import cronbach_alpha
    from oz_jupyter.analysis.stats.power import sample_size

__all__ = ["apa", "cohen_kappa", "cronbach_alpha", "krippendorff_alpha", "sample_size", "sus", "tlx", "umux_lite"]
_MODULES = {
    "apa": "report.apa",
    "cohen_kappa": "stats.agreement",
    "cronbach_alpha": "stats.consistency",
    "krippendorff_alpha": "stats.agreement",
    "sample_size": "stats.power",
}


def __getattr__(name: str) -> object:
    # On first use: a server imports this package, and must not wait for pandas.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
