"""Tells one version of Oz's rules from another, so that nothing derived by the one is trusted by the other."""

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def _edition() -> str:
    """Hash the source itself. A number that somebody must remember to raise would one day leave stale results."""
    whole = hashlib.sha256()
    for part in ("core", "features", "analysis/frames"):
        for path in sorted((_PACKAGE / part).rglob("*.py")):
            whole.update(path.read_bytes())
    return whole.hexdigest()[:16]


EDITION = _edition()
