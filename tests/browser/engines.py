"""Debian's Firefox and WebKit, behind the few actions that a participant's path needs. Elements are named by XPath."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from itertools import count

from selenium.common.exceptions import ElementNotInteractableException, StaleElementReferenceException
from selenium.webdriver import Keys, Remote, WebKitGTKOptions
from selenium.webdriver.support.wait import WebDriverWait
from websockets.sync.client import connect

from oz_jupyter.runner.programs import ensure_program
from tests.processes import free_port, until

MIDDLE = """(() => {
    const element = document.evaluate(%s, document, null, 9).singleNodeValue;
    element?.scrollIntoView({block: "center"});
    const box = element?.getBoundingClientRect();
    return box?.width ? {x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2)} : null;
})()"""


class Firefox:
    """Over WebDriver BiDi, since Debian has no geckodriver, and Playwright needs a newer Firefox or its own."""

    def __init__(self, wire):
        self._wire, self._ids = wire, count(1)
        self._ask("session.new", capabilities={})
        self._tab = self._ask("browsingContext.create", type="tab")["context"]

    def open(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def reload(self):
        self._ask("browsingContext.reload", context=self._tab, wait="complete")

    def evaluate(self, expression):
        script = {"expression": f"JSON.stringify({expression})", "awaitPromise": False}
        return json.loads(self._ask("script.evaluate", target={"context": self._tab}, **script)["result"]["value"])

    def click(self, path):
        middle = until(lambda: self.evaluate(MIDDLE % json.dumps(path)))
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", **middle}, *presses])

    def type(self, path, text):
        self.click(path)
        keys = text.replace("\n", Keys.RETURN)
        self._act("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        self._ask(
            "input.performActions", context=self._tab, actions=[{"type": device, "id": device, "actions": actions}]
        )

    def _ask(self, method, **params):
        self._wire.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._wire.recv(60))
        assert answer["type"] == "success", answer
        return answer["result"]


class WebKit:
    def __init__(self, driver):
        self.open, self.reload = driver.get, driver.refresh
        self._driver = driver

    def evaluate(self, expression):
        return self._driver.execute_script(f"return {expression}")

    def click(self, path):
        passing = [ElementNotInteractableException, StaleElementReferenceException]
        WebDriverWait(self._driver, 30, 0.1, passing).until(lambda page: page.find_element("xpath", path).click() or 1)

    def type(self, path, text):
        self.click(path)
        self._driver.switch_to.active_element.send_keys(text.replace("\n", Keys.RETURN))


@contextmanager
def firefox(home):
    ensure_program("firefox-esr")
    (profile := home / "profile").mkdir()
    options = ["--headless", "--no-remote", f"--remote-debugging-port={(port := free_port())}", "--profile", profile]
    with _running(["firefox-esr", *options], env=_offline(home)):
        until(lambda: _listens(port), 60)
        with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as wire:
            yield Firefox(wire)


@contextmanager
def webkit(home):
    """Its browser has no headless mode, so it gets a screen of its own."""
    ensure_program("WebKitWebDriver", "webkit2gtk-driver")
    ensure_program("Xvfb", "xvfb")
    with _running(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]) as screen:
        display, port = f":{screen.stdout.readline().strip()}", free_port()
        with _running(["WebKitWebDriver", f"--port={port}"], env=_offline(home) | {"DISPLAY": display}):
            until(lambda: _listens(port))
            with Remote(f"http://127.0.0.1:{port}", options=WebKitGTKOptions()) as driver:
                driver.set_window_size(1200, 850)
                yield WebKit(driver)


def _offline(home):
    """Whatever the browser would fetch for itself goes to a proxy that is not there."""
    nowhere = f"http://127.0.0.1:{free_port()}"
    proxies = {"http_proxy": nowhere, "https_proxy": nowhere, "no_proxy": "127.0.0.1,localhost"}
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", **proxies}


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
