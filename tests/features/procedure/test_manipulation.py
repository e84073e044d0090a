"""What a condition promises happens, and the record says what really did."""

import pytest

import oz_jupyter as oz
from tests.designs import write
from tests.processes import until

TWO = '[conditions.a]\n{}\n[conditions.b]\n[design]\nwithin = ["a", "b"]\n'
SCRIPTED = '[assistant]\nbackend = {kind = "script", file = "lines.toml"}\n'
LINES = {"lines.toml": 'default = "First."'}
TOOLS = 'import oz_jupyter as oz\n@oz.read_only\ndef look() -> str:\n    """Look."""\n    return "{}"\n'


def deviations(study):
    return [each["action"] for each in study.events().query("kind == 'step.deviated'").data]


def test_a_faults_turns_count_within_the_block_whatever_the_order(study, folder):
    write(folder, {"study.toml": TWO.format('faults = [{kind = "bug", turns = [2]}]')})
    for session in map(study.session, ("P1", "P2")):
        for _ in "ab":
            for text in "123":
                session.send(text), session.reply("ok")
            session.proceed()
    faulty = study.turns().dropna(subset="fault")
    assert faulty[["block", "condition", "prompt"]].values.tolist() == [[1, "a", "2"], [2, "a", "2"]]


def test_a_fault_is_delivered_only_by_a_writer_that_was_asked_for_it(study, folder):
    write(folder, LINES)
    backends = [{"kind": "script", "file": "lines.toml"}, lambda message: "Fine.", lambda message, note: "A bug."]
    for at, backend in enumerate([*backends, "rehearsal"]):
        study.session(at, backend=backend, faults=[{"kind": "bug", "turns": [1]}]).send("hi").wait_reply(30)
    assert study.turns().fault_delivered.tolist() == [False, False, True, False]


def test_a_reply_to_all_at_once_keeps_an_earlier_turns_delay_and_a_cut_delay_is_not_delivered(study):
    session = study.session("P1", faults=[{"kind": "delay", "turns": [1], "seconds": 0.4}])
    session.send("one")
    last = session.send("two")
    session.reply("Both.", merge=True)
    last.wait_reply(30)
    assert session.turns().fault_delivered.tolist() == [True, False] and session.turns().added_s[1] >= 0.4
    cut = study.session("P2", faults=[{"kind": "delay", "turns": [1], "seconds": 600}])
    cut.send("one"), cut.reply("Soon."), cut.end()
    assert cut.turns()[["reply", "fault_delivered"]].values.tolist() == [["Soon.", False]]


@pytest.mark.parametrize(
    ("setting", "file", "content"),
    [
        ('backend = {kind = "script", file = "lines.toml"}', "lines.toml", 'default = "{}"'),
        ('canned = "replies.csv"', "replies.csv", "reply\n{}"),
        ('tools = "tools.py"', "tools.py", TOOLS),
        ('ui = "ui.js"', "ui.js", "export default () => '{}'"),
        ('backend = "rehearsal"\nlevel = "review"\nworkspace = "seed"', "seed/notes.txt", "{}"),
    ],
)
def test_a_named_file_is_part_of_the_design_and_a_change_that_arrives_is_a_deviation(
    study, folder, setting, file, content
):
    write(folder, {"study.toml": f"[assistant]\n{setting}\n{TWO.format('')}", file: content.format("old")})
    session = study.session("P1")

    def work():
        turn = session.send("hi")
        if "backend" in setting:
            turn.wait_draft(30) if "review" in setting else turn.wait_reply(30)

    work()
    assert deviations(study) == []
    write(folder, {file: content.format("newer")})
    session.proceed()
    work()
    study.session("P2")
    assert study.sessions().design.nunique() == 2
    assert deviations(study) == ["changed file"] and study.sessions().deviations.tolist() == [1, 0]


def test_a_persons_words_at_auto_are_a_deviation_wherever_auto_was_set(study, folder):
    write(folder, {"study.toml": '[assistant]\nbackend = "rehearsal"\n' + TWO.format('persona = "Be brief."')})
    session = study.session("P1")
    session.send("[[hang]]"), session.reply("By hand.")
    session.proceed()
    session.set(persona="What only the other condition should have.")
    session.set(level="manual")
    session.set(veto_s=3)
    assert deviations(study) == ["takeover", "override", "override"]
    assert study.blocks().deviations.tolist() == [1, 2]


def test_the_method_section_has_every_difference_between_conditions(study, folder):
    own = 'speak_first = [{on = "idle"}]\nedits = "apply"\nleak_check = false'
    write(folder, {"study.toml": TWO.format(own)})
    study.session("P1").send("hi")
    method = study.report(folder / "report.html").method.read_text()
    assert "differed in 3 settings" in method and 'edits: in a, "apply"; in b, "propose".' in method
    assert 'on = "idle"); in b, none.' in method and "in a, none; in b, the defaults." in method


def test_going_back_from_a_start_page_is_no_try_at_that_block(study, folder):
    write(folder, {"study.toml": TWO.format("") + "minutes = 10"})
    session = study.session("P1")
    session.proceed(), session.direct("back"), session.proceed(), session.proceed()
    assert study.blocks().tries.tolist() == [2, 1]


def test_a_call_that_a_reply_cuts_off_is_cancelled(study, harnesses):
    session = study.session("P1", backend={"kind": "pi", "model": "rehearsal"}, level="review")
    session.send("[[shell sleep 100]]").wait_permission(60).allow()
    assert study.tool_calls().outcome.isna().all()
    session.reply("Never mind.")
    until(lambda: study.tool_calls().outcome.notna().all())
    assert study.tool_calls().outcome.tolist() == ["cancelled"]


def test_a_pause_holds_a_paced_reply_that_has_not_begun(study, folder):
    write(folder, {"study.toml": SCRIPTED + "pacing = {wait_s = 1}\n" + TWO.format(""), **LINES})
    paused, other = study.session("P1"), study.session("P2")
    turn = paused.send("hi")
    paused.direct("pause")
    other.send("asked later, with the same wait").wait_reply(30)
    assert paused.turns().reply.isna().all()
    paused.direct("resume")
    assert turn.wait_reply(30) == "First."
    assert study.turns().paused.tolist() == [True, False]
    waits = study.measures(by=None).set_index("measure").loc["latency_s, mean"]
    assert (waits.n, waits.value) == (1, pytest.approx(study.turns().latency_s[1]))
    assert study.blocks().query("messages == 1").median_latency_s.isna().tolist() == [True, False]
    assert "1 wait was left out of the times" in study.report(folder / "report.html").method.read_text()


def test_a_wait_that_a_pause_or_an_outage_lengthened_is_not_drawn_for_somebody_else(folder):
    write(folder, {"study.toml": TWO.format("")})
    with oz.Study(folder) as study:
        session = study.session("P1")
        for _ in range(4):
            session.send("hi"), session.reply("hello")
        session.send("hi"), session.direct("pause"), session.direct("resume"), session.reply("hello")
        session.send("hi")
    with oz.Study(folder) as study:
        study.session("P1").reply("hello")
        with pytest.raises(oz.OzError, match="this study has 4"):
            study.session("P2", pacing={"wait_s": "manual"})


def test_an_avatar_with_full_stops_is_text_and_a_new_folder_is_announced(folder, capsys):
    for said in (True, False):
        with oz.Study(folder) as study:
            study.session("P1", avatar="A.I.")
            assert (f"new, empty study in {folder}" in "".join(capsys.readouterr())) == said
            with pytest.raises(oz.OzError, match="Cannot read"):
                study.session("P2", avatar="a.png")


def test_a_callbacks_event_has_every_column_of_the_frame(study, folder):
    write(folder, {"study.toml": TWO.format("") + '[tasks.t]\nprompt = "T"\n[tasks.u]\nprompt = "U"'})
    heard = []
    study.on("turn.asked", heard.append)
    study.session("P1").send("hi")
    (event,) = until(lambda: heard)
    assert (event.participant, event.condition, event.block, event.task) == ("P1", "a", 1, "t")
    assert set(vars(event)) == set(study.events())


def test_the_method_section_says_where_no_leak_check_ran_whatever_the_default_is(study, folder):
    write(folder, {"study.toml": TWO.format("leak_check = true")})
    session = study.session("P1", leak_check=False)
    for _ in range(2):
        session.send("hi"), session.proceed()
    assert "in a, the defaults; in b, none." in study.report(folder / "report.html").method.read_text()
