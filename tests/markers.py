"""Marks each test by the fixtures that it uses, and leaves most of each slow matrix to `make test-full`."""

from collections import defaultdict
from zlib import crc32

import pytest

FIXTURES_OF_MARKER = {
    "browser": {"browser"},
    "harness": {"harnesses"},
    "isolation": {"place", "podman", "sshd"},
}
RULE_FOLDERS = ("core", "features")
# A test with one of these has files, a server or a program, so it is no test of pure rules.
IO_FIXTURES = {"folder", "processes", "model"}
# Cases that differ only by these words of their ids are a matrix.
AXES = {"pi", "claude", "codex", "sandbox", "podman", "ssh", "light", "dark"}


def is_slow(item):
    return any(item.get_closest_marker(marker) for marker in FIXTURES_OF_MARKER)


def mark(item):
    for marker, fixtures in FIXTURES_OF_MARKER.items():
        if not fixtures.isdisjoint(item.fixturenames):
            item.add_marker(marker)
    folder = item.nodeid.removeprefix("tests/").partition("/")[0]
    if folder == "browser":
        item.add_marker("browser")
    if folder in RULE_FOLDERS and not is_slow(item) and IO_FIXTURES.isdisjoint(item.fixturenames):
        item.add_marker("rules")
    if (usually := item.get_closest_marker("usually")) and not any(word in item.callspec.id for word in usually.args):
        item.add_marker("full")


def thin_matrices(items):
    """Keep one case of each matrix. The test's name picks it, so that every harness and place has its share."""
    matrices = defaultdict(list)
    for item in items:
        if hasattr(item, "callspec") and is_slow(item) and not item.get_closest_marker("full"):
            others = tuple(word for word in item.callspec.id.split("-") if word not in AXES)
            matrices[item.parent.nodeid, item.originalname, others].append(item)
    for (_, name, others), cases in matrices.items():
        cases.sort(key=lambda case: case.callspec.id)
        del cases[crc32(f"{name}{others}".encode()) % len(cases)]
        for case in cases:
            case.add_marker("full")


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    for item in items:
        mark(item)
    thin_matrices(items)


@pytest.fixture(autouse=True)
def no_programs_for_rules(request, monkeypatch):
    """`make test-fast` installs no program, so a test of rules must find none in any run."""
    if request.node.get_closest_marker("rules") and not request.node.get_closest_marker("full"):
        monkeypatch.setenv("PATH", "")
