"""An id is the same in any case and Unicode form, and a table of tasks loses no column."""

from datetime import timedelta

import pytest
from openpyxl import Workbook

from oz_jupyter import OzError
from oz_jupyter.files.design import read_design
from tests.designs import write
from tests.features.procedure.test_open_link import STUDY, enrol


def test_a_session_is_found_by_its_id_in_any_case_or_unicode_form(study, capsys):
    for name in ("P01", "p01", "Zoe\u0301", "Zoé"):
        study.session(name).send("Hi")
    study.session("p01", sitting=2)
    assert study.sessions().participant.tolist() == ["P01", "Zoé", "P01"]
    assert len(study.turns()) == 4
    said = capsys.readouterr().out
    assert ("p01 is taken for P01" in said, "Zoé" in said) == (True, False)


def test_an_invited_id_is_one_person_however_it_is_listed_or_typed(study, folder):
    write(
        folder,
        {
            "study.toml": '[design]\nparticipants = "people.csv"',
            "people.csv": "```csv\nSubject\nP01\np01\nP02\nTotal\n```\n",
        },
    )
    link = study.link()
    assert read_design(folder).procedure.participants == ("P01", "P02")
    enrol(link, "p01")
    assert "a session already" in enrol(link, "P01")["message"]
    study.session("p02")
    assert study.sessions().participant.tolist() == ["P01", "P02"]


def test_a_recruiters_id_enrols_once_in_either_unicode_form_and_is_kept_as_it_came(study, folder):
    write(folder, {"study.toml": STUDY})
    enrol(link := study.link(), "Zoe\u0301")
    assert "a session already" in enrol(link, "ZOÉ")["message"]
    assert study.sessions().recruiter_id.tolist() == ["Zoe\u0301"]


def tasks(folder, table, more=""):
    write(folder, {"study.toml": f'[design]\ntasks_from = "tasks.csv"\n{more}', "tasks.csv": table})
    return read_design(folder).tasks


def test_a_tasks_hidden_tests_and_time_limit_are_read(folder):
    task = tasks(folder, "Task,Description,hidden tests,Time limit (minutes)\nsort,Sort it,assert f(),7\n")["sort"]
    assert (task.tests, task.minutes) == ("assert f()", 7)


@pytest.mark.parametrize(
    ("table", "more", "said"),
    [
        ("name,prompt,Time limit\na,Do,7", "", "'Time limit'"),
        ("name,prompt,Time limit (s)\na,Do,7", "", r"'Time limit \(s\)'"),
        ("name,prompt,Grading tests\na,Do,assert 1", "", "'Grading tests'"),
        ("name,prompt,tests,hidden tests\na,Do,assert 1,assert 2", "", "another like it"),
        ("name,prompt\nsort,Do\nSort,Do", "", "two tasks named"),
        ("name,prompt\nSort,Do", "[tasks.sort]\nminutes = 3", "task 'Sort' already"),
    ],
)
def test_a_table_of_tasks_that_would_be_misread_is_refused(folder, table, more, said):
    with pytest.raises(OzError, match=said):
        tasks(folder, table, more)


def test_a_duration_in_a_workbook_is_not_taken_for_that_many_minutes(folder):
    write(folder, {"study.toml": '[design]\ntasks_from = "tasks.xlsx"'})
    book = Workbook()
    for row in (["name", "prompt", "minutes"], ["a", "Do", timedelta(minutes=10)]):
        book.active.append(row)
    book.save(folder / "tasks.xlsx")
    with pytest.raises(OzError, match="not a number"):
        read_design(folder)
