"""Inline completions, and speaking first."""

from tests.processes import until


def complete(panel, ref, prefix="df.sort_"):
    panel.ask("complete", cell="sort", prefix=prefix, suffix="", id=ref)


def ghost(panel):
    return panel.until(lambda frame: frame.get("completion"))["completion"]


def test_a_completion_passes_the_level_and_only_the_latest_request_is_answered(start, logged):
    session, panel, operator = start(
        context="cell", level="manual", completions=lambda text: f"```python\n{text}values()\n```"
    )
    complete(panel, "a")
    complete(panel, "b")
    assert "moved on" in operator.ask("suggest", number=1, text="late")["message"]
    operator.ask("suggest", number=2, text="index()")
    assert ghost(panel) == {"ref": "b", "text": "index()"}
    for status in ("shown", "dismissed"):
        panel.report("completion", ref="b", status=status)

    session.set(level="review")
    complete(panel, "c")
    assert until(lambda: logged("suggestion.drafted"))[0]["text"] == "values()"
    panel.catch_up()
    assert "values()" not in "".join(panel.raw)
    session.set(level="auto")
    assert ghost(panel) == {"ref": "c", "text": "values()"}
    assert [each["source"] for each in logged("suggestion.sent")] == ["human", "completions"]
    assert [each["status"] for each in logged("suggestion.settled")] == ["shown", "dismissed"]
    assert session.turns().empty


def test_a_harness_completes_in_a_conversation_of_its_own(start, harnesses, model):
    session, panel, _ = start(context="cell", backend={"kind": "pi", "url": model.url}, completions=True)
    complete(panel, "a", "print(len(rows")
    assert ghost(panel)["text"] == ")"
    session.send("[[say Hi]]").wait_reply(60)
    assert "len(rows" not in str(model.requests[-1].body)


def test_a_rule_opens_a_turn_that_stays_backstage_until_it_is_approved(start, logged):
    rules = [{"on": "error", "say": "Shall I look at that?", "gap_s": 0}]
    session, panel, operator = start(context="cell", speak_first=rules)
    panel.catch_up()
    before = [frame for frame in panel.frames if frame["type"] == "chat"]
    panel.report("fail", cell="sort", error="KeyError", output="trace")
    until(lambda: logged("draft.ready"))
    operator.ask("stop", turn=1)
    panel.report("fail", cell="sort", error="KeyError", output="trace")
    until(lambda: logged("draft.ready")[1:])
    panel.catch_up()
    assert [frame for frame in panel.frames if frame["type"] == "chat"] == before
    operator.ask("approve", turn=2)
    assert panel.transcript() == [("assistant", "Shall I look at that?")]

    panel.report("fail", cell="sort", error="KeyError", output="trace")
    until(lambda: logged("draft.ready")[2:])
    panel.say("Help")
    session.reply("Here")
    turns = session.turns()
    assert turns.status.tolist() == ["stopped", "answered", "stopped", "answered"]
    assert (turns.cue.iloc[1], turns.source.iloc[1], turns.reply.iloc[3]) == ("error", "rule", "Here")


def test_on_idling_the_backend_is_asked_once_with_what_it_may_see(start, logged):
    def backend(text, note, notebook):
        return f"{text!r} {note} {[cell['id'] for cell in notebook['cells']]}"

    session, _, _ = start(backend=backend, context="cell")
    session.set(speak_first={"on": "idle", "after_s": 0.05, "ask": "Give a hint."})
    text = until(lambda: logged("turn.answered"))[0]["text"]
    assert text.startswith("'' They sent no message.")
    assert text.endswith("Give a hint. ['sort']")
