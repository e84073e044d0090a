"""The variables that every harness starts with. It gets none of the researcher's."""

import getpass
import os

from oz_jupyter.core.settings.places import Place
from oz_jupyter.runner.environment import Environment


def base_variables(environment: Environment, place: Place) -> dict[str, str]:
    return {
        "HOME": str(environment.folder / "home"),
        "TMPDIR": str(environment.folder / "tmp"),
        "PATH": environment.path,
        "USER": _user() if place.kind in ("local", "wrapper") else "oz",
        "SHELL": "/bin/sh",
        "TERM": "screen-256color",
        "LANG": "en_US.UTF-8" if environment.system == "darwin" else "C.UTF-8",
        # git then finds no repository: neither one above the workspace, nor one that the agent wrote in it.
        "GIT_DIR": os.devnull,
        # An allowed command runs without that. It finds only a repository in a hidden folder of the workspace.
        "GIT_CEILING_DIRECTORIES": str(environment.workspace.parent),
        **{"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.bareRepository", "GIT_CONFIG_VALUE_0": "explicit"},
    }


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "oz"
