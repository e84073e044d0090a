"""Compares and merges the versions of a file, line by line."""

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from oz_jupyter.features.project.contents import text_in

Side = Literal["ours", "theirs"]
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_MOST_PAIRS = 400_000_000
"""Comparing takes a bit for each pair of lines that differ. Past this, they count as all changed."""


class Merged(NamedTuple):
    """Two versions of a file in one."""

    content: bytes | None
    """Where they conflict, a text has both sides between markers. Any other file is `ours`."""
    clean: bool


def lines_of(content: bytes | None) -> list[str] | None:
    """Return a text's lines with their ends, none for a missing file, and None for a binary one."""
    text = text_in(content or b"")
    return None if text is None else _LINE.findall(text)


def same_lines(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Return where each of the old lines that are kept is among the new."""
    from rapidfuzz.distance import LCSseq, Postfix, Prefix

    numbers: dict[str, int] = {}
    before, after = ([numbers.setdefault(line, len(numbers)) for line in lines] for lines in (old, new))
    head = Prefix.similarity(before, after)
    tail = Postfix.similarity(before[head:], after[head:])
    before, after = before[head : len(old) - tail], after[head : len(new) - tail]
    blocks = LCSseq.editops(before, after).as_matching_blocks() if len(before) * len(after) <= _MOST_PAIRS else []
    runs = [(0, 0, head), *((head + a, head + b, size) for a, b, size in blocks)]
    runs.append((len(old) - tail, len(new) - tail, tail))
    return {a + step: b + step for a, b, size in runs for step in range(size)}


def added_lines(old: bytes | None, new: bytes | None) -> list[str]:
    """Return the lines that a change to a text adds."""
    before, after = lines_of(old) or [], lines_of(new) or []
    kept = set(same_lines(before, after).values())
    return [line for at, line in enumerate(after) if at not in kept]


def count_lines(old: bytes | None, new: bytes | None) -> tuple[int | None, int | None]:
    """Return how many lines a change adds and removes, which is unknown for a binary file."""
    before, after = lines_of(old), lines_of(new)
    if before is None or after is None:
        return None, None
    kept = len(same_lines(before, after))
    return len(after) - kept, len(before) - kept


def unified_diff(path: str, old: bytes | None, new: bytes | None) -> str | None:
    """Return a change as `git diff` shows it, or None for a binary file."""
    before, after = lines_of(old), lines_of(new)
    if before is None or after is None:
        return None
    diff = [f"--- {'/dev/null' if old is None else f'a/{path}'}\n+++ {'/dev/null' if new is None else f'b/{path}'}\n"]
    for hunk in _Matcher(before, after).get_grouped_opcodes():
        diff.append(f"@@ -{_span(hunk[0][1], hunk[-1][2])} +{_span(hunk[0][3], hunk[-1][4])} @@\n")
        for tag, old_start, old_end, new_start, new_end in hunk:
            diff += [(" " if tag == "equal" else "-") + line for line in before[old_start:old_end]]
            diff += [f"+{line}" for line in after[new_start:new_end] if tag != "equal"]
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in diff)


def merge(base: bytes | None, ours: bytes | None, theirs: bytes | None, prefer: Side | None = None) -> Merged:
    """Return a file with the changes that each side has made to `base`. None is a file that does not exist.

    With `prefer`, each conflict has only that side. Python's maintained library for this, merge3, is under the GPL.
    """
    if theirs in (base, ours):
        return Merged(ours, True)
    if ours == base:
        return Merged(theirs, True)
    old, mine, other = map(lines_of, (base, ours, theirs))
    if ours is None or theirs is None or old is None or mine is None or other is None:
        return Merged(theirs if prefer == "theirs" else ours, False)
    merged, clean = list[str](), True
    for was, here, there in _stretches(old, mine, other):
        if there in (was, here) or here == was:
            merged += there if here == was else here
        else:
            both = ["<<<<<<< yours\n", *_ended(here), "=======\n", *_ended(there), ">>>>>>> other version\n"]
            merged += both if prefer is None else here if prefer == "ours" else there
            clean = False
    return Merged("".join(merged).encode(), clean)


def _stretches(old: list[str], mine: list[str], other: list[str]) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """Yield the three versions of each stretch: in turn, lines that a side has changed, and a line that neither has."""
    in_mine, in_other, a, b, c = same_lines(old, mine), same_lines(old, other), 0, 0, 0
    for at in (at for at in in_mine if at in in_other):
        yield old[a:at], mine[b : in_mine[at]], other[c : in_other[at]]
        yield ([old[at]],) * 3
        a, b, c = at + 1, in_mine[at] + 1, in_other[at] + 1
    yield old[a:], mine[b:], other[c:]


def _ended(lines: list[str]) -> list[str]:
    return [line if line.endswith("\n") else f"{line}\n" for line in lines]


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


class _Matcher(difflib.SequenceMatcher):  # type: ignore[type-arg]
    """Groups the matches of `same_lines` into hunks. Its own search is too slow for long files."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._blocks: list[difflib.Match] = []
        for a, b in same_lines(old, new).items():
            if self._blocks and (last := self._blocks[-1]).a + last.size == a and last.b + last.size == b:
                self._blocks[-1] = last._replace(size=last.size + 1)
            else:
                self._blocks.append(difflib.Match(a, b, 1))
        self._blocks.append(difflib.Match(len(old), len(new), 0))

    def get_matching_blocks(self) -> list[difflib.Match]:
        return self._blocks
