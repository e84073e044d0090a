import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosed

import oz_jupyter as oz
from oz_jupyter.log import clock
from tests.designs import write
from tests.log.format_1 import as_format_1
from tests.processes import until
from tests.wire import Wire

STUDY = (
    '[design]\nconsent = "May we?"\ncap = 2\nrecruiter_id = "PID"\nredirect = "https://r.example/?p={recruiter_id}"\n'
)


def enrol(link, given_id, visit=None, **fields):
    with Wire.of(link) as wire:
        asked = {"visit": visit or secrets.token_hex(16), "ref": wire.first["ref"], "given_id": given_id}
        return wire.ask("enrol", **asked | fields)


def test_an_open_link_enrols_up_to_its_cap_and_stores_nothing_before_consent(study, folder):
    write(folder, {"study.toml": STUDY})
    link = study.link()
    with Wire.of(link) as visitor:
        assert (visitor.first["page"]["text"], visitor.first["id_in_url"]) == ("May we?", "PID")
        assert visitor.ask("send", text="hi", session="R001")["type"] == "refused"
    assert set(study.events().kind) == {"study.designed"}
    assert "changed" in enrol(link, "a", ref="old")["message"] and "Type your" in enrol(link, " ")["message"]
    with ThreadPoolExecutor(5) as pool:
        answers = list(pool.map(lambda name: enrol(link, name), "abcde"))
    assert sorted(each["type"] for each in answers) == ["ack"] * 2 + ["refused"] * 3
    assert enrol(study.link(purpose="pilot"), None)["type"] == "ack"
    sessions = study.sessions()
    assert sessions.participant.tolist() == ["R001", "R002", "pilot-001"] and sessions.consent.all()
    method = study.report(folder / "report.html").method.read_text()
    assert "2 came through an open link" in method and "2 consented." in method and "0 declined" not in method
    study.session("R001").end("abandoned")
    assert "a session already" in enrol(link, sessions.recruiter_id[1])["message"]
    with Wire.of(link.partition("#")[0] + "#" + enrol(link, "a&b =c")["text"]) as person:
        person.ask("proceed", page=person.first["surround"]["page"]["id"])
        assert person.frames[-2]["surround"]["page"]["url"] == "https://r.example/?p=a%26b%20%3Dc"


@pytest.mark.full
def test_a_visit_resumes_after_a_restart_and_a_revoked_link_opens_nothing(folder, serve):
    write(folder, {"study.toml": STUDY})
    server, visit = serve(folder), secrets.token_hex(16)
    with oz.Study(folder) as study:
        link = study.link()
        token = enrol(link, "a", visit)["text"]
        server.kill()
        server.start()
        assert enrol(link, None, visit, ref=None)["text"] == token
        own = study.session("R001").link()
        assert own.endswith(token)
        with Wire.of(own) as person:
            own.revoke()
            try:
                person.until(lambda frame: False)
            except ConnectionClosed:
                assert Wire.of(own).first["type"] == "denied"
        assert "no longer valid" in enrol(link, "a", visit)["message"]
        link.revoke()
        assert Wire.of(link).first["type"] == "denied"
        with Wire.of(study.session("R001").link()) as person:
            assert person.first["surround"]["page"]["kind"] == "task"


def test_with_a_list_the_open_link_takes_each_listed_id_once(study, folder):
    write(folder, {"study.toml": '[design]\nparticipants = ["007"]\nafter = ["sus"]'})
    assert [enrol(study.link(), each)["type"] for each in ("7", "007", "007")] == ["refused", "ack", "refused"]
    assert study.sessions().participant.tolist() == ["007"]


def own_page(link, answer):
    return Wire.of(link.partition("#")[0] + "#" + answer["text"])


def test_an_id_enrols_once_in_any_case_even_after_an_erasure_and_a_placeholder_never(study, folder):
    write(folder, {"study.toml": STUDY})
    link = study.link()
    for unfilled in ("%SURVEY_CODE%", "{{%PROLIFIC_PID%}}", "${e://Field/id}", "[id]"):
        assert "placeholder" in enrol(link, unfilled)["message"]
    enrol(link, "abc123")
    assert "a session already" in enrol(link, "ABC123")["message"]
    study.session("R001").withdraw()
    assert "a session already" in enrol(link, "abc123")["message"]
    assert "abc123" not in str(study.events().data.tolist())


def test_somebody_who_enrolled_under_the_first_release_keeps_their_credit_and_cannot_return_after_an_erasure(folder):
    write(folder, {"study.toml": STUDY})
    with oz.Study(folder) as study:
        enrol(study.link(), "abc123")
    as_format_1(folder, "UPDATE events SET data = json_remove(data, '$.recruiter_hash')")
    with oz.Study(folder) as study:
        (session := study.session("R001")).proceed()
        session.withdraw()
        with Wire.of(session.link()) as person:
            assert person.first["surround"]["page"]["url"] == "https://r.example/?p={recruiter_id}"
        assert "has a session already" in enrol(study.link(), "ABC123")["message"]


def test_somebody_who_gives_up_in_the_waiting_room_frees_their_place_and_can_still_come_back(study, folder):
    write(folder, {"study.toml": STUDY.replace("cap = 2", "cap = 1") + "waiting_room = true"})
    link = study.link()
    first = enrol(link, "a")
    with own_page(link, first):
        assert "all the participants" in enrol(link, "b")["message"]
    until(lambda: enrol(link, "b")["type"] == "ack")
    with own_page(link, first) as again:
        assert again.first["surround"]["page"]["kind"] == "wait"


def test_somebody_who_returned_their_submission_frees_their_place_and_row(study, folder, monkeypatch):
    write(folder, {"study.toml": STUDY.replace("cap = 2", "cap = 1")})
    link = study.link()
    with own_page(link, enrol(link, "a")):
        pass
    until(lambda: "participant.left" in set(study.events().kind))
    assert "all the participants" in enrol(link, "b")["message"]
    steady = clock._steady_s
    monkeypatch.setattr(clock, "_steady_s", lambda: steady() + 16 * 60)
    monkeypatch.setattr(clock, "time", SimpleNamespace(**vars(time) | {"time": lambda: time.time() + 16 * 60}))
    assert enrol(link, "b")["type"] == "ack"
    assert study.sessions().plan_row.tolist() == [1, 1]
