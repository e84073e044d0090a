"""What Oz adds to a turn: `session.send(...).wait_reply()` at level auto, less the same turn on the bare harness.

They take turns, in every order, against one model that answers at once. A bare harness gets the same paste and has
one end-of-turn hook that does nothing. Its clock stops when that hook is heard.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import closing
from itertools import cycle, permutations
from pathlib import Path
from statistics import median

import oz_jupyter as oz
from oz_jupyter.backends.harness.releases import RELEASES, harnesses_folder
from oz_jupyter.backends.rehearsal.server import RehearsalServer
from oz_jupyter.files.home import StudyHome
from tests.benchmarks.bare_harness import HOOKS, bare_harnesses
from tests.harness_fixtures import Background

TARGET_MS = 25
# The target is set against each harness's usual kind of hook. This one shows the floor beneath that.
FOR_REFERENCE = "HTTP"
WARM_UP = 5
TURNS = 60
# A harness goes on drawing and saving after its turn, which must not be charged to the next one.
SETTLE_S = 0.25


def measure(kind, study, url, root, background):
    session = study.session(kind, backend={"kind": kind, "url": url}, level="auto")
    bares = bare_harnesses(kind, url, root, StudyHome.of(root / "study").sockets())

    def through_oz(message):
        began = time.perf_counter()
        reply = session.send(message).wait_reply(60)
        taken = time.perf_counter() - began
        assert reply in message
        return taken

    def without_oz(bare):
        return lambda message: background.run(bare.time_turn(message))

    ways = {"Oz": through_oz} | {hook: without_oz(bare) for hook, bare in bares.items()}
    times = {name: [] for name in ways}
    orders = cycle(permutations(ways))
    try:
        for bare in bares.values():
            background.run(bare.start())
        for number in range(WARM_UP + TURNS):
            for name in next(orders):
                times[name].append(1000 * ways[name](f"[[say This is reply {number}.]]"))
                time.sleep(SETTLE_S)
    finally:
        for bare in bares.values():
            background.run(bare.close())
        session.end()
    return {name: median(taken[WARM_UP:]) for name, taken in times.items()}


async def serve():
    return RehearsalServer()


def main():
    installed, over = harnesses_folder(), False
    print(f"Median of {TURNS} turns each, in ms, on {os.cpu_count()} cores. The target is {TARGET_MS} added at most.")
    print(f"{'harness':<22}{'bare hook':<11}{'bare':>7}{'with Oz':>9}{'added':>8}{'load':>7}")
    with tempfile.TemporaryDirectory() as scratch, closing(Background()) as background:
        root = Path(scratch)
        (root / "oz-home").mkdir()
        (root / "oz-home" / "harnesses").symlink_to(installed)
        os.environ["OZ_HOME"] = str(root / "oz-home")
        model = background.run(serve())
        with oz.Study(root / "study") as study:
            for release in (RELEASES[kind] for kind in HOOKS):
                medians = measure(release.name, study, model.url, root, background)
                with_oz, name = medians.pop("Oz"), f"{release.title} {release.version}"
                for hook, bare in medians.items():
                    added, load = with_oz - bare, os.getloadavg()[0]
                    verdict = "  over the target" if added > TARGET_MS else ""
                    verdict += "  (for reference)" if hook == FOR_REFERENCE else ""
                    print(f"{name:<22}{hook:<11}{bare:>7.1f}{with_oz:>9.1f}{added:>8.1f}{load:>7.1f}{verdict}")
                    over |= added > TARGET_MS and hook != FOR_REFERENCE
        background.run(model.close())
        shutil.rmtree(StudyHome.of(root / "study").sockets())
    if over:
        sys.exit(f"Oz adds more than {TARGET_MS} ms to a turn.")


if __name__ == "__main__":
    main()
