import gc
import json
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter

import oz_jupyter as oz
from tests.processes import fetch, until, without_progress


def test_re_running_a_cell_applies_only_what_changed_and_says_what_differs(study, capsys):
    study.session("P01", backend="rehearsal", level="review", name="Ada").set(level="manual")
    assert capsys.readouterr().out == ""
    session = study.session("P01", backend="rehearsal", level="review", name="Bo")
    assert "level='manual'" in capsys.readouterr().out
    session.send("hello")
    study.session("P01", backend="rehearsal", level="auto", name="Bo").send("again")
    assert study.turns().level.tolist() == ["manual", "auto"]
    assert len(study.sessions()) == 1


def test_a_backend_that_will_not_be_asked_is_pointed_out(study, capsys):
    study.session("P01")
    study.session("P01", backend="rehearsal")
    assert "backend is not asked" in capsys.readouterr().out


def test_ids_stay_text_and_sittings_are_separate_sessions(study):
    for participant, sitting in (("007", 1), ("007", 2), (np.int64(7), 1), ("../a b;$(c)", 1)):
        study.session(participant, sitting=sitting, backend="rehearsal").send("[[say hi]]").wait_reply(30)
    assert study.turns().participant.tolist() == ["007", "007", "7", "../a b;$(c)"]
    assert study.turns().session.is_unique


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda study: study.session(""), "participant id"),
        (lambda study: study.session("P01 "), "participant id"),
        (lambda study: study.session(None), "participant"),
        (lambda study: study.session("P02", sitting=0), "sitting"),
        (lambda study: study.session("P02", purpose="pliot"), "'pilot'"),
        (lambda study: study.session("P01", purpose="pilot"), "cannot change"),
        (lambda study: study.session("P02", backend=lambda: "hi"), "message first"),
        (lambda study: study.session("P01").set(name="Ada", levle="auto"), "'level'"),
        (lambda study: study.session("P01").send(None), "text"),
        (lambda study: study.session("P01").send("\ud83d"), "cannot be stored"),
        (lambda study: study.session("P01").send("hi", data=object()), "cannot be stored"),
        (lambda study: study.session("P01").send("hi", data="x" * 5_000_000), "too large"),
        (lambda study: study.session("P01").link("owner"), "Unknown role"),
        (lambda study: study.session("P01").log(""), "kind"),
        (lambda study: study.session("P02", backend={"kind": "human", "model": "x"}), "has no model. It takes: kind"),
        (lambda study: oz.Study(None), "is a folder"),
        (lambda study: oz.Study("~nosuchuser/pilot"), "Cannot find the folder"),
        (lambda study: study.session(b"P02"), "participant id"),
        (lambda study: study.session("P01").set(backend={"kind": "pi", "url": "http://[server]/v1"}), "url must"),
        (lambda study: study.turns(include="bots"), "'bot'"),
        (lambda study: study.turns(include=True), "Unknown thing to include"),
    ],
)
def test_a_mistake_names_its_cause_and_changes_nothing(study, call, message):
    study.session("P01")
    before = len(study.events())
    with pytest.raises(oz.OzError, match=message):
        call(study)
    assert len(study.events()) == before


def test_a_mistake_in_the_study_file_harms_no_running_session(folder):
    with oz.Study(folder) as study:
        session = study.session("P01", backend="rehearsal")
        (folder / "study.toml").write_text("[assistant")
        with pytest.raises(oz.OzError, match="not valid TOML"):
            study.session("P02")
        assert session.send("[[say fine]]").wait_reply(30) == "fine"
    with oz.Study(folder) as study:
        assert len(study.turns()) == 1


def test_a_researchers_own_event_takes_numpy_and_pandas_values(study):
    study.session("P01").log("rating", kind="likert", value=np.int64(4), all=np.array([1.5, np.nan]), none=pd.NA)
    last = study.events().iloc[-1]
    assert (last.kind, last.data) == ("user.rating", {"kind": "likert", "value": 4, "all": [1.5, None], "none": None})


def test_a_missing_time_is_stored_as_null(study):
    study.session("P01").send("hi", data={"due": pd.NaT, "all": pd.Series([pd.Timestamp("2030-01-02"), pd.NaT])})
    assert study.turns().prompt_data[0] == {"due": None, "all": ["2030-01-02T00:00:00", None]}


def test_a_time_out_is_both_kinds_of_error_and_says_what_is_awaited(study):
    with pytest.raises(TimeoutError, match="manual") as caught:
        study.session("P01").send("hello").wait_reply(0.01)
    assert isinstance(caught.value, oz.OzError)


def test_close_stops_only_an_engine_that_it_started(study, folder):
    with oz.Study(folder) as second:
        link = second.session("P01").link()
    with pytest.raises(oz.OzError, match="closed"):
        second.session("P01")
    assert fetch(link)[0] == 200
    study.close()
    assert fetch(link)[0] == 0
    assert len(study.sessions()) == 1


def test_the_losers_of_a_race_attach(folder):
    with ThreadPoolExecutor(4) as pool:
        studies = list(pool.map(oz.Study, [folder] * 4))
    try:
        assert len({study.session("P01").link() for study in studies}) == 1
    finally:
        for study in studies:
            study.close()


def test_a_dropped_study_object_lasts_as_long_as_its_turns_and_no_longer(study, folder):
    before = set(threading.enumerate())
    turn = oz.Study(folder).session("P01").send("hello")
    gc.collect()
    turn.stop()
    del turn
    gc.collect()
    until(lambda: not [each for each in set(threading.enumerate()) - before if each.name == "oz-client"])
    assert study.turns().status.tolist() == ["stopped"]


@pytest.mark.full
def test_a_script_that_never_closes_its_study_exits_cleanly(folder):
    script = f"import oz_jupyter as oz; session = oz.Study({str(folder)!r}).session('P01', backend='rehearsal'); "
    script += "session.send('hi').wait_reply(30)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, without_progress(done.stderr)) == (0, f"Made a new, empty study in {folder}\n")
    assert oz.read(folder).events().kind.iloc[-1] == "agent.stopped"


def test_a_folder_that_cannot_be_made_gives_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(oz.OzError, match="Cannot run a study"):
        oz.Study(tmp_path / "file")


def test_a_link_is_a_string_that_no_display_or_widget_gives_away(study):
    session = study.session("P01")
    link = session.link()
    token = link.partition("#")[2]
    assert token in f"{link}" and pickle.loads(pickle.dumps(link)) == link
    for shown in (link, [link], {"P01": link}):
        assert token not in json.dumps(DisplayFormatter().format(shown))
    for widget in (session.assistant(), session.operator(), study.operator()):
        saved = json.dumps(widget.get_state())
        assert token not in saved and len(saved) < 4000


def test_importing_the_package_does_not_import_pandas():
    script = "import sys, oz_jupyter.server.jupyter, oz_jupyter.cli.main; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
