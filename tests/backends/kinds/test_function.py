import subprocess
import sys
import threading

import pytest

import oz_jupyter as oz
from tests.processes import until


def failures(study):
    return [each["reason"] for each in study.events().query("kind == 'draft.failed'").data]


def test_a_function_gets_the_arguments_that_it_names(study):
    def echo(text, history, data, note, unrelated=3):
        return f"{text} {len(history)} {data} {note}"

    session = study.session("P01", backend=echo, level="review")
    turn = session.send("a", data={"n": 1})
    assert turn.wait_draft(20) == "a 0 {'n': 1} None"
    turn.reject("shorter")
    assert turn.wait_draft(20) == "a 0 {'n': 1} shorter"
    turn.approve()
    assert session.send("b").wait_draft(20) == "b 2 None None"
    assert session.turns().backend.tolist() == ["echo", "echo"]


async def later(text):
    return "async"


async def pieces(text):
    yield "as"
    yield "ync"


@pytest.mark.parametrize("function", [later, pieces, str.lower, lambda text, **rest: iter("async")])
def test_any_callable_will_do(study, function):
    assert study.session("P01", backend=function).send("ASYNC").wait_reply(20) == "async"


def test_a_function_that_is_defined_again_replaces_the_old_in_its_session_alone(study, folder):
    one = study.session("P01", backend=lambda text: "old", fallback=lambda text: "spare")
    two = study.session("P02", backend=lambda text: "other")
    assert one.send("hi").wait_reply(20) == "old"
    oz.Study(folder).session("P01", backend=lambda text: "new" if text == "hi" else 1 / 0)
    assert [each.wait_reply(20) for each in (one.send("hi"), two.send("hi"), one.send("!"))] == [
        "new",
        "other",
        "spare",
    ]
    assert "ZeroDivisionError" in failures(study)[0]


def test_a_function_that_hangs_or_returns_nothing_holds_up_no_later_turn(study):
    release = threading.Event()
    session = study.session(
        "P01", backend=lambda text: {"hang": release.wait, "none": lambda: None, "ok": lambda: "ok"}[text]()
    )
    session.send("hang").stop()
    session.send("none")
    assert session.send("ok").wait_reply(20) == "ok"
    assert "must return or yield text" in failures(study)[0]
    release.set()


def test_a_wrong_signature_is_refused_at_once(study):
    with pytest.raises(oz.OzError, match="Did you mean 'history'"):
        study.session("P01", backend=lambda text, histroy: "")


@pytest.mark.full
def test_when_its_kernel_is_gone_the_fallback_answers(study, folder):
    (folder / "sorry.txt").write_text("One moment.")
    script = f"""
import os, oz_jupyter as oz
fallback = {{"kind": "script", "file": "sorry.txt"}}
oz.Study({str(folder)!r}).session("P01", backend=lambda text: os._exit(0), fallback=fallback).send("hi").wait_reply(60)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert until(lambda: study.turns().reply.dropna().tolist()) == ["One moment."]
    assert "kernel that had the function" in failures(study)[0]


@pytest.mark.full
def test_a_function_is_lent_again_after_the_server_restarts(folder, serve):
    server = serve(folder)
    with oz.Study(folder) as study:
        session = study.session("P01", backend=str.upper)
        server.kill()
        server.start()
        assert session.send("back").wait_reply(30) == "BACK"


def test_a_function_of_the_same_name_replaces_the_backend_only_when_it_is_set_as_that(study):
    def make(words):
        def reply(text):
            return words

        return reply

    session = study.session("P01", backend=make("main"))
    session.set(fallback=make("spare"))
    with pytest.raises(oz.OzError, match="level"):
        session.set(backend=make("refused"), level="nope")
    assert session.send("hi").wait_reply(20) == "main"
