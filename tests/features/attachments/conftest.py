import pytest


@pytest.fixture
def session(study):
    return study.session("P01", features=["attachments"])


@pytest.fixture
def saved(tmp_path):
    """Writes a file outside the study, and returns its path."""

    def saved(name, content):
        (path := tmp_path / name).write_bytes(content)
        return path

    return saved
