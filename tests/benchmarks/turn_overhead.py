"""What Oz adds to a turn: `session.send(...).wait_reply()` at level auto, less the same turn on the bare harness.

They take turns, in every order, against one model that answers at once. A bare harness gets the same paste and has
one end-of-turn hook that does nothing. Its clock stops when that hook is heard. Arguments name the harnesses to run.
"""

import os
import sys
import time
from contextlib import closing
from itertools import cycle, permutations
from statistics import median

import numpy as np
from scipy.stats import quantile_test

import oz_jupyter as oz
from oz_jupyter.backends.harness.releases import RELEASES
from oz_jupyter.backends.rehearsal.server import RehearsalServer
from oz_jupyter.files.home import StudyHome
from tests.benchmarks.bare_harness import HOOKS, bare_harnesses
from tests.benchmarks.targets import benchmark
from tests.harness_fixtures import Background

TARGET_MS = 25
# The target is set against each harness's usual kind of hook. This one shows the floor beneath that.
FOR_REFERENCE = "HTTP"
WARM_UP = 5
FEWEST, MOST = 36, 240
"""Rounds. It goes on only while the target lies within the interval of what Oz adds."""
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
        for number in range(WARM_UP + MOST):
            for name in next(orders):
                times[name].append(1000 * ways[name](f"[[say This is reply {number}.]]"))
                time.sleep(SETTLE_S)
            if number >= WARM_UP + FEWEST and number % 6 == 4:
                _, low, high = added(times, next(hook for hook in bares if hook != FOR_REFERENCE))
                if not low <= TARGET_MS <= high:
                    break
    finally:
        for bare in bares.values():
            background.run(bare.close())
        session.end()
    return times


def added(times, hook):
    """The median of each round's difference, in which the machine's drift cancels, and its 95% interval."""
    differences = np.subtract(times["Oz"], times[hook])[WARM_UP:]
    return median(differences), *quantile_test(differences).confidence_interval()


async def serve():
    return RehearsalServer()


def main(kinds):
    print(f"Medians in ms, on {os.cpu_count()} cores.")
    with benchmark() as targets, closing(Background()) as background:
        model = background.run(serve())
        with oz.Study(targets.scratch / "study") as study:
            for release in (RELEASES[kind] for kind in kinds):
                times = measure(release.name, study, model.url, targets.scratch, background)
                with_oz, rounds = median(times["Oz"][WARM_UP:]), len(times["Oz"]) - WARM_UP
                print(f"{release.title} {release.version}: {with_oz:.1f} with Oz, over {rounds} rounds")
                for hook in times.keys() - {"Oz"}:
                    (more, low, high), bare = added(times, hook), median(times[hook][WARM_UP:])
                    what = f"ms added to {release.title}'s {bare:.1f} with a bare {hook} hook ({low:.1f} to {high:.1f})"
                    if hook == FOR_REFERENCE:
                        print(f"  {what}: {more:.2f} (for reference)")
                    else:
                        targets.at_most(what, more, TARGET_MS)
        background.run(model.close())


if __name__ == "__main__":
    main(sys.argv[1:] or HOOKS)
