"""What the participant and the operator are told of the project."""

import re
from typing import Literal, Self

from oz_jupyter.core.feature import SessionViewPart, TurnViewPart
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.views.curtain import FileStatus
from oz_jupyter.core.views.page import ProjectPage
from oz_jupyter.features.project.settings import ProjectSettings, preview_of
from oz_jupyter.features.project.state import Project, SentChange, jupyter_folder, shared_project

Button = Literal["run", "test"]
_TEST_FILE = re.compile(r"(?m)(^|/)(test_[^/\n]*|[^/\n]*_test)\.py$")


def button_commands(session: SessionState, project: Project) -> dict[Button, str]:
    """Return the command of each button that a project has."""
    run = ProjectSettings.of(session.settings).run
    usual: dict[Button, str] = {
        "run": "python main.py" if "main.py" in project.files else "",
        "test": "python -m pytest -q" if run.test is None and _has_tests(project) else "",
    }
    written: dict[Button, str | None] = {"run": run.command, "test": run.test}
    lines = {button: usual[button] if line is None else line for button, line in written.items()}
    return {button: line for button, line in lines.items() if line and project.folder}


def project_page(session: SessionState, project: Project | None) -> ProjectPage | None:
    """Return what a panel needs to show a project, or to ask for its files."""
    if project is None:
        return None
    return ProjectPage(
        number=project.number,
        revision=len(project.history),
        folder=jupyter_folder(session, project.number) if project.folder else None,
        buttons=list(button_commands(session, project)),
        preview=bool(project.folder and preview_of(session.settings)),
    )


def _has_tests(project: Project) -> bool:
    return any(_TEST_FILE.search(path) for path in project.files if "test" in path)


class ProjectSessionView(SessionViewPart):
    project: ProjectPage | None
    project_commands: dict[Button, str]

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        project = shared_project(session)
        return cls(
            project=project_page(session, project),
            project_commands=button_commands(session, project) if project else {},
        )


class ProjectTurnView(TurnViewPart):
    files: dict[str, FileStatus]
    """What has become of those files in the reply's change that are settled."""

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        return cls(files=SentChange.of(turn).statuses)
