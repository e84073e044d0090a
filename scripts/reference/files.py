"""Lists the generated files."""

from collections.abc import Callable

from oz_jupyter.analysis.codebook import reference_page
from scripts.reference.keywords import keywords_module

GENERATED: dict[str, Callable[[], str]] = {
    "oz_jupyter/client/setting_keywords.py": keywords_module,
    "docs/frames.md": reference_page,
}
"""Each file's path in the repository, and the function that returns its text."""
