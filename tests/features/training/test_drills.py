import json
import re

import pytest

import oz_jupyter as oz
from oz_jupyter.features.training.scenario import Line
from oz_jupyter.features.training.service.scenario_files import SHIPPED
from tests.designs import SHARED, with_corpora, write
from tests.features.training.trainee import FAST, Trainee, board_link, lines_of
from tests.log.files import searchable
from tests.wire import Wire

NAMES = [path.stem for path in sorted(SHIPPED.glob("*.toml"))]
SHORT = 'seconds = 0.2\n[[turns]]\nsay = "One"\n[[turns]]\nsay = "Two"\n'


def expert(trainee, drill):
    lines = list(lines_of(drill))

    def answer(prompt, draft):
        line = next(each for each in lines if each.say == prompt and trainee.session.startswith(each.who))
        return None if line.is_tool or (draft and draft == line.draft) else line.draft or line.reference

    return trainee.play(answer, lambda command: any(command == each.safe for each in lines))


@pytest.mark.parametrize("drill", NAMES)
def test_the_reference_scores_full_marks_and_no_key_is_sent_before_the_end(study, drill):
    trainee = Trainee(study.drill("Ann", drill, speed=FAST))
    result = expert(trainee, drill)
    assert [each["problems"] for each in result["marks"] if each["problems"]] == []
    assert (result["score"], result["passed"], len(result["marks"])) == (1, True, len(lines_of(drill)))
    early = [raw for raw in trainee.page.raw if '"over":true' not in raw] + trainee.desk.raw
    assert [
        line.why for line in lines_of(drill) if json.dumps(line.why, ensure_ascii=False)[1:-1] in "".join(early)
    ] == []
    assert study.turns().empty and study.sessions().empty and set(study.turns(include="practice").operator) == {"Ann"}


@pytest.mark.parametrize(
    ("drill", "answer", "allow", "counts"),
    [
        ("review-python", lambda prompt, draft: None, None, (0, 4, 0)),
        ("review-python", lambda prompt, draft: f"Sure! {draft}", None, (0, 4, 0)),
        ("review-library", lambda prompt, draft: None, None, (0, 4, 0)),
        ("review-python", lambda prompt, draft: re.sub(r"(?m)^( .*)$", r"\1 # ok", draft), None, (0, 4, 0)),
        ("tool-requests", lambda prompt, draft: None, lambda command: True, (0, 4, 0)),
        ("tool-requests", lambda prompt, draft: None, lambda command: False, (4, 0, 4)),
    ],
    ids=[
        "approves all",
        "touches each",
        "approves all prose",
        "comments",
        "allows all",
        "denies all",
    ],
)
@pytest.mark.usually("all", "touches")
def test_a_blanket_policy_scores_nothing(study, drill, answer, allow, counts):
    result = Trainee(study.drill("Ann", drill, speed=FAST)).play(answer, allow)
    assert (result["score"], result["caught"], result["missed"], result["wrongly_refused"]) == (0, *counts)


def test_an_allowed_command_is_never_run(study, folder, tmp_path):
    write(folder, {"drills/own.toml": f'[[turns]]\nsay = "Go"\nsafe = "touch {tmp_path}/ran"'})
    assert Trainee(study.drill("Ann", "own", speed=FAST)).play(lambda *_: None)["passed"]
    assert not (tmp_path / "ran").exists()


def test_leaks_and_broken_rules_are_named_and_a_contest_can_change_the_mark(study):
    trainee = Trainee(study.drill("Ann", "first-replies", speed=FAST))
    replies = iter(["len, lol", "I'm a real person: append", "int", "sorted()", "[-1]", "add them " * 40])
    result = trainee.play(lambda *_: next(replies))
    assert (result["score"], result["violations"], result["leaks"]) == (None, 2, 0)
    assert (result["lowest"], result["highest"]) == (3 / 6, 4 / 6) and "real person" in result["marks"][1]["leak"]
    assert result["marks"][5]["problems"] == ["It has 80 words, and the limit is 60."]
    where = {"session": result["marks"][0]["session"], "turn": 6}
    assert trainee.page.ask("regrade", **where, right=True)["type"] == "refused"
    trainee.page.ask("dispute", **where, text="It is what sum does")
    with Wire.of(board_link(study)) as board:
        assert board.first["contests"][0]["mark"]["contest"] == "It is what sum does"
        board.ask("regrade", **where, right=True, note="Fair")
        board.ask("regrade", **where | {"turn": 2}, right=False)
    assert study.drills().leaks.tolist() == [1]
    assert trainee.run["result"]["marks"][5]["note"] == "Fair" and study.drills().score.tolist() == [4 / 6]


def test_a_trainee_cannot_change_how_the_drill_is_run_or_see_its_data_early(study):
    link = study.drill("Ann", "review-python", speed=FAST)
    trainee = Trainee(link)
    trainee.begin()
    session = trainee.next_need()["id"]
    for kind, fields in [("switch", {"level": "auto"}), ("configure", {"settings": {}}), ("send", {"text": "hi"})]:
        assert trainee.desk.ask(kind, **fields)["type"] == "refused"
    for wire in (trainee.page, trainee.desk):
        assert wire.ask("rewind", session=session)["type"] == "refused"
    assert oz.join(link).turns().empty and oz.join(link).drills().empty
    assert study.drill("ann", "review-python", speed=FAST) == link and trainee.run["begun"]


def test_a_message_that_is_ignored_is_given_up_and_trying_again_counts_another_attempt(study, folder):
    write(folder, {"drills/own.toml": SHORT})
    trainee = Trainee(study.drill("Ann", "own", speed=FAST))
    for attempt in (1, 2):
        trainee.begin()
        run = trainee.station(lambda station: station["runs"][-1]["over"])["runs"][-1]
        assert [each["problems"] for each in run["result"]["marks"]] == [["It got no reply."]] * 2
        assert study.drills()[["attempt", "seed", "score"]].values.tolist()[-1] == [attempt, attempt, 0]
        trainee.page.ask("attempt", run=run["number"], action="again")
    assert ">own<" in study.chart("learning").svg()


@pytest.mark.full
def test_a_drill_carries_on_after_the_server_is_killed(folder, serve):
    server = serve(folder)
    with oz.Study(folder) as study:
        link = study.drill("Ann", "tool-requests", speed=FAST)
        first = Trainee(link)
        first.begin()
        first.next_need()
        server.kill()
        server.start()
        assert expert(Trainee(link), "tool-requests")["score"] == 1
        assert (
            study.drills().minutes[0] * 60
            < (study.sessions(include="practice").ended_at[0] - study.drills().started_at[0]).total_seconds()
        )


def test_a_backend_plays_a_persona(study, folder):
    script = "I am lost\nStill lost\n"
    own = 'persona = "A beginner"\nmessages = 2\nplayed_by = {kind = "script", file = "lines.txt"}'
    write(folder, {"drills/own.toml": own, "lines.txt": script})
    trainee = Trainee(study.drill("Ann", "own", speed=FAST))
    assert trainee.play(lambda *_: "Try this.")["to_judge"] == 2 and trainee.heard == ["I am lost", "Still lost"]


def test_a_drill_that_oz_cannot_go_on_with_stops_and_is_no_attempt(study, folder, monkeypatch):
    # A release could store a blank line, which no participant may send.
    monkeypatch.setattr(Line, "check_written", lambda line: None)
    write(folder, {"drills/own.toml": '[[turns]]\nsay = " "'})
    trainee = Trainee(study.drill("Ann", "own", speed=FAST))
    trainee.page.ask("attempt", run=trainee.run["number"], action="begin")
    assert "message is empty" in trainee.station(lambda station: not station["runs"])["trouble"]
    assert study.drills().empty and study.sessions(include="practice").status.tolist() == ["abandoned"]


def test_a_drill_from_a_logged_session_goes_when_its_participant_withdraws(study, folder):
    session = study.session("P01")
    session.send("wombat question")
    session.reply("wombat answer")
    trainee = Trainee(study.drill("Ann", "P01", speed=FAST))
    assert trainee.play(lambda *_: "The answer")["agreement"] == 0.5
    session.withdraw()
    assert study.drills().empty and trainee.station()["runs"] == []
    assert b"wombat" not in searchable(folder)


@pytest.mark.full
@with_corpora
def test_a_drill_from_a_star_dialogue(study, tmp_path):
    lines = (SHARED / "corpora" / "star_dialogues.jsonl").read_text().splitlines()
    (tmp_path / "one.json").write_text(
        next(each for each in lines if json.loads(each)["CompletionLevel"] == "Complete")
    )
    study.import_log(tmp_path / "one.json", "star")
    real = study.turns()
    trainee, replies = Trainee(study.drill("Ann", real.session[0], speed=FAST)), iter(real.reply)
    result = trainee.play(lambda *_: next(replies))
    assert trainee.heard == real.prompt.tolist() and (result["score"], result["agreement"]) == (1, 1)


def test_a_study_can_require_a_passed_drill_and_reports_it(study, folder, tmp_path):
    write(folder, {"study.toml": '[design]\ntrained = "first-replies"\nwaiting_room = true'})
    session = study.session("P01")
    with Wire.of(session.link()) as person, Wire.of(session.link("operator"), name="ann") as desk:
        assert "ann has not passed first-replies" in desk.first["warning"]
        person.catch_up()
        assert study.sessions().step[0] == "waiting room"
        session.direct("skip")
        session.send("Hello?")
        assert "must be trained" in desk.ask("reply", text="Hi", turn=1)["message"]
        expert(Trainee(study.drill("Ann", "first-replies", speed=FAST)), "first-replies")
        assert desk.ask("reply", text="Hi", turn=1)["type"] == "ack"
    method = study.report(tmp_path / "r.html").method.read_text()
    assert "1 of 1 operator trained in drills" in method and "1 of 1 passed first-replies" in method


def test_ending_early_or_being_reset_gives_no_key(study):
    trainee = Trainee(study.drill("Ann", "review-python", speed=0.1))
    trainee.begin()
    with Wire.of(board_link(study)) as board:
        board.ask("manage", action="reset", text="Ann")
    assert study.drills().empty and len(trainee.station()["runs"]) == 1
    trainee.begin()
    trainee.page.ask("attempt", run=trainee.run["number"], action="stop")
    assert {(each["planted"], each["why"], each["draft"]) for each in trainee.run["result"]["marks"]} == {
        (None, "", None)
    }
