"""Runs an agent on this computer, directly or under a wrapper command that sees the same files."""

import sys
from pathlib import Path

from oz_jupyter.runner.places.plan import SYSTEM_PATH, LaunchPlan, Requirements, require, users_variables


async def plan(requirements: Requirements, link: Path) -> LaunchPlan:
    # An allowed command gets the researcher's Python, with its packages.
    variables = {"PATH": f"{Path(sys.executable).parent}:{SYSTEM_PATH}"}
    wrapper, cure = list(requirements.place.command), ""
    if wrapper:
        wrapper[0] = require(wrapper[0], "Install it, or write its whole path.")
        variables = users_variables()
        cure = (
            "A wrapper must run the command that follows it in the foreground, on the same terminal, "
            f"and let it see {link.parent}, Oz's Python and OZ_HOME at their own paths."
        )
    return LaunchPlan(
        python=[*wrapper, sys.executable],
        variables=variables,
        link=str(link),
        runtime=str(link.with_suffix(".run")),
        workspace=str(requirements.workspace.resolve()),
        folder=str(requirements.inside),
        command=requirements.program.command,
        cure=cure,
    )
