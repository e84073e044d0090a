"""A request for an inline completion, from the editor to its answer."""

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
