"""An agent's life: its workspace, its idle end, and what outlives a restart of the server."""

import pytest

import oz_jupyter as oz
from oz_jupyter.files.home import StudyHome
from tests.backends.kinds.agents import alive, kill, processes, tmux_of
from tests.processes import until
from tests.wire import Wire


def logged(study, kind):
    return study.events().query("kind == @kind").data.tolist()


def origins(study):
    return [each["origin"] for each in logged(study, "agent.ready")]


@pytest.mark.full
def test_each_agent_works_on_its_own_copy_of_the_workspace(study, folder, harnesses, tmp_path):
    seed = folder / "starter"
    seed.mkdir()
    (seed / "notes.txt").write_text("original")
    (seed / "notes.txt").chmod(0o444)
    (tmp_path / "secret.txt").write_text("secret")
    (seed / "link.txt").symlink_to(tmp_path / "secret.txt")
    one, two = (study.session(name, backend={"kind": "pi", "model": "rehearsal"}, workspace="starter") for name in "AB")
    one.send('[[tool write {"path": "notes.txt", "content": "changed"}]]').wait_reply(60)
    read = '[[tool read {"path": "notes.txt"}]]'
    assert "original" in two.send(read).wait_reply(60)
    one.set(persona="Another")
    assert "changed" in one.send(read).wait_reply(60)
    assert (seed / "notes.txt").read_text() == "original"
    assert "secret.txt" in repr(one.send('[[tool read {"path": "link.txt"}]]').wait_permission(60))


@pytest.mark.parametrize(
    ("workspace", "message"), [(".", "holds the study's log"), ("..", "holds"), ("nope", "not a folder")]
)
def test_a_workspace_that_is_missing_or_holds_the_log_is_refused(study, workspace, message):
    with pytest.raises(oz.OzError, match=message):
        study.session("P01", workspace=workspace)


@pytest.mark.parametrize("kind", ["pi", "claude", "codex"])
@pytest.mark.full
def test_an_idle_or_killed_agent_leaves_no_process_and_resumes(study, folder, harnesses, model, kind):
    model.script = lambda request: f"Reply {len(model.requests)}"
    session = study.session("P01", backend={"kind": kind, "url": model.url})
    with Wire.of(session.link()):
        session.send("One").wait_reply(60)
        until(lambda: logged(study, "tokens.used"))
        running = processes(folder)
        session.set(idle_s=0.2)
        assert until(lambda: logged(study, "agent.stopped"))[0]["idle"]
        until(lambda: not alive(running))
        session.set(idle_s=600, level="manual")
        assert not tmux_of(folder).sessions()
        session.send("Two")
        session.reply("By hand")
        session.set(level="auto")
        session.send("Three").wait_reply(60)
    sent = str(model.requests[-1].body)
    assert [sent.count(said) for said in ("Participant: One", "Reply 1", "By hand")] == [1, 1, 1]

    until(lambda: len(logged(study, "tokens.used")) == 2)
    kill(processes(folder))
    until(lambda: logged(study, "agent.failed"))
    session.send("Four").wait_reply(60)
    assert str(model.requests[-1].body).count("By hand") == 1
    assert origins(study) == ["new", "resumed", "resumed"]
    running = processes(folder)
    session.end()
    until(lambda: not alive(running))


@pytest.mark.parametrize("kind", ["pi", "claude", "codex"])
@pytest.mark.full
def test_after_a_restart_the_running_agent_is_adopted_and_its_request_is_asked_again(
    folder, serve, harnesses, model, kind
):
    server = serve(folder)
    with oz.Study(folder) as study:
        session = study.session("P01", backend={"kind": kind, "url": model.url})
        session.send("[[say Heron]]").wait_reply(60)
        running = processes(folder)
        turn = session.send("[[shell echo ran >> count]]")
        earlier = turn.wait_permission(60)
        server.kill()
        server.start()
        with pytest.raises(oz.OzError, match="no longer waits"):
            earlier.allow()
        turn.wait_permission(60).allow()
        turn.wait_reply(60)
        assert origins(study) == ["new", "adopted"]
        assert running[0] in processes(folder)
        assert [path.read_text() for path in StudyHome.of(folder).path.rglob("workspace/count")] == ["ran\n"]
    server.stop()
    until(lambda: not alive(running))
