from queue import Queue

import pytest

import oz_jupyter as oz
from tests.processes import until


def test_a_callback_gets_each_new_event_of_its_kind_once_it_is_in_the_log(study, folder):
    session, got = study.session("P01"), Queue()
    session.send("before")
    study.on("turn.asked", lambda event: got.put((event, oz.read(folder).events().seq.max())))
    session.log("other")
    session.send("after", data={"n": 1})
    event, committed = got.get(timeout=30)
    assert (event.session, event.turn, event.actor, event.kind) == ("P01", 2, "participant", "turn.asked")
    assert (event.data["text"], event.data["data"]) == ("after", {"n": 1})
    assert committed >= event.seq


def test_a_callback_can_play_the_operator(study):
    session = study.session("P01")
    study.on("turn.asked", lambda event: session.reply(event.data["text"].upper()))
    assert session.send("hello").wait_reply(30) == "HELLO"


def test_re_running_a_cell_replaces_its_callback_and_no_other(study, folder, capsys):
    calls, others = [], []
    for run in (1, 2):

        def note(event, run=run):
            calls.append((run, event.data["n"]))

        oz.Study(folder).on("user.tick", note)
        study.on("user.tick", lambda event: others.append("a"))
    study.on("user.tick", lambda event: others.append("b"))
    for n in (1, 2):
        study.session("P01").log("tick", n=n)
    until(lambda: (2, 2) in calls and len(others) >= 4)
    assert (calls, sorted(others)) == ([(2, 1), (2, 2)], ["a", "a", "b", "b"])
    assert capsys.readouterr().out.count("replaces the earlier callback") == 2


def test_a_loop_can_make_a_lambda_for_each_participant(study):
    heard = Queue()
    for who in ("P01", "P02"):
        study.on("user.tick", lambda event, who=who: heard.put(who))
    study.session("P01").log("tick")
    assert {heard.get(timeout=30), heard.get(timeout=30)} == {"P01", "P02"}


def test_two_queues_are_two_callbacks(study):
    queues = [Queue(), Queue()]
    for queue in queues:
        study.on("user.tick", queue.put)
    study.session("P01").log("tick")
    assert [queue.get(timeout=30).kind for queue in queues] == ["user.tick"] * 2


def test_a_closed_handle_is_not_called_again(study):
    closed, kept = [], []
    study.on("user.tick", closed.append).close()
    study.on("user.tick", kept.append)
    study.session("P01").log("tick")
    until(lambda: kept)
    assert closed == []


def test_a_callbacks_error_is_shown_and_the_next_event_still_arrives(study, capsys):
    got = []
    study.on("user.tick", lambda event: got.append(1 / event.data["n"]))
    for n in (0, 1):
        study.session("P01").log("tick", n=n)
    until(lambda: got)
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.full
def test_callbacks_carry_on_after_a_restart(folder, serve):
    server, got = serve(folder), []
    with oz.Study(folder) as study:
        study.on("user.tick", got.append)
        study.session("P01").log("tick", n=1)
        server.kill()
        server.start()
        study.session("P01").log("tick", n=2)
        until(lambda: len(got) == 2)
    assert [event.data["n"] for event in got] == [1, 2]


def test_a_misspelt_kind_is_refused(study):
    with pytest.raises(oz.OzError, match=r"Did you mean 'turn\.answered'"):
        study.on("turn.anwsered", print)
