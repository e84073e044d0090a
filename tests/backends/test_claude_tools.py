"""Where Claude Code's tools and limits differ from those of the other harnesses."""

import base64
import json
import re
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

from oz_jupyter.backends.contract import ToolEnd
from oz_jupyter.backends.harness import lifecycle
from oz_jupyter.backends.harness.access import ModelSource
from oz_jupyter.backends.keys import DUMMY_KEY
from oz_jupyter.backends.local.llama import CONTEXT
from oz_jupyter.core.tools import Tool
from oz_jupyter.features.tools.service.process import call
from oz_jupyter.model_api.api import count_tokens
from tests.backends.driver import always

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
CELL = {"id": "a", "cell_type": "code", "source": ["x = 1"], "metadata": {}, "outputs": [], "execution_count": None}
NOTEBOOK = json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


@pytest.fixture
def kind(harnesses):
    return "claude"


def use(agent, tool, **arguments):
    agent.draft(f"[[tool {tool} {json.dumps(arguments)}]]")
    return agent.reported(ToolEnd)[-1]


def test_editing_a_notebook_is_a_write_to_its_path(agent):
    inside, outside = agent.workspace / "in.ipynb", agent.workspace.parent / "out.ipynb"
    for notebook in (inside, outside):
        notebook.write_text(NOTEBOOK)
    agent.allow = always
    use(agent, "Read", file_path=str(outside))
    use(agent, "Read", file_path=str(inside))
    agent.allow = None
    change = {"cell_id": "a", "new_source": "x = 2"}
    assert use(agent, "NotebookEdit", notebook_path="in.ipynb", **change).outcome == "ok"
    assert use(agent, "NotebookEdit", notebook_path="../out.ipynb", **change).outcome == "denied"
    assert ("x = 2" in inside.read_text(), outside.read_text()) == (True, NOTEBOOK)
    assert [(action.kind, *action.subjects) for action in agent.asked] == [
        ("read", str(outside)),
        ("write", str(outside)),
    ]


def test_a_result_in_blocks_is_reported_as_its_text_without_an_images_bytes(agent):
    (agent.workspace / "in.ipynb").write_text(NOTEBOOK)
    (agent.workspace / "plot.png").write_bytes(base64.b64decode(PIXEL))
    assert use(agent, "Read", file_path="in.ipynb").output.startswith('<cell id="a">x = 1')
    assert use(agent, "Read", file_path="plot.png").output == "[image]"


def test_a_long_result_that_was_set_aside_is_read_without_asking_and_nothing_near_it_is(kind, make_agent, model):
    rows = "".join(f"row {number}\n" for number in range(7000))
    tool = Tool(name="table", description="All the rows.", parameters={})
    agent = make_agent(kind=kind, url=model.url, tools=[tool], functions={"table": lambda: rows}).start()
    saved = Path(re.search("saved to: (.+)", agent.draft("[[tool table]]"))[1])
    assert "row 6999" in use(agent, "Read", file_path=str(saved), offset=6990).output
    assert "row 6998" in use(agent, "Grep", path=str(saved), pattern="6998", output_mode="content").output
    assert agent.asked == []

    settings = next(agent.folder.rglob("oz-settings.json"))
    saved.with_name("link").symlink_to(settings)
    for path in (saved.with_name("link"), f"{saved.parent.parent}.jsonl"):
        assert use(agent, "Read", file_path=str(path)).outcome == "denied"
    assert use(agent, "Write", file_path=str(saved.with_name("new")), content="x").outcome == "denied"


def test_an_application_tools_result_that_oz_has_cut_is_shown_whole(kind, make_agent, model):
    cut = call(lambda: "".join(f"row {number}\n" for number in range(7000)), {})
    tool = Tool(name="table", description="All the rows.", parameters={})
    agent = make_agent(kind=kind, url=model.url, tools=[tool], functions={"table": lambda: cut}).start()
    agent.draft("[[tool table]]")
    assert cut.endswith("[11,940 more characters were cut]")
    assert json.dumps(cut)[1:-1] in json.dumps(model.requests[-1].body["messages"])


def test_a_long_description_of_an_application_tool_arrives_whole(kind, make_agent, model):
    tool = Tool(name="order", description="A rule. " * 1000 + "The last rule.", parameters={})
    make_agent(kind=kind, url=model.url, tools=[tool]).start().draft("[[say hello]]")
    assert tool.description in [each["description"] for each in model.requests[0].body["tools"]]


@pytest.mark.full
def test_it_sums_up_now_and_then_to_stay_within_a_local_models_room(kind, make_agent, model, monkeypatch):
    monkeypatch.setattr(
        lifecycle, "find_source", AsyncMock(return_value=ModelSource("small", model.url, DUMMY_KEY, CONTEXT))
    )
    model.script = lambda request: "Seen" if request.message[0].isdigit() else "<summary>Words</summary>"
    agent, turns = make_agent(kind=kind, url=model.url).start(), 15
    for number in range(turns):
        assert agent.draft(f"{number} " + "word " * 1600) == "Seen"
    assert 1 <= len(model.requests) - turns <= 3
    assert max(count_tokens(json.dumps(each.body)) + each.body["max_tokens"] for each in model.requests) < CONTEXT
