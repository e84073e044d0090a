import pytest

from tests.backends.places import place, podman, podman_image, sshd  # noqa: F401
from tests.features.project.projects import STARTER, write


@pytest.fixture
def starter(folder):
    """The folder "app" in the study, with some files that stay out of a project."""
    clutter = {
        "debug.log": "x",
        "build/out.js": "x",
        ".git/config": "x",
        "src/__pycache__/a.pyc": "x",
        ".DS_Store": "x",
        ".env": "KEY=secret",
    }
    write(folder / "app", STARTER | clutter)
    return folder / "app"


@pytest.fixture
def session(starter, study):
    return study.session("P01", project="app")
