"""Kills a busy server again and again, and checks the log against what was acknowledged.

`python -m tests.reliability.campaign [KILLS] [SEED]` runs the long form.
"""

import os
import random
import sqlite3
import sys
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import oz_jupyter as oz
from tests.processes import Serve, until

LEVELS = ("manual", "review", "veto", "auto") * 3
# Runs `oz` with a filer that never rests, so that the kills also fall while events are being moved.
EAGER = (
    sys.executable,
    "-c",
    "import runpy, sys; from oz_jupyter.server.storage import filer; filer._LOOK_S = filer._QUIET_S = 0.01; "
    "filer._FULL_INBOX = 1; sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')",
)


def filed_up_to(log):
    return max(head.filed.last for head in log.heads()[1].values())


def converse(session, level, said, stop):
    """Only an operator's own part is played, so a turn that nobody owns after a restart stops the run."""
    for number in count():
        if stop.is_set():
            return
        text = f"{level} {id(session)} {number}."
        turn = session.send(f"[[say {text}]]")
        if level == "manual":
            session.reply(text)
        elif level == "review":
            turn.wait_draft(60)
            turn.approve()
        said.append((f"[[say {text}]]", turn.wait_reply(60), text))


def campaign(server, kills, seed):
    """Returns how many turns and events there were."""
    dice, stop = random.Random(seed), threading.Event()
    with oz.Study(server.folder) as study, ThreadPoolExecutor(len(LEVELS)) as pool:
        said = {f"P{at}": [] for at in range(len(LEVELS))}
        talks = [
            pool.submit(converse, study.session(name, backend="rehearsal", level=level, veto_s=0.05), level, own, stop)
            for (name, own), level in zip(said.items(), LEVELS, strict=True)
        ]
        try:
            for kill in range(kills):
                if kill % 5 == 1:
                    log, before = study._follower.source, filed_up_to(study._follower.source)
                    until(lambda log=log, before=before: filed_up_to(log) > before or any(map(Future.done, talks)), 120)
                goal = study._follower.source.last() + dice.randint(1, 200)
                until(lambda goal=goal: study._follower.source.last() >= goal or any(each.done() for each in talks))
                server.kill()
                server.start()
        finally:
            stop.set()
        for talk in talks:
            talk.result()
        turns, events = study.turns(), study.events()
    for name, own in said.items():
        logged = turns[turns.session == name][["prompt", "reply"]].values.tolist()
        assert own and logged == [[prompt, reply] for prompt, reply, _ in own], f"{name}'s log differs"
        assert [reply for _, reply, text in own if reply != text] == [], f"{name} was shown something twice"
    assert events.kind.value_counts()[["turn.asked", "turn.answered"]].tolist() == [len(turns)] * 2
    assert events.seq.tolist() == list(range(1, len(events) + 1))
    with closing(sqlite3.connect(f"{(server.folder / 'log.sqlite').as_uri()}?mode=ro", uri=True)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return len(turns), len(events)


def main(kills=100, seed=1):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["OZ_HOME"] = scratch
        server = Serve(Path(scratch, "study"), Path(scratch, "server.log"), prefix=EAGER).start()
        try:
            turns, events = campaign(server, kills, seed)
        finally:
            server.stop()
    print(
        f"{kills} kills, seed {seed}: {turns:,} turns and {events:,} events, with none lost, doubled or left waiting."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
