"""Each Python block is run as it is written. One with no scene of its own gets `oz` and an empty `study`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

import oz_jupyter as oz
from tests.designs import write
from tests.docs.manual import each_block, example
from tests.features.endpoint.products import read_and_report


def first_session(run, request):
    request.getfixturevalue("harnesses")
    write(Path("pilot"), {"study.toml": '[backends.claude]\nkind = "claude"\nmodel = "rehearsal"'})
    assert run()["session"].send("[[say Who dares?]]").wait_draft(90) == "Who dares?"


def reviewed_turn(run, request):
    assert run(study=request.getfixturevalue("study"))["study"].turns().decision.tolist() == ["edited"]


def function_backend(run, request):
    names = run(study=request.getfixturevalue("study"))
    assert names["session"].send("hi").wait_reply(60) == "HI (0 messages so far)"


def permission(run, request):
    request.getfixturevalue("harnesses")
    session = request.getfixturevalue("study").session("P01", backend={"kind": "pi", "model": "rehearsal"})
    asked = run(turn=(turn := session.send("[[shell ls]]")))["request"]
    assert (asked.tool, asked.input) == ("shell", {"command": "ls"})
    assert turn.wait_reply(60).startswith("Let me check.")


def application_tool(run, request):
    """The manual's script calls it."""
    study = request.getfixturevalue("study")
    files = {"tools.py": example("tools", "python", "def price"), "shop.toml": example("backends", "toml", "[[rules]]")}
    write(request.getfixturevalue("folder"), files)
    session = study.session("P01", backend={"kind": "script", "file": "shop.toml"}, tools="tools.py")
    assert session.send("What is the price of lamp?").wait_reply(60) == "It costs 12.5 euros."


def preview(run, request):
    study = request.getfixturevalue("study")
    write(request.getfixturevalue("folder"), {"app/index.html": "Hello"})
    assert run(study=study)["session"].settings["preview"] is True


def product_tool(run, request):
    session = request.getfixturevalue("study").session("P01")
    heard = ThreadPoolExecutor(1).submit(read_and_report, session.endpoint())
    run(session=session)
    assert heard.result(30) == "It has 2 lines."


def drill(run, request):
    assert len(run()["study"].sessions(include="practice")) == 1


def plain(run, request):
    run(oz=oz, study=request.getfixturevalue("study"))


SCENES = {
    ("README", 'backend="claude"'): first_session,
    ("sessions", "turn.approve"): reviewed_turn,
    ("backends", "def shout"): function_backend,
    ("tools", "wait_permission"): permission,
    ("tools", "def price"): application_tool,
    ("preview", "preview=True"): preview,
    ("endpoint", "call_tool"): product_tool,
    ("training", "study.drill("): drill,
}


@pytest.fixture
def run(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as opened:

        def run(**given):
            names = dict(given)
            try:
                exec(compile(block.text, f"{block.page}.md", "exec"), names)
            finally:
                for each in names.values():
                    if isinstance(each, oz.Study) and each is not given.get("study"):
                        opened.enter_context(each)
            return names

        yield run


@each_block("python")
def test_the_block_runs(block, run, request):
    fitting = (scene for (page, words), scene in SCENES.items() if page == block.page and words in block.text)
    next(fitting, plain)(run, request)


def test_no_scene_has_lost_its_block():
    assert all(example(page, "python", words) for page, words in SCENES)
