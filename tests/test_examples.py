"""The example notebooks that play both parts themselves, run from top to bottom in a real kernel."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import oz_jupyter as oz
from tests.features.training.trainee import Trainee

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))

    def run(name, study, typed=""):
        notebook = nbformat.read(NOTEBOOKS / name, 4)
        for cell in notebook.cells:
            cell.source = cell.source.replace('getpass("Your link: ")', repr(typed))
        NotebookClient(notebook, timeout=150, resources={"metadata": {"path": tmp_path}}).execute()
        return oz.read(tmp_path / study)

    return run


def test_progressive_automation_ends_with_a_greeting_that_nobody_vetoed(run):
    turns = run("progressive-automation.ipynb", "progressive").turns()
    assert turns.decision.tolist() == ["canned", *["approved"] * 4, "edited", "unopposed"]


def test_generate_and_review_goes_through_a_revision_and_a_pick(run):
    drafts = run("generate-and-review.ipynb", "reviewed").drafts()
    assert drafts.query("role == 'review'").verdict.tolist() == ["revise", "approve", "approve"]
    assert drafts.query("sent").backend.tolist() == ["rehearsal", "terse"]


def test_your_own_interface_runs_to_its_last_cell(run):
    assert len(run("your-own-interface.ipynb", "cards").sessions()) == 1


def test_run_a_study_rehearses_and_scores_a_pilot(run):
    study = run("run-a-study.ipynb", "my-study")
    blocks = study.blocks().query("participant == 'scripted'")
    assert blocks[["success", "tlx", "trust"]].values.tolist() == [[True, 30, 5.5]] * 3
    assert len(study.blocks(include="bot")) > len(study.blocks())


def test_change_an_app_makes_a_change_and_shows_who_wrote_what(run):
    changes = run("change-an-app.ipynb", "app-study").file_changes()
    assert changes[["path", "by"]].values.tolist() == [
        ["app.js", "assistant"],
        ["index.html", "assistant"],
        ["README.md", "participant"],
    ]


def test_the_agent_fixes_both_repositories_whether_it_asks_or_not(harnesses, run):
    study = run("agent-asks-first.ipynb", "agent-study")
    assert study.blocks().query("participant == 'scripted'").success.tolist() == [True, True]
    assert study.permissions().condition.tolist() == ["asks_first"] * 2
    assert [len(cards) for cards in study.turns().cards] == [7, 7]
    assert study.turns().reply.str.endswith("The tests pass now.").all()


def test_analyse_goes_from_simulated_data_to_a_method_section(run, tmp_path):
    assert len(run("analyse.ipynb", "simulated").blocks()) == 16
    assert "do not report them" in (tmp_path / "simulated-report-method.md").read_text()


def test_the_training_lab_runs_and_a_student_does_the_worksheet(run, tmp_path):
    assert len(run("training-lab.ipynb", "lab").sessions(include="practice")) == 5 + 2 + 5
    assert (tmp_path / "gradebook.xlsx").exists() and "Student 5" in (tmp_path / "seats.html").read_text()
    with oz.Study(tmp_path / "lab") as study:
        link = study.drill("Student 1", "review-python", speed=10_000)
        Trainee(link).play(lambda *_: None)
        assert len(run("worksheet.ipynb", "lab", str(link)).drills()) == 1
