"""From Enter in one page to the text in another, and a cold open, in Chromium, beside jupyterlab-chat."""

import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, median_grouped

import oz_jupyter as oz
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.turns import TurnAnswered, TurnAsked
from oz_jupyter.core.parts import parts_of
from oz_jupyter.log.store import Entry, Store
from tests.benchmarks.targets import benchmark
from tests.browser.chromium import chromium
from tests.processes import Lab, Serve

PEER = Path(__file__).parents[2] / ".cache" / "peer"
MESSAGES, WARM_UP = 60, 2

# Both ends are stamped inside the pages, so the driver's round trips do not count.
STOPWATCH = """
addEventListener("keydown", ({ key }) => { if (key === "Enter") window.sentAt = Date.now(); }, true);
window.awaitText = (selector, marker) => {
  window.arrival = new Promise((resolve) => {
    const observer = new MutationObserver((changes) => {
      const now = Date.now();
      const nodes = changes.flatMap(({ target, addedNodes }) =>
        [target.closest?.(selector), ...[...addedNodes].map((node) => node.querySelector?.(selector))]);
      if (!nodes.some((node) => node?.textContent.includes(marker))) return;
      observer.disconnect();
      resolve(now);
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
};
"""


@dataclass
class Chat:
    box: str
    message: str
    pages: list = field(default_factory=list)
    opens: list = field(default_factory=list)
    waits: list = field(default_factory=list)

    def open(self, browser, address, history):
        """With an empty cache, until there is a box to type in and the last message is shown."""
        page = browser.new_context(viewport={"width": 1280, "height": 800}).new_page()
        page.set_default_timeout(180_000)
        page.add_init_script(STOPWATCH)
        usable = """([box, message, last]) => document.querySelector(box) && !document.querySelector(
            "#jupyterlab-splash") && !document.querySelector(".cx-blank")?.textContent.includes("Connecting")
            && (!last || [...document.querySelectorAll(message)].at(-1)?.textContent.includes(last))"""
        time.sleep(1)  # Chromium is still starting the window's processes.
        began = time.perf_counter()
        page.goto(address)
        page.wait_for_function(f"(given) => Boolean(({usable})(given))", arg=[self.box, self.message, history])
        self.opens.append(time.perf_counter() - began)
        self.pages.append(page)

    def exchange(self, number):
        sender, receiver, marker = self.pages[number % 2], self.pages[1 - number % 2], f"new{number}z"
        sender.fill(self.box, f"Is {marker} the column to sort by?")
        time.sleep(0.25)  # A person's pause, in which the peer's typing indicator settles.
        receiver.evaluate("(given) => awaitText(...given)", [self.message, marker])
        sender.keyboard.press("Enter")
        self.waits.append(receiver.evaluate("arrival") - sender.evaluate("sentAt"))

    def close(self):
        for page in self.pages:
            page.context.close()

    @property
    def ms(self):
        return median_grouped(self.waits[WARM_UP:])  # Between whole milliseconds, which are all that a page can tell.


def line(number):
    return f"Message old{number}z, on how to sort the table by date."


def last_of(history):
    return f"old{history - 1}z" if history else ""


def run(chats):
    """The chats take turns, since the machine's speed drifts from one minute to the next."""
    for number in range(WARM_UP + MESSAGES):
        for chat in chats:
            chat.exchange(number)
    for chat in chats:
        chat.close()


@contextmanager
def with_oz(browser, scratch, histories):
    folder, chats = scratch / "study", {history: Chat("textarea", ".cx-bubble, .cx-prose") for history in histories}
    with oz.Study(folder) as study:
        sessions = {history: study.session(f"P{history}") for history in histories}
        links = {history: (each.link(), each.link("operator")) for history, each in sessions.items()}
    with closing(Store(folder)) as store:
        store.append([Entry(f"P{history}", list(earlier_turns(history))) for history in histories])
    server = Serve(folder, scratch / "serve.log").start()
    try:
        for history, chat in chats.items():
            for link in links[history]:
                chat.open(browser, str(link), last_of(history))
        cold = {history: Chat(chat.box, chat.message) for history, chat in chats.items()}
        for history, chat in [*cold.items()] * 5:
            chat.open(browser, str(links[history][0]), last_of(history))
            chat.close()
            chats[history].opens = chat.opens
        yield chats
    finally:
        server.stop()


def earlier_turns(history):
    for turn in range(1, history // 2 + 1):
        yield PendingEvent(TurnAsked(parts=parts_of(line(2 * turn - 2)), level="manual", backend="human"), turn)
        yield PendingEvent(TurnAnswered(parts=parts_of(line(2 * turn - 1)), decision="written", source="human"), turn)


@contextmanager
def with_peer(browser, scratch, histories):
    lab, chats = Lab(scratch / "chats", scratch / "jupyter"), {}
    lab.command[0] = str(PEER / "bin" / "python")
    lab.start()
    try:
        for history in histories:
            said = [
                {"type": "msg", "id": str(at), "sender": "ab"[at % 2], "time": time.time() - 10 * (history - at)}
                | {"raw_time": False, "body": line(at)}
                for at in range(history)
            ]
            users = {name: {"username": name, "name": name, "display_name": name} for name in "ab"}
            (lab.root / f"{history}.chat").write_text(json.dumps({"messages": said, "users": users}))
            chat = Chat(".jp-chat-input-container textarea:not([aria-hidden])", ".jp-chat-rendered-message")
            for side in "ab":
                address = f"{lab.url}lab/workspaces/{side}{history}/tree/{history}.chat?token={lab.token}"
                chat.open(browser, address, last_of(history))
            time.sleep(2)
            chats[history] = chat
        yield chats
    finally:
        lab.stop()


def install_peer():
    """In an environment of its own, so that neither tool loads the other."""
    if not (PEER / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", PEER], check=True)
        subprocess.run([PEER / "bin" / "pip", "install", "-q", "jupyterlab", "jupyterlab-chat"], check=True)
        (PEER / "installed").touch()
    asked = "from importlib.metadata import version; print(version('jupyterlab-chat'))"
    return subprocess.check_output([PEER / "bin" / "python", "-c", asked], text=True).strip()


def main():
    version = install_peer()
    with benchmark() as targets, chromium() as browser:
        with (
            with_oz(browser, targets.scratch, (0, 1000, 10_000)) as ours,
            with_peer(browser, targets.scratch, (0, 1000)) as theirs,
        ):
            run([*ours.values(), *theirs.values()])
        for name, chats in (("Oz", ours), (f"jupyterlab-chat {version}", theirs)):
            for history, chat in chats.items():
                print(f"{name}, {history:,} messages: {chat.ms:.1f} ms to text, {median(chat.opens):.2f} s to open")
        targets.at_least("times as fast, empty", theirs[0].ms / ours[0].ms, 3)
        targets.at_least("times as fast, at 1,000", theirs[1000].ms / ours[1000].ms, 8)
        targets.at_most("at 10,000, against empty", ours[10_000].ms / ours[0].ms, 1.5)
        for history, chat in theirs.items():
            share = median(ours[history].opens) / median(chat.opens)
            targets.at_most(f"share of its cold open, at {history:,}", share, 0.1)


if __name__ == "__main__":
    main()
