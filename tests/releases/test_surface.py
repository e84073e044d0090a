"""Every name that a release's manual showed still works."""

from pathlib import Path

import pytest

from tests.releases.surface import offered


def still_offered(pinned, now):
    """A signature may have gained arguments with defaults at its end."""
    opening = pinned.removesuffix(")") + ("" if pinned.endswith("()") else ", ")
    added = (line.removeprefix(opening).split(", ") for line in now if "(" in pinned and line.startswith(opening))
    return pinned in now or any(all("=" in each or "*" in each for each in arguments) for arguments in added)


@pytest.mark.parametrize("names", sorted(Path(__file__).parent.glob("*/names.txt")), ids=lambda path: path.parent.name)
def test_no_name_of_a_releases_manual_is_gone_or_changed(names):
    now = offered()
    assert [line for line in names.read_text().splitlines() if not still_offered(line, now)] == []
