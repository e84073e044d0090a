"""Gets the system programs that the tests need. `make test` runs it."""

import platform
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import sync_playwright

from oz_jupyter import OzError
from oz_jupyter.runner.programs import ensure_program

# Each program, with the name of Debian's package.
PACKAGES = {
    "tmux": "tmux",
    "/usr/sbin/nginx": "nginx",
    "openssl": "openssl",
    "espeak-ng": "espeak-ng",
    "bwrap": "bubblewrap",
    "podman": "podman",
    "runc": "runc",
    "ssh": "openssh-client",
    "/usr/sbin/sshd": "openssh-server",
    "/usr/bin/python3": "python3",
}


def ensure_browser():
    if shutil.which("chromium") or shutil.which("chromium-browser"):
        return
    with sync_playwright() as playwright:
        if Path(playwright.chromium.executable_path).exists():
            return
    try:
        ensure_program("chromium")
    except OzError:
        # Playwright's own build needs no password.
        if subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"]).returncode:
            raise


def offer_lighter_browser():
    """Debian has one. The tests only take longer without it."""
    with suppress(OSError, OzError):
        if platform.freedesktop_os_release()["ID"] == "debian":
            ensure_program("chromium-headless-shell")


def main():
    try:
        for program, package in PACKAGES.items():
            ensure_program(program, package)
        ensure_browser()
        offer_lighter_browser()
    except OzError as error:
        # All at once, so that whoever has to ask for a password asks once.
        later = [package for program, package in PACKAGES.items() if not shutil.which(program)][1:]
        sys.exit(f"{error}\nThe tests also need these packages: {' '.join(later)}" if later else str(error))


if __name__ == "__main__":
    main()
