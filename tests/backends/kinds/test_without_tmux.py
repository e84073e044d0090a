import os
import subprocess
import sys

from tests.processes import without_progress

PROGRAM = """
import sys, time
sys.modules["ptyprocess"] = sys.modules["libtmux"] = None
from pathlib import Path
import oz_jupyter as oz

with oz.Study("pilot") as study:
    Path("pilot/tools.py").write_text("def time(): return 'noon'")
    Path("pilot/replies.txt").write_text("scripted")
    called = [{"kind": kind, "model": "rehearsal"} for kind in ("openai", "anthropic", "local")]
    for number, backend in enumerate(["rehearsal", *called, lambda text, tools: tools["time"]()]):
        session = study.session(f"P{number}", backend=backend, tools="tools.py")
        assert "noon" in session.send("[[tool time {}]]").wait_reply(60)
        session.withdraw()
    harness = {"kind": "pi", "model": "rehearsal"}
    session = study.session("Q", backend=harness, fallback={"kind": "script", "file": "replies.txt"})
    assert session.send("Hi").wait_reply(60) == "scripted"
    assert session.link() and session.operator()
    print(study.events().query("kind == 'draft.failed'").data.iloc[0]["reason"])
"""


def test_without_tmux_and_ptyprocess_everything_but_a_harness_works(tmp_path):
    environment = os.environ | {"PATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (done.returncode, without_progress(done.stderr)) == (
        0,
        f"Made a new, empty study in {tmp_path.resolve() / 'pilot'}\n",
    )
    assert "A harness needs tmux" in done.stdout
