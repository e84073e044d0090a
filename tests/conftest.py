import shutil

import pytest

import oz_jupyter as oz
from oz_jupyter.files.home import StudyHome

pytest_plugins = ["tests.harness_fixtures", "tests.markers", "tests.panel_fixtures", "tests.processes"]
pytest_plugins += ["tests.features.speech.audio"]


@pytest.fixture(autouse=True)
def oz_home(tmp_path, monkeypatch):
    home = tmp_path / "oz-home"
    home.mkdir()
    monkeypatch.setenv("OZ_HOME", str(home))
    # Tests that are run from a notebook must not reach the live studies of its server.
    monkeypatch.delenv("OZ_JUPYTER_LINK", raising=False)
    yield home
    for path in home.glob("studies/*"):
        shutil.rmtree(StudyHome(path).sockets(), ignore_errors=True)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my étude"


@pytest.fixture
def study(folder):
    with oz.Study(folder) as study:
        yield study


@pytest.fixture
def network(monkeypatch):
    """Loopback passes for this computer's address on a network, so that a test of sharing needs none."""
    for module in ("certificate", "network", "study"):
        monkeypatch.setattr(f"oz_jupyter.server.{module}.own_addresses", lambda: ["127.0.0.1"])
