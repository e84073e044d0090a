"""A real browser: the Chromium on PATH, or else Playwright's own."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

# Loopback under a name that the browser does not trust, as it would not a laptop on the same network.
LAN_NAME = "laptop.test"


@contextmanager
def chromium(light=False, flags=()):
    """`light` prefers the headless shell: the same engine with no window around it, which takes less time."""
    expect.set_options(timeout=20_000)
    names = [*(["chromium-headless-shell"] if light else []), "chromium", "chromium-browser"]
    path = next(filter(None, map(shutil.which, names)), None)
    # No other name resolves, so that a test neither reaches nor needs the internet.
    hosts = f"MAP {LAN_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    flags = ["--no-proxy-server", f"--host-resolver-rules={hosts}", *flags]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=flags) as browser:
        yield browser
