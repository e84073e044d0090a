"""What Oz adds to a turn: `session.send(...).wait_reply()` at level auto, less the same turn on the bare harness.

The two take turns, in alternating order, against one model that answers at once. The bare harness has the cheapest
end-of-turn hook there is, one that starts no process. Its clock stops when that hook is heard.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import oz_jupyter as oz
from oz_jupyter.backends.harness.releases import RELEASES, harnesses_folder
from oz_jupyter.backends.rehearsal.server import RehearsalServer
from oz_jupyter.files.home import StudyHome
from tests.benchmarks.bare_harness import bare_harness
from tests.harness_fixtures import Background

TARGET_MS = 25
WARM_UP = 5
TURNS = 60
# A harness goes on drawing and saving after its turn, which must not be charged to the next one.
SETTLE_S = 0.25


def measure(kind, study, url, root, background):
    session = study.session(kind, backend={"kind": kind, "url": url}, level="auto")
    bare = bare_harness(kind, url, root, StudyHome.of(root / "study").sockets())

    def through_oz(message):
        began = time.perf_counter()
        reply = session.send(message).wait_reply(60)
        taken = time.perf_counter() - began
        assert reply in message
        return taken

    def without_oz(message):
        return background.run(bare.time_turn(message))

    times = {through_oz: [], without_oz: []}
    try:
        background.run(bare.start())
        for number in range(WARM_UP + TURNS):
            for way in list(times)[:: 1 if number % 2 else -1]:
                times[way].append(1000 * way(f"[[say This is reply {number}.]]"))
                time.sleep(SETTLE_S)
    finally:
        background.run(bare.close())
        session.end()
    return median(times[through_oz][WARM_UP:]), median(times[without_oz][WARM_UP:])


async def serve():
    return RehearsalServer()


def main():
    installed, over = harnesses_folder(), False
    print(f"Median of {TURNS} turns each, in ms, on {os.cpu_count()} cores. The target is {TARGET_MS} added at most.")
    print(f"{'harness':<22}{'bare':>8}{'with Oz':>9}{'added':>8}{'load':>7}")
    with tempfile.TemporaryDirectory() as scratch, closing(Background()) as background:
        root = Path(scratch)
        (root / "oz-home").mkdir()
        (root / "oz-home" / "harnesses").symlink_to(installed)
        os.environ["OZ_HOME"] = str(root / "oz-home")
        model = background.run(serve())
        with oz.Study(root / "study") as study:
            for kind, release in RELEASES.items():
                with_oz, bare = measure(kind, study, model.url, root, background)
                over |= with_oz - bare > TARGET_MS
                name = f"{release.title} {release.version}"
                print(f"{name:<22}{bare:>8.1f}{with_oz:>9.1f}{with_oz - bare:>8.1f}{os.getloadavg()[0]:>7.1f}")
        background.run(model.close())
        shutil.rmtree(StudyHome.of(root / "study").sockets())
    if over:
        sys.exit(f"Oz adds more than {TARGET_MS} ms to a turn.")


if __name__ == "__main__":
    main()
