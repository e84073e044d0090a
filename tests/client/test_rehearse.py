import shutil
import subprocess

import pytest

import oz_jupyter as oz
from tests.designs import SHARED, imbalance, rows_of, with_corpora, write

LEVELS = """
[assistant]
backend = "rehearsal"
[conditions.wizard]
level = "manual"
[conditions.reviewed]
level = "review"
[conditions.automatic]
level = "auto"
[design]
within = ["wizard", "reviewed", "automatic"]
"""


def test_a_rehearsal_reports_what_would_break_and_stays_out_of_the_frames(folder, harnesses):
    design = """
[conditions.agent]
backend = {kind = "pi", model = "rehearsal"}
context = "cell"
[conditions.keyless]
backend = {kind = "openai", model = "m", key_env = "NO_SUCH_KEY"}
[tasks.easy]
prompt = "[[shell ls]]"
code = "x = 1"
tests = "t.py"
solution = "s.py"
[design]
between = ["agent", "keyless"]
"""
    write(folder, {"study.toml": design, "t.py": "assert x", "s.py": "x = 0"})
    done = subprocess.run(["oz", "rehearse", folder], capture_output=True, text=True)
    assert done.returncode == 1 and "[2/2]" in done.stdout, done.stderr
    for finding in (
        "BROKEN, condition keyless: No reply came",
        "NO_SUCH_KEY",
        "BROKEN, task easy: Its starter already passes",
        "BROKEN, task easy: Its solution fails",
        "WARNING, condition agent: The tool shell would wait",
        "WARNING, condition agent: The tool run_cell would wait",
        "WARNING, condition agent: The agent called bash, which waited",
    ):
        assert finding in done.stdout
    frames = oz.read(folder)
    assert frames.turns().empty and frames.blocks().empty and len(frames.blocks(include="bot")) == 2


def test_a_second_rehearsal_replaces_the_first_and_uses_up_no_row(study, folder):
    write(folder, {"study.toml": LEVELS + 'after = ["sus"]\nwaiting_room = true\nprobe = true'})
    for _ in range(2):
        assert "broken" not in set(study.rehearse(2).severity)
    turns = study.turns(include="bot")
    assert set(turns.session) == {"bot-2-01", "bot-2-02"} and study.scores(include="bot").score.notna().sum() == 2
    assert dict(zip(turns.level, turns.decision, strict=True)) == {
        "manual": "written",
        "review": "approved",
        "auto": "automatic",
    }
    study.session("P01").direct("skip")
    assert study.sessions().plan_row.tolist() == [1]


@pytest.mark.full
@pytest.mark.timeout(900)
@with_corpora
def test_24_bots_on_real_tasks_are_balanced_and_the_hidden_tests_tell_solutions_from_starters(study, folder):
    shutil.copy(SHARED / "corpora" / "realhumaneval_tasks.csv", folder / "tasks.csv")
    three = 'tasks_from = "tasks.csv"\ntasks = ["is_bored", "tokenizer", "calculator"]\nafter_block = ["tlx"]'
    write(folder, {"study.toml": LEVELS + three})
    assert "broken" not in set(study.rehearse(24).severity)
    blocks = study.blocks(include="bot")
    assert len(blocks) == 72 and blocks.success.all() and imbalance(rows_of(blocks, "session")) == []

    write(folder, {"study.toml": '[design]\ntasks_from = "tasks.csv"\norder = "fixed"'})
    for what in ("solution", "code"):
        session = study.session(what)
        for task in study._design().tasks.values():
            session.proceed(code=getattr(task, what))
    study.grade()
    blocks = study.blocks()
    assert blocks.groupby("session").success.agg(["sum", "count"]).T.to_dict("list") == {
        "solution": [16, 17],
        "code": [0, 17],
    }
    assert blocks.query("session == 'solution' and not success").task.tolist() == ["table_transform_unnamed2"]
