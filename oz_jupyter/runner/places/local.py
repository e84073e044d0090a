"""This computer: as it is, or under a command of the researcher's that sees the same files."""

import sys
from pathlib import Path

from oz_jupyter.runner.places.plan import SYSTEM_PATH, Needs, Plan, require, users_variables


async def plan(needs: Needs, link: Path) -> Plan:
    # An allowed command gets the researcher's Python, with its packages.
    environment = {"PATH": f"{Path(sys.executable).parent}:{SYSTEM_PATH}"}
    wrapper, cure = list(needs.place.command), ""
    if wrapper:
        wrapper[0] = require(wrapper[0], "Install it, or write its whole path.")
        environment = users_variables()
        cure = (
            "A wrapper must run the command that follows it in the foreground, on the same terminal, "
            f"and let it see {link.parent}, Oz's Python and OZ_HOME at their own paths."
        )
    return Plan(
        python=[*wrapper, sys.executable],
        environment=environment,
        link=str(link),
        runtime=str(link.with_suffix(".run")),
        workspace=str(needs.workspace.resolve()),
        folder=str(needs.inside),
        command=needs.program.command,
        cure=cure,
    )
