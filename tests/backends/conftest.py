import pytest

from oz_jupyter.backends.registry import clear_agents
from oz_jupyter.files.home import StudyHome, private_folder
from tests.backends.driver import Driver
from tests.backends.places import place, podman, podman_image, sshd  # noqa: F401
from tests.harness_fixtures import Background


@pytest.fixture
def background():
    loop = Background()
    yield loop
    loop.close()


@pytest.fixture
def sockets(folder):
    return StudyHome(private_folder(StudyHome.of(folder).path)).sockets()


@pytest.fixture
def make_agent(background, tmp_path, sockets):
    made = []

    def make(**backend):
        made.append(Driver(background, tmp_path / "l'étude n°1", sockets, f"agent-{len(made)}", **backend))
        return made[-1]

    yield make
    for driver in made:
        driver.close()
    background.run(clear_agents(sockets))


@pytest.fixture(params=["pi", "claude", "codex"])
def kind(request, harnesses):
    return request.param


@pytest.fixture
def agent(kind, make_agent, model):
    """A real harness, ready for a prompt, with `model` behind it."""
    return make_agent(kind=kind, url=model.url).start()
