"""What ten times the reply costs a page that watches it stream, in CPU time and in bytes."""

import time

from playwright.sync_api import expect

import oz_jupyter as oz
from tests.benchmarks.targets import benchmark
from tests.browser.chromium import chromium
from tests.browser.panels import Assistant, Operator

PIECES_A_SECOND = 20
SHAPES = {
    "table": ("| n | region | sales | note |\n|--:|---|--:|---|\n", "| {0} | North | {0}.50 | as **expected** |\n", ""),
    "code": ("```python\n", "total_{0} = sum(row['sales'] for row in rows if row['n'] == {0})\n" * 5, "```"),
    "prose": ("", "Paragraph {0} says that the **mean** of `sales` is what one would expect.\n\n", ""),
}
"""The start, each piece, and the end."""


def measure(browser, study, shape, pieces):
    """Returns the seconds of CPU time and the bytes of the participant's page, and of the operator's."""
    start, piece, end = SHAPES[shape]

    def writer(message):
        yield start
        for number in range(pieces):
            time.sleep(1 / PIECES_A_SECOND)
            yield piece.format(number)
        yield f"{end}\n\nThe end."

    session, pages = study.session(f"{shape} {pieces}", backend=writer), []
    for role, kind in (("participant", Assistant), ("operator", Operator)):
        page, sizes = browser.new_context(viewport={"width": 1200, "height": 800}).new_page(), []
        page.on("websocket", lambda wire, got=sizes: wire.on("framereceived", lambda data: got.append(len(data))))
        page.goto(str(session.link(role)))
        expect((panel := kind(page.locator("body"))).box).to_be_enabled()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        pages.append((panel, tools, sizes))

    def spent():
        found = [(tools.send("Performance.getMetrics")["metrics"], sizes) for _, tools, sizes in pages]
        return [({each["name"]: each["value"] for each in all_}["ProcessTime"], sum(sizes)) for all_, sizes in found]

    before = spent()
    session.send("Go").wait_reply(300)
    for panel, _, _ in pages:
        expect(panel.log.locator(".cx-answered[aria-busy=false]")).to_have_count(1)
    costs = [(cpu - cpu_0, size - size_0) for (cpu_0, size_0), (cpu, size) in zip(before, spent(), strict=True)]
    for panel, _, _ in pages:
        expect(panel.replies).to_contain_text("The end.")
        panel.page.context.close()
    session.end()
    return costs


def main():
    with benchmark() as targets, oz.Study(targets.scratch / "study") as study, chromium() as browser:
        for shape in SHAPES:
            short, long = (measure(browser, study, shape, pieces) for pieces in (50, 500))
            for page, (cpu, size), (long_cpu, long_size) in zip(("participant", "operator"), short, long, strict=True):
                print(f"{shape}, {page}: {cpu:.2f} s and {size:,} bytes, then {long_cpu:.2f} s and {long_size:,} bytes")
                targets.at_most(f"{shape}, {page}'s CPU", long_cpu / cpu, 12)
                targets.at_most(f"{shape}, {page}'s bytes", long_size / size, 12)


if __name__ == "__main__":
    main()
