"""The server holds operators and backends alike to `context`, whatever a browser sends."""

import pytest

import oz_jupyter as oz
from tests.log.files import searchable
from tests.panel_fixtures import CELLS, Pane
from tests.processes import until

SEEN = {"chat": [], "cell": ["df.sort"], "notebook": ["private.csv", "df.sort"]}


def seen(text):
    return [words for words in SEEN["notebook"] if words in text]


@pytest.mark.parametrize("context", SEEN)
def test_neither_sees_more_than_the_setting_allows(start, model, study, context):
    session, panel, operator = start(context=context, backend={"kind": "openai", "url": model.url})
    panel.report("edit", cell="load", by="typing", start=0, end=0, text="# ")
    panel.say("[[tool read_notebook {}]]")
    until(lambda: session.turns().status.tolist() == ["answered"])
    operator.catch_up()
    assert seen("".join(operator.raw)) == SEEN[context]
    assert seen(str(model.requests[0].body)) == seen(str(model.requests[-1].results)) == SEEN[context]
    assert any(frame["type"] == "mirror" for frame in operator.frames) == (context != "chat")
    assert study.cells().source.tolist() == ["# df = load('private.csv')", "df.sort('date')"]


def test_the_mirror_is_live_with_nothing_recorded_and_empties_when_the_context_is_lowered(start, study):
    session, panel, operator = start(context="notebook", record=False)
    panel.report("edit", cell="sort", by="typing", start=7, end=7, text="_values")
    operator.until(lambda frame: frame["type"] == "mirror" and "sort_values" in str(frame))
    assert study.events().client_time.isna().all()
    session.set(context="chat")
    assert operator.until(lambda frame: frame["type"] == "mirror")["shared"] is None


def test_each_kind_can_be_turned_off_and_no_link_is_stored(start, study, logged):
    session, panel, _ = start(record={"clipboard": False, "errors": False})
    panel.report("copy", place="notebook", text="copied")
    panel.report("fail", cell="sort", error="KeyError", output="trace")
    panel.report("finish", cell="load", output=f"Open {session.link('operator')} now")
    assert (logged("clipboard.copied"), logged("cell.failed")) == ([], [])
    assert [(each["output"], each["error"]) for each in logged("notebook.snapshot")[0]["cells"]] == [("", None)] * 2
    assert logged("cell.finished")[0]["output"].endswith(f"#{'*' * 32} now")
    last = study.events().iloc[-1]
    assert (last.actor, abs((last.time - last.client_time).total_seconds()) < 60) == ("participant", True)


def test_a_students_link_is_not_stored_either(start, study, logged):
    _, panel, _ = start()
    link = study.drill("Ada", "hotel-desk")
    panel.report("finish", cell="load", output=f"oz.join('{link}') {link[:-3]}...")
    assert logged("cell.finished")[0]["output"] == f"oz.join('{link[:-14]}{'*' * 14}') {link[:-14]}{'*' * 11}..."


def test_one_panel_leads_and_a_preview_in_a_cell_does_not_displace_it(start, study):
    session, first, operator = start(context="notebook")
    with Pane.of(session.link()) as preview, Pane.of(session.link()) as second:
        assert not preview.claim("cell")
        assert second.claim()
        assert not first.until(lambda frame: frame["type"] == "lead")["on"]
        second.report("snapshot", view="b2", cells=[{"id": "other", "source": "x"}])
        first.report("edit", cell="sort", by="typing", start=0, end=0, text="late ")
        second.report("edit", view="b2", cell="other", by="typing", start=1, end=1, text="y")
        operator.catch_up()
        assert "late " not in "".join(operator.raw)
    assert study.cells().source.tolist() == ["xy"]
    assert first.until(lambda frame: frame["type"] == "lead")["on"]
    first.socket.close()
    with Pane.of(session.link()) as preview:
        assert not preview.claim("cell")
    first_snapshot = study.events().query("kind == 'notebook.snapshot'").seq.iloc[0]
    assert study.cells(first_snapshot).cell.tolist() == [each["id"] for each in CELLS]


def test_withdrawal_erases_the_notebook_too(start, study, folder):
    session, panel, _ = start(context="cell", completions="human", speak_first=[{"on": "error", "say": "Oops?"}])
    panel.report("fail", cell="load", error="private", output="private")
    until(lambda: len(session.turns()))
    panel.tell("complete", id="c1", cell="load", prefix="private", suffix="")
    panel.report("paste", place="chat", text="private")
    panel.ask("note", kind="slider", data={"at": "private"})
    panel.say("Hello")
    session.withdraw()
    panel.report("paste", place="chat", text="private")
    assert study.cells().empty
    assert b"private" not in searchable(folder)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"context": "cells"}, "Did you mean 'cell'"),
        ({"edits": True}, "Unknown edits"),
        ({"record": {"clipbord": False}}, "Did you mean 'clipboard'"),
        ({"record": {"edits": "no"}}, "true or false"),
        ({"features": ["thumbs"]}, "Choose from: steps"),
        ({"colour": "red; x: y"}, "#0f766e"),
        ({"completions": True}, 'Set context = "cell"'),
        ({"speak_first": [{"on": "error"}]}, 'Set context = "cell"'),
        ({"speak_first": [{"on": "idle", "say": "a", "ask": "b"}]}, "either say"),
        ({"speak_first": [{"on": "idle", "after": 3}]}, "Did you mean 'after_s'"),
        ({"editor": {"runs_in": "local"}}, "must isolate"),
        ({"ui": "missing.js"}, "Cannot read .*missing.js"),
        ({"avatar": "missing.png"}, "Cannot read .*missing.png"),
        ({"avatar": "a whole sentence"}, "an emoji"),
        ({"reply_schema": {"type": "dict"}}, "not a JSON Schema"),
        ({"reply_schema": {"$ref": "https://example.org/a"}}, "its own parts"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cure(study, settings, message):
    with pytest.raises(oz.OzError, match=message):
        study.session("P01", **settings)


def test_a_link_in_a_cell_reaches_neither_the_log_nor_the_backstage(start, folder):
    session, panel, operator = start(context="cell", completions="human")
    link = session.link("observer")
    panel.report("edit", cell="sort", by="typing", start=0, end=0, text=link)
    panel.ask("complete", cell="sort", prefix=link, suffix="")
    panel.ask("send", text="Hi", context={"type": "context", "cells": [{"id": "a", "source": link}], "active": "a"})
    operator.catch_up()
    token = link.partition("#")[2]
    assert token not in "".join(operator.raw)
    assert token.encode() not in searchable(folder)
