"""Whatever both sides do in whatever order, no unapproved byte reaches the project and no edit of theirs is lost."""

import json
from itertools import count
from random import Random

import pytest

import oz_jupyter as oz
from tests.features.project.projects import write

PATHS = ("a.txt", "b.txt", "deep/c.txt")
# It adds a line to whatever the file has by then.
CHANGE = """
import os, random
path, mark = {path!r}, {mark!r}
os.makedirs('deep', exist_ok=True)
lines = open(path).read().splitlines(True) if os.path.exists(path) else []
lines.insert(random.Random(mark).randint(0, len(lines)), mark + chr(10))
open(path, 'w').write(''.join(lines))
"""


def inserted(content, mark):
    lines = content.splitlines(keepends=True)
    lines.insert(Random(mark).randint(0, len(lines)), f"{mark}\n")
    return "".join(lines)


def by_tools(text, tools):
    path, mark = text.split("#")[1].split()
    before = tools["read_file"](path=path) if path in tools["list_files"]() else ""
    return tools["write_file"](path=path, content=inserted(before, mark))


def by_other_tools(text, tools):
    return by_tools(text, tools)


class Run:
    """Plays both sides at random, and keeps its own account of the lines that the project must have."""

    def __init__(self, folder, seed, backends):
        self.folder, self.random, self.backends, self.numbers = folder, Random(seed), backends, count()
        self.backend, self.turn, self.sent, self.statuses = backends[0], None, [], set()
        self.expected = {f"start {path} {number}" for path in PATHS[:2] for number in range(3)}
        write(folder / "app", {path: "".join(f"start {path} {n}\n" for n in range(3)) for path in PATHS[:2]})
        self.study = oz.Study(folder)
        self.session = self.study.session(
            "P01",
            project="app",
            level="review",
            backend=self.backend,
            permissions={"allow": ["shell"]} if len(backends) > 2 else {},
        )

    def play(self, steps):
        moves = [self.edit, self.edit, self.ask, self.ask, self.approve, self.approve, self.reject, self.stop]
        moves += [self.by_hand, self.accept, self.accept, self.decline, self.undo, self.switch, self.mode, self.restart]
        try:
            for _ in range(steps):
                (move := self.random.choice(moves))()
                lines = [line for content in self.session.files().values() for line in content.decode().splitlines()]
                assert sorted(lines) == sorted(self.expected), move.__name__
        finally:
            self.study.close()
        return self

    def changed(self, mark):
        path = self.random.choice(PATHS)
        return {path: inserted(self.session.files().get(path, b"").decode(), mark)}

    def edit(self):
        self.session.edit(self.changed(mark := f"participant-{next(self.numbers)}"))
        self.expected.add(mark)

    def ask(self):
        if self.turn is None:
            path, self.mark = self.random.choice(PATHS), f"agent-{next(self.numbers)}"
            code = json.dumps(CHANGE.format(path=path, mark=self.mark).strip().replace("\n", "; "))
            self.turn = self.session.send(f"[[shell python3 -c {code}]] #{path} {self.mark}").number
            self.session.turn(self.turn).wait_draft(90)

    def approve(self):
        self.ask()
        (turn := self.session.turn(self.turn)).wait_draft(90)
        turn.approve()
        self.delivered(self.mark)

    def by_hand(self):
        if self.turn:
            self.session.reply("By hand", files=self.changed(mark := f"operator-{next(self.numbers)}"))
            self.delivered(mark)

    def delivered(self, mark):
        self.sent.append((self.turn, mark))
        self.follow(self.turn, mark)
        self.turn = None

    def follow(self, turn, mark):
        (status,) = self.study.file_changes().query(f"turn == {turn}").status
        self.statuses.add(status)
        (self.expected.add if status in ("applied", "accepted") else self.expected.discard)(mark)

    def reject(self):
        if self.turn:
            self.session.turn(self.turn).wait_draft(90)
            self.session.turn(self.turn).reject()

    def stop(self):
        if self.turn:
            self.session.turn(self.turn).stop()
            self.turn = None

    def settle(self, action):
        if self.sent:
            turn, mark = self.random.choice(self.sent[-5:])
            try:
                getattr(self.session.turn(turn), action)()
            except oz.OzError as error:
                assert "Nothing was undone" in str(error) or "Undo it instead" in str(error)
            self.follow(turn, mark)

    def accept(self):
        self.settle("accept")

    def decline(self):
        self.settle("decline")

    def undo(self):
        self.settle("undo")

    def switch(self):
        self.backend = self.random.choice(self.backends)
        self.session.set(backend=self.backend)

    def mode(self):
        self.session.set(edits=self.random.choice(["propose", "apply"]))

    def restart(self):
        if self.turn:
            self.session.turn(self.turn).wait_draft(90)
        self.study.close()
        self.study = oz.Study(self.folder)
        self.session = self.study.session("P01")
        self.session.set(backend=self.backend)


def test_with_file_tools(folder):
    runs = [Run(folder / str(seed), seed, [by_tools, by_other_tools]).play(60) for seed in range(3)]
    statuses = {status for run in runs for status in run.statuses}
    assert statuses == {"applied", "proposed", "accepted", "declined", "undone", "conflict"}


@pytest.mark.timeout(900)
@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.full) for seed in (2, 3))])
@pytest.mark.full
def test_with_harnesses_too(harnesses, folder, seed):
    kinds = ("pi",) if seed == 1 else ("pi", "claude", "codex")
    agents = [{"kind": kind, "model": "rehearsal", "runs_in": "sandbox"} for kind in kinds]
    assert Run(folder, seed, [*agents, by_tools, *agents]).play(50).sent
