import base64
from datetime import UTC, datetime

import pandas as pd
import pytest

import oz_jupyter as oz
from tests.designs import write
from tests.engine.test_withdrawal import traces
from tests.processes import until
from tests.wire import Wire

TASK = """
[tasks.total]
prompt = "Sum it."
code = "def total(): ..."
files = ["tasks/sales.csv"]
tests = "tasks/test_total.py"
"""
FILES = {"tasks/sales.csv": "n\n1\n2\n", "tasks/test_total.py": "assert total() == 3  # HIDDEN\nassert total() > 0"}
RIGHT = "import pandas\ndef total(): return pandas.read_csv('sales.csv').n.sum()"


def page(wire):
    wire.catch_up()
    return next(each["surround"]["page"] for each in reversed(wire.frames) if each.get("surround"))


def test_each_block_has_a_fresh_agent_with_the_files_as_they_were_and_without_the_tests(study, folder, harnesses):
    design = '[conditions.a]\n[conditions.b]\n[design]\nwithin = ["a", "b"]\nafter_block = ["tlx"]'
    write(folder, FILES | {"study.toml": TASK + design})
    permissions = {"allow": ["shell"]}
    backend = {"kind": "pi", "model": "rehearsal", "runs_in": "sandbox"}
    session = study.session("P01", backend=backend, permissions=permissions)
    with Wire.of(session.link()) as wire:
        write(folder, {"tasks/sales.csv": "changed"})
        for code, effort in ((RIGHT, {"effort": 60}), ("def total(): return 1", {})):
            assert wire.ask("fetch", page=page(wire)["id"], name="sales.csv", offset=0)["type"] == "refused"
            assert wire.transcript() == []
            seen = session.send(f"[[shell ls -A; cat sales.csv '{folder}'/tasks/*; touch mine]]").wait_reply(90)
            assert "task.ipynb" in seen and "1\n2" in seen and "HIDDEN" not in seen and "mine" not in seen
            fetched = wire.ask("fetch", page=page(wire)["id"], name="sales.csv", offset=2)
            assert base64.b64decode(fetched["text"]) == b"1\n2\n"
            session.proceed(code=code)
            session.proceed(dict.fromkeys(["mental", "physical", "temporal", "performance", "frustration"], 0) | effort)
        study.grade()
        assert page(wire)["kind"] == "end" and "HIDDEN" not in "".join(wire.raw)
    blocks = oz.read(folder).blocks()
    assert blocks[["condition", "success", "tests_passed"]].to_numpy().tolist() == [["a", True, 2], ["b", False, 1]]
    assert blocks.tlx[0] == 10 and pd.isna(blocks.tlx[1])
    assert study.scores().set_index("condition").score["a"] == 10
    assert study.answers().query("value.isna()")[["block", "item"]].to_numpy().tolist() == [[2, "effort"]]
    assert study.sessions().harnesses[0].startswith("pi ") and study.sessions().models[0]


@pytest.mark.full
def test_the_clock_outlasts_a_crash_and_a_vanished_browser_is_graded_from_the_log(folder, serve):
    write(folder, FILES | {"study.toml": TASK + "minutes = 0.1"})
    server = serve(folder)
    with oz.Study(folder) as study:
        with Wire.of(study.session("P01").link()) as wire:
            wire.ask("proceed", page=page(wire)["id"], action="start")
            snapshot = {"type": "snapshot", "view": "a", "cells": [{"id": "c", "source": RIGHT}]}
            wire.ask("track", items=[snapshot | {"client_time": datetime.now(UTC).isoformat()}])
        server.kill()
        server.start()
        until(lambda: study.sessions().status[0] == "completed")
        study.grade()
        [block] = study.blocks().itertuples()
    assert (block.timed_out, block.time_s, block.code_from, block.success) == (True, 6, "log", True)


def test_with_nothing_to_isolate_them_the_tests_wait_for_an_explicit_setting(study, folder, tmp_path):
    broken = '[design]\ntests_run_in = {kind = "sandbox", options = ["--no-such-option"]}'
    write(folder, FILES | {"study.toml": TASK + broken})
    study.session("P01").proceed(code=f"open({str(tmp_path / 'ran')!r}, 'w')\n{RIGHT}")
    study.grade()
    assert pd.isna(study.blocks().success[0]) and "tests_run_in" in study.blocks().test_output[0]
    assert not (tmp_path / "ran").exists()
    write(folder, {"study.toml": TASK + '[design]\ntests_run_in = "local"'})
    study.grade()
    assert study.blocks().success[0] and (tmp_path / "ran").exists()


def test_a_participants_withdrawal_leaves_none_of_their_words_and_lists_what_is_out_of_reach(
    study, folder, oz_home, harnesses, model
):
    plan = f"""
[assistant]
backend = {{kind = "pi", model = "m", url = "{model.url}"}}
[forms.why]
items.why = {{type = "text", text = "Why?"}}
[design]
consent = "May we?"
recruiter_id = "PID"
after_block = ["why"]
debrief = "It was us."
reconsent = true
"""
    write(folder, FILES | {"study.toml": TASK + plan})
    with Wire.of(study.link()) as visitor:
        visitor.ask("enrol", visit="v" * 32, ref=visitor.first["ref"], given_id="MYSECRET")
    session = study.session("R001")
    with Wire.of(session.link()) as wire:
        session.send("[[say MYSECRET]]").wait_reply(60)
        wire.ask("tell", text="MYSECRET"), session.tell("You said MYSECRET")
        session.direct("pause", reason="MYSECRET"), session.direct("resume"), session.exclude("MYSECRET")
        session.proceed(code="raise ValueError('MYSECRET')")
        study.grade()
        session.proceed({"why": "MYSECRET"}), session.proceed()
        assert traces(folder) and traces(oz_home)
        wire.ask("proceed", page=page(wire)["id"], action="decline")
        assert page(wire)["text"] == "Your data has been erased."
    session.exclude("MYSECRET again")
    assert traces(folder, oz_home) == ""
    for frames in (study, oz.read(folder)):
        everything = [getattr(frames, name)(include="excluded").to_csv() for name in ("sessions", "blocks", "answers")]
        assert "MYSECRET" not in "".join(everything)
        assert frames.sessions()[["status", "reconsent"]].to_numpy().tolist() == [["withdrawn", False]]
    assert "the model server at 127.0.0.1" in session.withdraw()[0]
    assert "goes to the model server at 127.0.0.1" in study.statement() and "> It was us." in study.statement()
