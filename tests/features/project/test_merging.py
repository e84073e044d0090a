"""Merges and diffs, against what they promise and against Git."""

import subprocess
from random import Random

import pytest

from oz_jupyter.features.project.merging import count_lines, merge, unified_diff


def versions(seed):
    """A base, and two versions of it. Every line is its own, so that there is one right answer."""
    random = Random(seed)
    base = [f"base {number}\n" for number in range(random.randrange(25))]

    def side(name):
        lines = list(base)
        for number in range(random.randrange(4)):
            at = random.randint(0, len(lines))
            lines[at : at + random.randrange(3)] = [f"{name} {number}.{more}\n" for more in range(random.randrange(3))]
        return "".join(lines).encode()

    return "".join(base).encode(), side("ours"), side("theirs")


def test_no_line_that_either_side_added_is_ever_lost():
    for seed in range(2000):
        base, ours, theirs = versions(seed)
        content, clean = merge(base, ours, theirs)
        added = {*ours.splitlines(), *theirs.splitlines()} - set(base.splitlines())
        assert added <= set(content.splitlines())
        assert clean == (b"<<<<<<<" not in content)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        (b"a", None, b"b", (None, False)),
        (b"a", b"b", None, (b"b", False)),
        (b"a", b"a", None, (None, True)),
        (None, b"same", b"same", (b"same", True)),
        (b"\0a", b"\0b", b"\0c", (b"\0b", False)),
        (b"a\r\nb\r\nc", b"A\r\nb\r\nc", b"a\r\nb\r\nC", (b"A\r\nb\r\nC", True)),
    ],
)
def test_deletions_binary_files_and_line_ends(base, ours, theirs, merged):
    assert merge(base, ours, theirs) == merged


def test_two_long_files_with_nothing_in_common_are_compared_at_once():
    old, new = ("".join(f"{word} {number}\n" for number in range(150_000)).encode() for word in "ab")
    assert count_lines(old, new) == (150_000, 150_000)


def test_git_merges_the_same_and_can_apply_each_diff(folder):
    folder.mkdir()
    for seed in range(150):
        base, ours, theirs = versions(seed)
        theirs = theirs.rstrip(b"\n") if seed % 3 == 0 else theirs
        for name, content in (("base", base), ("ours", ours), ("theirs", theirs)):
            (folder / name).write_bytes(content)
        by_git = subprocess.run(["git", "merge-file", "-p", "ours", "base", "theirs"], cwd=folder, capture_output=True)
        content, clean = merge(base, ours, theirs)
        assert clean == (by_git.returncode == 0)
        assert not clean or content == by_git.stdout
        if base != theirs:
            subprocess.run(["git", "apply"], cwd=folder, input=unified_diff("base", base, theirs).encode(), check=True)
            assert (folder / "base").read_bytes() == theirs
