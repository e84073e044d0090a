"""How soon a one-file change to a large project is in the participant's preview, beside a plain reload of that."""

import statistics
import time

import oz_jupyter as oz
from tests.benchmarks.targets import benchmark
from tests.browser.chromium import chromium
from tests.features.project.projects import write

FILES, WARM_UP, ROUNDS = 2000, 3, 30
PAGE = '<!doctype html><link rel="stylesheet" href="style.css"><h1></h1><script type="module" src="main.js"></script>'
MAIN = """import { word } from "./word.js";
document.querySelector("h1").textContent = word;
parent.postMessage({ shown: word, at: Date.now() }, "*");
addEventListener("message", () => location.reload());"""
LISTEN = "window.loads = []; addEventListener('message', ({ data }) => data.shown && loads.push(data))"
RELOAD = "() => { document.querySelector('iframe').contentWindow.postMessage('', '*'); return Date.now() }"


def main():
    with benchmark() as targets, oz.Study(targets.scratch / "study") as study, chromium() as browser:
        app = {"index.html": PAGE, "style.css": "", "main.js": MAIN, "word.js": 'export const word = "0";'}
        rest = {f"src/part{n % 40}/file{n}.js": f"export const value = {n};\n" * 40 for n in range(FILES - len(app))}
        write(targets.scratch / "study" / "app", app | rest)
        session = study.session("P01", project="app", preview=True, edits="apply")
        page = browser.new_page(viewport={"width": 1400, "height": 800})
        page.add_init_script(LISTEN)
        page.goto(str(session.link()))

        def loaded(word):
            """When the app's code ran with that word, by the clock that this process has too."""
            page.wait_for_function("() => loads.length > 0", polling=100)
            [load] = page.evaluate("loads.splice(0)")
            assert load["shown"] == word
            return load["at"]

        loaded("0")
        changes, reloads = [], []
        for word in map(str, range(1, WARM_UP + ROUNDS + 1)):
            began = time.time() * 1000
            session.reply("Done.", files={"word.js": f'export const word = "{word}";'})
            changes.append(loaded(word) - began)
            began = page.evaluate(RELOAD)
            reloads.append(loaded(word) - began)
        change, reload = (statistics.median(times[WARM_UP:]) for times in (changes, reloads))
        print(f"A plain reload takes {reload:.0f} ms, and a change {change:.0f} ms")
        targets.at_most("a change, in reloads", change / reload, 3)


if __name__ == "__main__":
    main()
