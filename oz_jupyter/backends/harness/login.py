"""Signing in once, into a folder of Oz's own. The user's own harness folders are never named here."""

import json
import os
import subprocess
from pathlib import Path

from oz_jupyter.backends.harness.releases import CLAUDE, CODEX, PI, Release
from oz_jupyter.core.errors import OzError
from oz_jupyter.files.home import oz_home, private_folder

_FILES = {PI: "auth.json", CLAUDE: ".credentials.json", CODEX: "auth.json"}
# On macOS, Claude Code may keep the login in the keychain and write no file.
_MARK = "signed-in"
# What it takes to draw in this terminal, open a browser and reach the vendor.
_KEPT = (
    *("PATH", "TERM", "COLORTERM", "LANG", "LC_ALL", "USER", "BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "NODE_EXTRA_CA_CERTS"),
)


def login_folder(release: Release) -> Path:
    return oz_home() / "logins" / release.name


def login_file(release: Release) -> Path:
    return login_folder(release) / _FILES[release]


def is_signed_in(release: Release) -> bool:
    """Return whether `oz login` has been completed for this harness."""
    try:
        return bool(json.loads(login_file(release).read_bytes()))
    except (OSError, ValueError):
        return (login_folder(release) / _MARK).exists()


def sign_in(release: Release, vendor: str | None) -> None:
    """Hand this terminal to the harness's own sign-in. Only pi has a choice of vendor."""
    verb = ["login"] if release is CODEX else ["auth", "login"]
    command = [*release.command(), *verb, *([vendor] if vendor else [])]
    private_folder(login_folder(release).parent)
    folder = private_folder(login_folder(release))
    home = private_folder(folder / "home")
    variables = {name: os.environ[name] for name in _KEPT if name in os.environ} | {"HOME": str(home)}
    if release is CLAUDE:
        variables |= {"CLAUDE_CONFIG_DIR": str(folder), "CLAUDE_SECURESTORAGE_CONFIG_DIR": str(folder)}
        variables |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    elif release is CODEX:
        variables |= {"CODEX_HOME": str(folder)}
        # Each agent has a folder of its own, and a keychain entry would belong to this one alone.
        (folder / "config.toml").write_text('cli_auth_credentials_store = "file"\n')
        if "SSH_CONNECTION" in os.environ:  # The usual sign-in ends with a browser calling this machine's loopback.
            command.append("--device-auth")
    else:
        variables |= {"PI_CODING_AGENT_DIR": str(folder), "PI_TELEMETRY": "0", "PI_OFFLINE": "1"}
    code = subprocess.run(command, env=variables, cwd=home).returncode
    if release is CLAUDE and code == 0:
        (folder / _MARK).touch()
    if code or not is_signed_in(release):
        raise OzError(f"The sign-in to {release.title} was not completed. Run `oz login {release.name}` to try again.")
