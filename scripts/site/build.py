"""Builds the site. `make docs` runs this file, and hatch loads it as a hook, so that every install has the manual."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_HERE = Path(__file__).parent


def build(root: Path, *, strict: bool) -> None:
    """Write the site of the Markdown under `root` to its `oz_jupyter/manual`. If `strict`, a broken link fails."""
    site = root / "oz_jupyter" / "manual"
    with tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch, "site")
        options = ["--quiet", "--conf-dir", str(_HERE), "--doctree-dir", scratch, *["--fail-on-warning"] * strict]
        if status := subprocess.run([sys.executable, "-m", "sphinx", *options, root, made]).returncode:
            sys.exit(status)
        shutil.rmtree(site, ignore_errors=True)
        shutil.copytree(made, site)


class ManualHook(BuildHookInterface):  # type: ignore[type-arg]
    """Puts the manual in the package. A broken link must not stop somebody's install."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build(Path(self.root), strict=False)


if __name__ == "__main__":
    build(Path.cwd(), strict=True)
