"""A study's DataFrames, statistics, charts and reports. The five functions here take plain lists."""

from typing import TYPE_CHECKING

from oz_jupyter.features.procedure.forms.scoring import sus, tlx, umux_lite

if TYPE_CHECKING:
    from oz_jupyter.analysis.stats.agreement import cohen_kappa, krippendorff_alpha

__all__ = ["cohen_kappa", "krippendorff_alpha", "sus", "tlx", "umux_lite"]


def __getattr__(name: str) -> object:
    # On first use: a server imports this package, and must not wait for pandas.
    if name not in ("cohen_kappa", "krippendorff_alpha"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from oz_jupyter.analysis.stats import agreement

    return getattr(agreement, name)
