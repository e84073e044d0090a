"""Edits and runs, from a backend's tools and from the operator, under each level."""

from tests.processes import until

EDIT = {"type": "edit", "id": "e1", "cell": "sort", "old": "df.sort('date')", "new": "fixed"}
FIX = '[[tool edit_cell {"source": "fixed"}]]'


def drafts(logged, count=1):
    return until(lambda: logged("draft.ready")[count - 1 :])[0]


def test_at_review_nothing_reaches_the_notebook_before_approval(start, logged):
    _, panel, operator = start(backend="rehearsal", level="review", context="cell", edits="apply")
    panel.say(FIX)
    [drafted] = drafts(logged)["parts"]
    assert panel.parts("edit") == []
    operator.ask("reject", turn=1)
    drafts(logged, 2)
    operator.ask("approve", turn=1, extras=[drafted | {"new": "better"}])
    [sent] = panel.parts("edit")
    assert (sent["old"], sent["new"], sent["at_once"]) == ("df.sort('date')", "better", True)
    assert logged("turn.answered")[0]["decision"] == "edited"


def test_an_edit_is_of_the_cell_as_the_backend_saw_it_and_it_hears_what_became_of_it(start):
    heard = []

    def backend(text, tools, notebook):
        heard.append(notebook.get("edits"))
        until(lambda: typed)
        return tools["edit_cell"](source="fixed") and "Done"

    typed = []
    session, panel, _ = start(backend=backend, context="cell")
    panel.say("Fix it")
    typed.append(panel.report("edit", cell="sort", by="typing", start=0, end=0, text="mine "))
    [sent] = until(lambda: panel.parts("edit"))
    assert (sent["old"], sent["at_once"]) == ("df.sort('date')", False)
    panel.report("settle", edit=sent["id"], status="conflict")
    panel.say("Again")
    until(lambda: session.turns().status.tolist() == ["answered"] * 2)
    assert heard == [None, [{"cell": "sort", "status": "conflict"}]]


def test_fully_automatic_edits_runs_and_reads_the_output_in_one_turn(start, logged):
    def backend(text, tools):
        tools["edit_cell"](source="fixed")
        return tools["run_cell"]()

    session, panel, _ = start(backend=backend, context="cell", edits="apply", permissions={"allow": ["run_cell"]})
    panel.say("Fix it")
    [sent] = until(lambda: panel.parts("edit"))
    panel.report("settle", edit=sent["id"], status="applied")
    assert panel.until(lambda frame: frame["type"] == "run") == {"type": "run", "cell": "sort", "source": "fixed"}
    panel.report("finish", cell="sort", output="3 rows")
    assert until(lambda: logged("turn.answered"))[0]["text"] == "3 rows"
    assert len(panel.parts("edit")) == 1
    assert session.turns().permission_s.tolist() == [0]


def test_running_a_cell_waits_though_the_agent_may_do_anything_else(start, logged):
    everything = {"allow": ["*"], "allow_everything_on_this_computer": True}
    session, panel, operator = start(backend="rehearsal", context="cell", permissions=everything)
    panel.say("[[tool run_cell {}]]")
    assert until(lambda: logged("permission.asked"))[0]["subjects"] == ["df.sort('date')"]
    assert "not isolated" in operator.ask("permit", request=1, allow=True)["message"]
    for request in (
        {"type": "run cell", "cell": "sort", "source": "x"},
        {"type": "reply", "text": "", "extras": [EDIT | {"run": True}]},
    ):
        assert "run_cell" in operator.ask(**request)["message"]
    panel.catch_up()
    assert not any(frame["type"] == "run" for frame in panel.frames)
    session.set(permissions={"allow": ["run_cell"]})
    panel.until(lambda frame: frame["type"] == "run")
    panel.socket.close()
    assert "closed before the cell finished" in until(lambda: logged("turn.answered"))[0]["text"]


def test_the_operator_is_held_to_the_same_settings(start):
    session, panel, operator = start(context="cell", edits="off")
    image = {"type": "image", "src": "data:image/png;base64,AAAA"}
    choices = {"type": "choices", "options": ["Yes", "No"]}
    for extra in (EDIT, image, choices):
        assert "This session has no" in operator.ask("reply", text="Hi", extras=[extra])["message"]
    session.set(edits="propose", features=["images", "choices"])
    assert operator.ask("reply", text="", extras=[image | {"src": "https://example.org/a.png"}])["type"] == "refused"
    operator.ask("reply", text="", extras=[EDIT | {"at_once": True}, image, choices])
    assert [panel.parts("edit")[0]["at_once"], len(panel.parts("image")), len(panel.parts("choices"))] == [False, 1, 1]


def test_steps_are_shown_in_neutral_words_and_only_when_somebody_has_let_them(start, logged):
    session, panel, operator = start(backend="rehearsal", level="review", context="cell", features=["steps", "ratings"])
    panel.say('[[tool show_progress {"step": "Unapproved"}]]')
    drafts(logged)
    operator.ask("notify", turn=1, text="Loading your data", percent=40)
    assert panel.until(lambda frame: frame.get("steps"))["steps"] == [{"text": "Loading your data", "percent": 40}]
    session.set(level="auto")
    panel.say('[[tool Grep {"pattern": "x"}]]')
    until(lambda: len(logged("turn.answered")) == 2)
    assert [each["text"] for each in logged("notice.shown")] == ["Loading your data", "Reading"]
    panel.catch_up()
    reply = next(each for frame in panel.frames for each in frame.get("messages", []) if each["author"] == "assistant")
    panel.report("rate", message=reply["id"], rating="down")
    panel.report("display", message=reply["id"], whole=True)
    panel.report("rate", message=999, rating="up")
    first = session.turns().iloc[0]
    assert (first.rating, first.displayed_at > first.answered_at, len(logged("reply.rated"))) == ("down", True, 1)


def test_at_review_a_run_waits_even_where_the_condition_allows_runs(start, logged):
    _, panel, operator = start(backend="rehearsal", level="review", context="cell", permissions={"allow": ["run_cell"]})
    panel.say("[[tool run_cell {}]]")
    until(lambda: logged("permission.asked"))
    assert not logged("cell.requested")
    operator.ask("permit", request=1, allow=True)
    panel.until(lambda frame: frame["type"] == "run")


def test_a_fallback_sees_the_cell_as_the_failed_backend_left_it(start, logged):
    def backend(text, tools):
        tools["edit_cell"](source="fixed")
        raise RuntimeError

    _, panel, _ = start(
        backend=backend, fallback=lambda text, notebook: notebook["cells"][0]["source"], context="cell", edits="apply"
    )
    panel.say("Fix it")
    panel.report("settle", edit=until(lambda: panel.parts("edit"))[0]["id"], status="applied")
    assert until(lambda: logged("turn.answered"))[0]["text"] == "fixed"
