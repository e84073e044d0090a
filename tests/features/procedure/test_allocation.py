from concurrent.futures import ThreadPoolExecutor

import pytest

import oz_jupyter as oz
from tests.designs import imbalance, rows_of, write
from tests.wire import Wire

WITHIN = """
[conditions.a]
[conditions.b]
[tasks.x]
prompt = "X"
[tasks.y]
prompt = "Y"
[design]
within = ["a", "b"]
"""


def rows(study):
    return study.sessions().set_index("session").plan_row.dropna().to_dict()


def test_a_replacement_inherits_the_row_and_a_pilot_uses_none(study, folder):
    write(folder, {"study.toml": WITHIN})
    plan = study.plan(4)
    assert imbalance(rows_of(plan, "row")) == []
    study.session("pilot", purpose="pilot")
    done, dropout, excluded, withdrawn = (study.session(name) for name in "ABCD")
    excluded.send("hi")
    done.end(), dropout.end("abandoned"), excluded.exclude("slept"), withdrawn.withdraw()
    for name in "EFGH":
        study.session(name).send("hi")
    study.session("A", sitting=2)
    assert rows(study) == {"A": 1, "B": 2, "C": 3, "D": 4, "E": 2, "F": 3, "G": 4, "H": 5, "A#2": 1}
    first = plan[plan.position == 1].iloc[1:]
    assert rows_of(study.turns().iloc[:3], "session") == rows_of(first, "row")
    assert "C" not in {*study.turns().session, *study.blocks().session}
    assert study.sessions().query("excluded").exclusion.tolist() == ["slept"]
    assert "C" in set(study.turns(include="excluded").session)
    excluded.exclude(None)
    assert "C" in set(oz.read(folder).turns().session)


def test_people_who_join_at_once_get_different_rows(study, folder):
    write(folder, {"study.toml": WITHIN + 'consent = "May we?"'})
    wires = [Wire.of(study.session(f"P{number}").link()) for number in range(12)]
    assert rows(study) == {}
    with ThreadPoolExecutor(len(wires)) as pool:
        list(pool.map(lambda wire: wire.ask("proceed", page=wire.first["surround"]["page"]["id"]), wires))
    assert sorted(rows(study).values()) == list(range(1, 13))
    for wire in wires:
        wire.socket.close()


def test_an_id_that_is_not_on_the_list_is_refused(study, folder):
    write(folder, {"study.toml": WITHIN + 'participants = "people.csv"', "people.csv": "Name;ID\nx;007\ny;008\n"})
    with pytest.raises(oz.OzError, match="not on the study's list"):
        study.session("7")
    study.session("007"), study.session("me", purpose="pilot")
    assert study.sessions().participant.tolist() == ["007", "me"]


def test_a_changed_or_broken_file_reaches_only_sessions_in_which_nothing_has_happened(study, folder):
    write(folder, {"study.toml": WITHIN})
    running, invited = study.session("running"), study.session("invited").link()
    running.send("hi")
    write(folder, {"study.toml": WITHIN.replace('"Y"', '"Y2"') + 'consent = "New."'})
    with Wire.of(invited) as wire:
        assert wire.first["surround"]["page"]["text"] == "New."
    write(folder, {"study.toml": "[design"})
    with pytest.raises(oz.OzError, match="not valid TOML"):
        study.session("new")
    running.proceed(), running.send("still")
    with Wire.of(running.link()) as wire:
        assert wire.first["surround"]["page"]["text"] == "Y"
    assert study.sessions().design.nunique() == (study.events().kind == "study.designed").sum() == 2


def test_a_file_that_a_later_condition_needs_is_missed_before_the_session_starts(study, folder):
    write(folder, {"study.toml": WITHIN.replace("[conditions.b]", '[conditions.b]\ncanned = "b.csv"\nui = "b.js"')})
    with pytest.raises(oz.OzError, match=r"b\.(csv|js)"):
        study.session("P01")
    write(folder, {"b.csv": "reply\nOnly in b.", "b.js": "export default {}"})
    session = study.session("P01")
    for _ in "ab":
        session.send("hi"), session.reply("Only in b."), session.proceed()
    assert study.turns().decision.tolist() == ["written", "canned"]
