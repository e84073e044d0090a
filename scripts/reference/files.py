"""Lists the generated files."""

from collections.abc import Callable

from scripts.reference.commands import commands_page
from scripts.reference.frames import frames_page
from scripts.reference.keywords import keywords_module
from scripts.reference.python import python_page
from scripts.reference.settings import settings_page

GENERATED: dict[str, Callable[[], str]] = {
    "oz_jupyter/client/setting_keywords.py": keywords_module,
    "docs/reference/settings.md": settings_page,
    "docs/reference/commands.md": commands_page,
    "docs/reference/python.md": python_page,
    "docs/reference/frames.md": frames_page,
}
"""Each file's path in the repository, and the function that returns its text."""
