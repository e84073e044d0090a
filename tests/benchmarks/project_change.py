"""What a one-file change costs in a project of 2,000 files, beside `git add -A && git commit` of the same change.

For pi, it is what the project adds to a turn at level auto that writes one file: the same turn with no project is taken
off, round by round. For a function, the wizard and the participant it is the whole call. All take turns.
"""

import json
import subprocess
import time
from random import Random
from statistics import median

import oz_jupyter as oz
from tests.benchmarks.targets import benchmark
from tests.features.project.projects import write

FILES, TARGET = 2000, 1.5
WARM_UP, ROUNDS = 5, 40
SETTLE_S = 0.25
CHANGED = "src/part7/module3.py"


def large_project():
    random = Random(1)
    return {
        f"src/part{number // 20}/module{number % 20}.py": "".join(
            f"x{line} = {random.random()}\n" for line in range(60)
        )
        for number in range(FILES)
    }


def by_git(folder, files):
    write(folder, files)
    scrubbed = {"PATH": "/usr/bin:/bin:/usr/local/bin", "HOME": str(folder.parent), "GIT_CONFIG_NOSYSTEM": "1"}
    commit = "git add -A && git -c user.name=x -c user.email=x@example.org -c gc.auto=0 commit -qm x"
    subprocess.run(f"git init -q && {commit}", shell=True, cwd=folder, env=scrubbed, check=True)

    def change(text):
        (folder / CHANGED).write_text(text)
        subprocess.run(commit, shell=True, cwd=folder, env=scrubbed, check=True)

    return change


def writer(text, tools):
    return tools["write_file"](path=CHANGED, content=text)


def main():
    files = large_project()
    with benchmark() as targets, oz.Study(targets.scratch / "study") as study:
        write(targets.scratch / "study" / "app", files)
        pi, shared = {"kind": "pi", "model": "rehearsal"}, {"project": "app", "edits": "apply"}
        plain, agent = study.session("plain", backend=pi), study.session("pi", backend=pi, **shared)
        function, by_hand = study.session("function", backend=writer, **shared), study.session("by hand", **shared)

        def through(session):
            return lambda text: session.send(
                f"[[tool write {json.dumps({'path': CHANGED, 'content': text})}]]"
            ).wait_reply(60)

        ways = {
            "git": by_git(targets.scratch / "repository", files),
            "pi with no project": through(plain),
            "pi": through(agent),
            "a function's whole turn": lambda text: function.send(text).wait_reply(60),
            "the wizard's reply": lambda text: by_hand.reply("Done.", files={CHANGED: f"{text}# By the wizard\n"}),
            "the participant's edit": lambda text: by_hand.edit({CHANGED: text}),
        }
        times, order = {name: [] for name in ways}, Random(2)
        for number in range(WARM_UP + ROUNDS):
            text = f"{files[CHANGED]}round = {number}\n"
            for name in order.sample(list(ways), len(ways)):
                began = time.perf_counter()
                ways[name](text)
                times[name].append(1000 * (time.perf_counter() - began))
                time.sleep(SETTLE_S)
        assert agent.files()[CHANGED] == function.files()[CHANGED] == text.encode()
        git, without = median(times.pop("git")[WARM_UP:]), times.pop("pi with no project")
        times["added to pi's turn"] = [own - other for own, other in zip(times.pop("pi"), without, strict=True)]
        print(f"Medians of {ROUNDS} rounds. Git takes {git:.1f} ms, and pi with no project {median(without):.1f} ms.")
        for name, taken in times.items():
            targets.at_most(
                f"{name}, {median(taken[WARM_UP:]):.1f} ms, to Git's", median(taken[WARM_UP:]) / git, TARGET
            )


if __name__ == "__main__":
    main()
