import signal
import subprocess
from collections import Counter
from datetime import UTC, datetime, timedelta

import openpyxl
import pandas as pd
import pytest

import oz_jupyter as oz
from oz_jupyter.features.training.service.roster import read_roster
from tests.designs import write
from tests.features.training.trainee import Trainee, board_link
from tests.processes import until
from tests.wire import Wire

NAMES = ["Zoë Adams", "Li Wei", "Sam Lee", "Sam Lee", "=Eve Cole"]
CLEAN = "name\n" + "\n".join(NAMES) + "\n"
SPLIT = [(*name.split(), f"00{at}") for at, name in enumerate(NAMES, 1)]
SAVED = {
    "bom and crlf": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "a title, gaps and spaces": (
        "HCI 101, autumn\n\n" + CLEAN.replace("name", "Full Name").replace("Li Wei", "\n Li\xa0 Wei ")
    ).encode(),
    "decomposed": CLEAN.replace("ë", "e\u0308").encode(),
    "split names": ("Surname;First name;ID number\n" + "".join(f"{b};{a};{n}\n" for a, b, n in SPLIT)).encode(),
    "a gradebook": ("Student,ID\n    Points Possible,\n" + "".join(f"{a} {b},{n}\n" for a, b, n in SPLIT)).encode(),
}


def places(classroom):
    return classroom.seats()[["name", "room", "role"]].values.tolist()


@pytest.mark.parametrize("form", SAVED)
def test_however_a_roster_was_saved_it_gives_the_same_seats(study, tmp_path, form):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "saved.csv").write_bytes(SAVED[form])
    assert [each.name for each in read_roster(tmp_path / "saved.csv")] == NAMES
    before = study.classroom(tmp_path / "clean.csv").seats()
    pd.testing.assert_frame_equal(study.classroom(tmp_path / "saved.csv").seats(), before)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("age\n3\n", "no column headed name"),
        ("name,id\nA,1\nB,1\n", "Line 3.*same id"),
        ("name,id\n,1\n", "Line 2.*needs a name"),
    ],
)
def test_a_bad_roster_seats_nobody(study, tmp_path, content, said):
    (tmp_path / "r.csv").write_text(content)
    with pytest.raises(oz.OzError, match=said):
        study.classroom(tmp_path / "r.csv")
    assert study.classroom().seats().empty


def test_an_odd_one_observes_and_a_longer_roster_keeps_every_seat(study):
    before = study.classroom(NAMES).seats()
    assert places(study.classroom()) == [
        ["Zoë Adams", 1, "operator"],
        ["Li Wei", 1, "participant"],
        ["Sam Lee", 2, "operator"],
        ["Sam Lee (2)", 2, "participant"],
        ["=Eve Cole", 2, "observer"],
    ]
    after = study.classroom(["New One", *reversed(NAMES), "New Two"]).seats()
    pd.testing.assert_frame_equal(after[:5], before)
    assert after.room.tolist()[5:] == [3, 3] and after.link.is_unique


@pytest.mark.parametrize(("size", "people"), [(2, 2), (2, 7), (3, 7), (3, 8), (3, 30)])
def test_in_as_many_rounds_as_a_room_has_people_each_has_each_role(study, size, people):
    classroom, played = study.classroom([f"S{number}" for number in range(people)], size=size), []
    for _ in range(3):
        classroom.next_round()
        played.append(classroom.seats())
    for room, members in played[0].groupby("room"):
        parts = Counter(
            tuple(row) for seats in played[: len(members)] for row in seats[seats.room == room][["name", "role"]].values
        )
        assert len(members) in (2, 3) and set(parts.values()) == {1}


def test_the_partners_of_absentees_are_put_together(study):
    classroom = study.classroom(list("ABCDEFGH"))
    for name in "ACE":
        classroom.absent(name)
    classroom.next_round()
    seats = classroom.seats().dropna()
    assert sorted(seats.groupby("room").name.sum()) == ["BDF", "GH"]
    with pytest.raises(oz.OzError, match="student"):
        classroom.absent("Nobody")


def test_a_room_is_sealed_and_a_student_gets_only_their_own_turns(study):
    real = study.session("P01")
    real.send("a real participant")
    classroom = study.classroom(list("ABCD"))
    classroom.next_round()
    students = {name: Trainee(link) for name, link in classroom.seats()[["name", "link"]].values}
    parts = {name: each.open_part() for name, each in students.items()}
    for operator, participant in ("AB", "CD"):
        parts[participant].ask("send", text=f"from {participant}")
        parts[operator].ask("reply", text=f"from {operator}", turn=1)
    other = students["C"].run
    assert students["B"].open_part(part="operator").first["type"] == "denied"
    assert students["A"].open_part(run=other["number"]).first["type"] == "denied"
    for session in ("P01", other["sessions"][0]):
        assert parts["A"].ask("reply", session=session, text="x", unprompted=True)["type"] == "refused"
        parts["A"].raw += students["A"].open_part(watch=session).raw
    for kind, fields in [
        ("manage", {"action": "pause"}),
        ("enlist", {"roster": []}),
        ("download", {"frame": "gradebook", "suffix": ".csv"}),
    ]:
        assert students["A"].page.ask(kind, **fields)["type"] == "refused"
    assert not any(word in "".join(parts["A"].raw) for word in ("from C", "from D", "real participant", "P01"))
    classroom.end()
    assert students["A"].page.ask("rewind", session=other["sessions"][0])["type"] == "refused"
    for name in "AB":
        own, whole = oz.join(students[name].link).turns(), study.turns(include="practice")
        pd.testing.assert_frame_equal(own, whole[whole.prompt == "from B"].reset_index(drop=True))
    assert oz.join(board_link(study)).turns().prompt.tolist() == ["from B", "from D"]
    assert oz.join(real.link()).turns().columns.tolist() == ["prompt", "reply"]
    assert oz.join(study.link("observer")).turns().prompt.tolist() == ["a real participant"]


def test_a_pause_stops_every_drill_and_does_not_count(study):
    classroom = study.classroom(["A", "B"])
    classroom.start("first-replies", speed=10_000)
    trainee, board = Trainee(classroom.seats().link[0]), Wire.of(board_link(study))
    trainee.begin()
    trainee.next_need()
    board.ask("manage", action="pause")
    trainee.command("reply", text="len", turn=1)
    assert trainee.station()["paused"] and len(study.turns(include="practice")) == 1
    board.ask("manage", action="resume")
    trainee.next_need()
    classroom.end()
    assert study.drills().median_s[0] < study.turns(include="practice").latency_s[0]
    assert (
        board.ask("start round", settings={"backend": {"kind": "terminal", "command": ["true"]}})["type"] == "refused"
    )


def test_the_gradebook_and_the_handout_keep_names_as_text(study, tmp_path):
    classroom = study.classroom(["=1+1", "<b>Bo</b>"])
    classroom.start("review-python", speed=10_000)
    Trainee(classroom.seats().link[0]).play(lambda *_: None)
    book = classroom.gradebook(tmp_path / "g.xlsx")
    assert book[["review-python attempts", "review-python passed"]].values.tolist() == [[1, False], [0, False]]
    assert openpyxl.load_workbook(tmp_path / "g.xlsx").active["A2"].data_type == "s"
    page = classroom.handout(tmp_path / "seats.html").read_text()
    assert (
        "&lt;b&gt;Bo" in page
        and page.count("data:image/svg") == 2
        and all(each in page for each in classroom.seats().link)
    )


def test_a_cap_on_harnesses_queues_the_rest(harnesses, study):
    classroom = study.classroom(list("ABCDEF"), agents=1)
    classroom.next_round(backend={"kind": "pi", "model": "rehearsal"}, level="auto")
    seats = classroom.seats().query("role == 'participant'")
    for name, link in seats[["name", "link"]].values:
        Trainee(link).open_part().ask("send", text=f"[[say to {name}]]")
    until(lambda: (study.turns(include="practice").status == "answered").all(), 120)
    assert study.turns(include="practice").reply.tolist() == ["to B", "to D", "to F"]
    running = set()
    for event in study.events(include="practice").query("kind in ('agent.ready', 'agent.stopped')").itertuples():
        running = running | {event.session} if event.kind == "agent.ready" else running - {event.session}
        assert len(running) <= 1


def test_a_students_token_budget_holds_across_rounds(study):
    classroom = study.classroom(["A", "B"], token_budget=5)
    for _ in range(3):
        classroom.next_round(level="review")
        Trainee(classroom.seats().query("role == 'participant'").link.item()).open_part().ask("send", text="Help?")
        until(lambda: study.drafts(include="practice").status.iloc[-1] != "drafting")
    assert study.drafts(include="practice").status.tolist()[1:] == ["ready", "failed"]


def test_the_command_seats_a_class_and_runs_it(folder, tmp_path):
    (tmp_path / "r.csv").write_text(CLEAN)
    with subprocess.Popen(["oz", "classroom", folder, "r.csv"], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as run:
        said = ""
        while "Ctrl+C" not in said and run.poll() is None:
            said += run.stdout.readline()
        with oz.Study(folder) as study:
            link = study.classroom().seats().link[0]
        assert link in (tmp_path / "seats.html").read_text() and Trainee(link).station()["name"] == "Zoë Adams"
        run.send_signal(signal.SIGINT)
    assert run.returncode == 0 and "Seated 5" in said and "#" not in said


def test_students_who_come_one_at_a_time_are_paired_and_get_the_drill_that_is_on(study):
    classroom = study.classroom(["S0", "S1"])
    classroom.start("first-replies")
    for count in range(3, 8):
        study.classroom([f"S{number}" for number in range(count)])
    assert classroom.seats().groupby("room").size().tolist() == [2, 2, 3]
    assert [len(Trainee(link).station()["runs"]) for link in classroom.seats().link] == [1] * 7


def test_a_roster_that_gains_or_reformats_its_ids_seats_nobody_twice(study, tmp_path):
    for content in ("name,email\nA,a@x\nB,b@x", "name,id,email\nA,01,a@x\nB,2,b@x", "name,id\nB,2.0\nA,1.0"):
        (tmp_path / "r.csv").write_text(content)
        assert study.classroom(tmp_path / "r.csv").seats().name.tolist() == ["A", "B"]
    (tmp_path / "r.csv").write_text("first name,last name\nYang,Yang\nAna de la Cruz,de la Cruz")
    assert [each.name for each in read_roster(tmp_path / "r.csv")] == ["Yang Yang", "Ana de la Cruz"]


def test_a_reset_rescues_a_room_whose_operator_has_gone_and_a_pause_holds_its_drafts(study):
    classroom = study.classroom(list("ABC"))
    classroom.next_round(level="veto")
    classroom.absent("A")
    with Wire.of(board_link(study)) as board:
        board.ask("manage", action="reset", text="A")
        seats = classroom.seats().dropna()
        assert sorted(seats.role) == ["operator", "participant"] and "A" not in set(seats.name)
        board.ask("manage", action="pause")
    assert Trainee(seats.query("role == 'operator'").link.item()).open_part().first["sessions"][0]["paused"]


def paired(study):
    classroom = study.classroom(["A", "B"])
    classroom.next_round()
    return classroom, *(Trainee(link).open_part() for link in classroom.seats().link)


@pytest.mark.parametrize(("stopper", "score"), [("operator", 0.25), ("participant", 1)])
def test_a_message_that_the_operator_stops_counts_against_them(study, stopper, score):
    classroom, operator, participant = paired(study)
    participant.ask("send", text="One")
    operator.ask("reply", text="An answer", turn=1)
    for _ in range(3):
        participant.ask("send", text="Another")
        {"operator": operator, "participant": participant}[stopper].ask("stop")
    classroom.end()
    assert not study.drills().passed[0]
    classroom.judge(study.drills().session[0], 1, True)
    assert study.drills().score.tolist() == [score]


def test_a_message_left_waiting_past_its_time_is_not_excused_by_a_later_reply(study, monkeypatch):
    monkeypatch.setattr("oz_jupyter.features.training.service.instructor.ROUND_S", 0.2)
    classroom, operator, participant = paired(study)
    participant.ask("send", text="One")
    late = datetime.now(UTC) + timedelta(seconds=0.3)
    until(lambda: datetime.now(UTC) > late)
    participant.ask("send", text="Two")
    operator.ask("reply", text="Both", turn=2, merge=True)
    classroom.end()
    assert classroom.marks()[["prompt", "reason"]].values.tolist()[0] == ["One", "It got no reply in time."]


def test_a_pause_stops_the_clock_of_a_tool_request(study, folder):
    write(folder, {"drills/own.toml": 'seconds = 1\n[[turns]]\nsay = "Go"\nsafe = "ls"'})
    classroom = study.classroom(["A", "B"])
    classroom.start("own", speed=10_000)
    trainee, board = Trainee(classroom.seats().link[0]), Wire.of(board_link(study))
    trainee.begin()
    [request] = trainee.next_need()["requests"]
    board.ask("manage", action="pause")
    due = datetime.fromisoformat(request["until"])
    until(lambda: datetime.now(UTC) > due + timedelta(seconds=0.3))
    board.ask("manage", action="resume")
    trainee.desk.catch_up()
    [extended] = trainee.next_need()["requests"]
    trainee.command("permit", request=request["number"], allow=True)
    assert datetime.fromisoformat(extended["until"]) > due + timedelta(seconds=2)


def test_the_gradebook_and_the_cards_have_the_rosters_ids_and_a_shareable_export_has_not(study, tmp_path):
    for first in ("00712345", "712345.0"):
        (tmp_path / "r.csv").write_text(f"name,id,email\nSam Lee,{first},Sam@x.example\nSam Lee,s2,<b>@x.example")
        classroom = study.classroom(tmp_path / "r.csv")
    assert classroom.gradebook()[["id", "email"]].values.tolist() == [
        ["00712345", "Sam@x.example"],
        ["s2", "<b>@x.example"],
    ]
    page = classroom.handout(tmp_path / "seats.html").read_text()
    assert "00712345 · Sam@x.example" in page and "s2 · &lt;b&gt;@x.example" in page
    study.export(tmp_path / "events.csv", "events", shareable=True)
    assert [word for word in ("712345", "s2", "x.example") if word in (tmp_path / "events.csv").read_text()] == []


def test_a_broadcast_stays_until_it_is_taken_down(study):
    classroom = study.classroom(["A", "B"])
    student, board = Trainee(classroom.seats().link[0]), Wire.of(board_link(study))
    board.ask("manage", action="broadcast", text="Read the rules")
    classroom.start("first-replies")
    classroom.next_round()
    assert student.station()["told"] == "Read the rules"
    board.ask("manage", action="take down")
    assert student.station()["told"] == ""


@pytest.mark.parametrize("before", ["ABCD", "ABCDE"])
def test_a_latecomers_room_is_the_same_on_the_card_the_page_the_board_and_in_the_round(study, before):
    study.classroom(list(before))
    classroom = study.classroom([*before, "Late"])
    seats = classroom.seats()
    rooms = seats.room.tolist()
    assert [Trainee(link).station()["room"] for link in seats.link] == rooms == classroom.gradebook().room.tolist()
    assert [place["room"] for place in Wire.of(board_link(study)).first["places"]] == rooms
    classroom.next_round()
    assert [Trainee(link).run["room"] for link in seats.link] == rooms


def test_a_student_back_from_absence_gets_the_drill_whatever_they_did_meanwhile(study):
    classroom = study.classroom(list("ABC"))
    classroom.absent("C")
    classroom.start("hotel-desk")
    student = Trainee(study.drill("C", "first-replies"))
    assert student.station()["absent"]
    for absent in (False, True, False):
        classroom.absent("C", absent)
    assert [run["drill"] for run in student.station()["runs"]] == ["hotel-desk"]
    assert len(study.sessions(include="practice")) == 4
