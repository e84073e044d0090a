"""A harness takes seconds to start, which no participant's first message should wait for."""

import pytest

from tests.backends.kinds.agents import processes
from tests.designs import write
from tests.processes import until
from tests.wire import Wire

DESIGN = '[conditions.a]\n[conditions.b]\n[design]\nwithin = ["a", "b"]'


def test_an_agent_is_ready_before_the_first_message_of_a_session_and_of_each_block(harnesses, study, folder, model):
    def count(kind):
        return study.events().kind.tolist().count(kind)

    write(folder, {"study.toml": DESIGN})
    session = study.session("P01", backend={"kind": "pi", "url": model.url})
    link = session.link()
    assert count("agent.starting") == 0
    with Wire.of(link):
        for block in (1, 2):
            until(lambda block=block: count("agent.ready") == block)
            leader = processes(folder)[0]
            assert session.send(f"[[say block {block}]]").wait_reply(60) == f"block {block}"
            assert (count("agent.starting"), processes(folder)[0]) == (block, leader)
            session.proceed()
    assert session.turns().block.tolist() == [1, 2]


FORMS = """
[forms.why]
items.why = {{type = "text", text = "Why?"}}
[conditions.a]
backend = {{kind = "pi", url = "{url}"}}
[conditions.b]
backend = {{kind = "claude", url = "{url}"}}
[design]
consent = "May we?"
before = ["why"]
"""


def agent_events(study):
    return [kind for kind in study.events().kind if kind in ("agent.starting", "agent.ready", "agent.stopped")]


def test_a_blocks_agent_gets_ready_during_the_form_before_it_and_not_before_consent(harnesses, study, folder, model):
    write(folder, {"study.toml": FORMS.format(url=model.url) + 'within = ["a", "b"]\nafter_block = ["why"]'})
    session = study.session("P01")
    with Wire.of(session.link()):
        until(lambda: "participant.arrived" in study.events().kind.tolist())
        assert agent_events(study) == []
        session.proceed()
        for block in (1, 2):
            until(lambda block=block: agent_events(study).count("agent.ready") == block)
            leader, before = processes(folder)[0], agent_events(study)
            session.proceed(answers={"why": "Because."})
            assert session.send(f"[[say block {block}]]").wait_reply(60) == f"block {block}"
            assert (agent_events(study), processes(folder)[0]) == (before, leader)
            session.proceed()
        until(lambda: agent_events(study) == ["agent.starting", "agent.ready", "agent.stopped"] * 2)
    versions = study.sessions().harnesses[0].lower().split(", ")
    assert sorted("claude" in each for each in versions) == [False, True]


def test_an_agent_for_a_row_that_another_took_first_is_replaced_and_does_not_count(harnesses, study, folder, model):
    write(folder, {"study.toml": FORMS.format(url=model.url) + 'between = ["a", "b"]'})
    slow, quick = study.session("P01"), study.session("P02")
    with Wire.of(slow.link()):
        slow.proceed()
        until(lambda: "agent.ready" in agent_events(study))
        quick.proceed()
        for session in (quick, slow):
            session.proceed(answers={"why": "Because."})
        assert slow.send("[[say mine]]").wait_reply(60) == "mine"
    assert agent_events(study) == ["agent.starting", "agent.ready", "agent.stopped", "agent.starting", "agent.ready"]
    used, named = slow.turns().backend[0], study.sessions().harnesses[0].lower()
    assert "," not in named and used.split()[0].split(":")[0] in named


def test_the_files_of_a_task_that_was_guessed_wrongly_do_not_reach_the_block(harnesses, study, folder):
    tasks = "".join(f'[tasks.{name}]\nprompt = "Do it."\nfiles = ["{name}.csv"]\n' for name in "xy")
    design = '[design]\ntasks = ["x", "y"]\nwaiting_room = true'
    write(folder, {"study.toml": tasks + design, "x.csv": "1", "y.csv": "2"})
    backend = {"kind": "pi", "model": "rehearsal", "runs_in": "sandbox"}
    slow, quick = (study.session(name, backend=backend, permissions={"allow": ["shell"]}) for name in ("P01", "P02"))
    with Wire.of(slow.link()):
        until(lambda: "agent.ready" in agent_events(study))
        quick.proceed(), slow.proceed()
        seen = slow.send("[[shell ls]]").wait_reply(60)
    assert [name for name in "xy" if f"{name}.csv" in seen] == slow.turns().task.tolist()


@pytest.mark.parametrize(("name", "starts"), [("old.csv", 1), ("new.csv", 2)])
def test_a_block_gets_the_workspace_as_it_is_when_the_block_begins(harnesses, study, folder, name, starts):
    write(folder, {"study.toml": "[design]\nwaiting_room = true", "starter/old.csv": "1"})
    backend = {"kind": "pi", "model": "rehearsal", "runs_in": "sandbox"}
    session = study.session("P01", backend=backend, workspace="starter", permissions={"allow": ["shell"]})
    with Wire.of(session.link()):
        until(lambda: "agent.ready" in agent_events(study))
        (folder / "starter" / "old.csv").rename(folder / "starter" / name)
        session.proceed()
        assert [word for word in session.send("[[shell ls]]").wait_reply(60).split() if ".csv" in word] == [name]
        write(folder, {"starter/late.csv": "2"})
        assert "late.csv" not in session.send("[[shell ls]]").wait_reply(60)
    assert agent_events(study).count("agent.starting") == starts


def test_an_agent_that_failed_before_the_block_does_not_keep_the_blocks_own_from_starting(study, folder):
    broken = 'backend = {kind = "openai", model = "m", url = "http://127.0.0.1:9/v1", key_env = "OZ_TEST_UNSET"}'
    design = '[design]\nbetween = ["a", "b"]\nwaiting_room = true'
    conditions = f'[assistant]\nbackend = "rehearsal"\n[conditions.a]\n{broken}\n[conditions.b]'
    write(folder, {"study.toml": f"seed = 1\n{conditions}\n{design}"})
    slow, quick = study.session("P01"), study.session("P02")
    with Wire.of(slow.link()):
        until(lambda: "agent.failed" in study.events().kind.tolist())
        quick.proceed(), slow.proceed()
        until(lambda: "agent.ready" in agent_events(study))
        assert slow.send("[[say mine]]").wait_reply(60) == "mine"
    assert slow.turns().condition.tolist() == ["b"]
