"""Thirty drills at once beside one alone, and the memory that a session and an agent take."""

import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

import oz_jupyter as oz
from oz_jupyter.files.home import StudyHome
from oz_jupyter.runner.tmux import TmuxServer
from tests.benchmarks.targets import benchmark
from tests.features.training.trainee import Trainee
from tests.processes import Serve

STUDENTS, DRILL, TURNS, SPEED = 30, "three-at-once", 9, 10


class Timed(Trainee):
    def __init__(self, link):
        super().__init__(link)
        self.waits = []

    def command(self, type, **fields):
        began = time.perf_counter()
        super().command(type, **fields)
        self.waits.append(time.perf_counter() - began)


def drills(study, names):
    """Returns the trainees, still connected."""
    trainees = {name: Timed(study.drill(name, DRILL, speed=SPEED)) for name in names}

    def play(name):
        return trainees[name].play(lambda prompt, draft: f"<{name}> {prompt}")

    with ThreadPoolExecutor(len(names)) as pool:
        results = dict(zip(names, pool.map(play, names), strict=True))
    turns = study.turns(include="practice")
    for name, trainee in trainees.items():
        own, sent = turns[turns.operator == name], "".join(trainee.page.raw + trainee.desk.raw)
        logged = own.reply.tolist() == [f"<{name}> {each}" for each in own.prompt] and len(own) == TURNS
        if not logged or sorted(each["reply"] for each in results[name]["marks"]) != sorted(own.reply):
            sys.exit(f"Some of {name}'s turns were lost.")
        if any(f"<{other}>" in sent for other in names if other != name):
            sys.exit(f"{name} was sent another trainee's words.")
    return trainees.values()


def megabytes(processes):
    """Proportional, where the system says: pages that processes share count once."""
    return sum(getattr(info := each.memory_full_info(), "pss", info.uss) for each in processes) / 1e6


def agents(study, folder, kind):
    """For each of three."""
    sessions = [study.session(f"{kind}{at}", backend={"kind": kind, "model": "rehearsal"}) for at in range(3)]
    for session in sessions:
        session.send("Hello").wait_reply(120)
    socket = TmuxServer(StudyHome.of(folder).sockets()).socket
    panes = subprocess.check_output(["tmux", "-S", socket, "list-panes", "-aF", "#{pane_pid}"], text=True).split()
    roots = [psutil.Process(int(pid)) for pid in panes]
    size = megabytes([each for root in roots for each in (root, *root.children(recursive=True))]) / len(sessions)
    for session in sessions:
        session.end()
    return size


def main():
    with benchmark() as targets:
        server = Serve(targets.scratch / "class", targets.scratch / "serve.log").start()
        try:
            with oz.Study(server.folder) as study:
                measure(study, server.folder, psutil.Process(server.process.pid))
        finally:
            server.stop()


def measure(study, folder, server):
    alone = [wait for at in range(3) for each in drills(study, [f"alone{at}"]) for wait in each.waits]
    before = megabytes([server])
    together = [wait for each in drills(study, [f"S{at}" for at in range(STUDENTS)]) for wait in each.waits]
    grown = megabytes([server]) - before
    print(f"{STUDENTS} drills at once, on {os.cpu_count()} cores: {len(together)} replies, none lost, no crosstalk.")
    for name, waits in (("alone", alone), ("together", together)):
        middle, most = statistics.median(waits) * 1000, max(waits) * 1000
        print(f"  a reply is acknowledged, {name:8}: median {middle:.0f} ms, most {most:.0f} ms")
    print(f"  the server: {before:.0f} MB, and {grown / STUDENTS / 3:.2f} MB for each session")
    for kind in ("pi", "claude", "codex"):
        print(f"  an agent, {kind}: {agents(study, folder, kind):.0f} MB")


if __name__ == "__main__":
    main()
