"""Finds the line of a TOML file that an error is about."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

_PART = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""
_KEY = rf"{_PART}(?:[ \t]*\.[ \t]*{_PART})*"
_LINE = re.compile(rf"[ \t]*(?:\[\[?[ \t]*(?P<table>{_KEY})[ \t]*\]\]?[ \t]*(?:#.*)?$|(?P<key>{_KEY})[ \t]*=)")
# Strings and comments are taken whole, since they may hold anything.
_TOKEN = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}|"(?:[^"\\\n]|\\.)*+"|' r"'''.*?'{3,5}|'[^'\n]*'|#[^\n]*|[][{}\n]", re.DOTALL
)


def locate(text: str, place: Sequence[str]) -> str:
    """Return words such as ", line 12, in [design]", for the first line that gets nearest to `place`."""

    def depth(path: tuple[str, ...]) -> int:
        steps = iter(place)  # It may have steps that the file lacks, such as the index of a lone item.
        return len(list(takewhile(lambda key: key in steps, path))) if path[0] in place[:1] else 0

    best = max(_entries(text), key=lambda entry: depth(entry[2]), default=None)
    if best is None or not depth(best[2]):
        return ""
    return f", line {best[0]}" + (f", in [{best[1]}]" if best[1] else "")


def _entries(text: str) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    """Yield each heading and key: its line, its table, and its whole path, with the index of each [[table]]."""
    heading, table, lines = "", tuple[str, ...](), text.split("\n")
    counts = Counter[tuple[str, ...]]()
    for number in _beginnings(text):
        if found := _LINE.match(lines[number - 1]):
            parts = [part.strip("\"'") for part in re.findall(_PART, found["table"] or found["key"])]
            if found["table"]:
                heading, table = ".".join(parts), ()
                for index, part in enumerate(parts, 1):
                    table += (part,)
                    counts[table] += index == len(parts) and found[0].lstrip().startswith("[[")
                    table += (str(counts[table] - 1),) if counts[table] else ()
            yield number, heading, table if found["table"] else (*table, *parts)


def _beginnings(text: str) -> Iterator[int]:
    """Yield the numbers of the lines that are not inside a string or a list."""
    number, depth = 1, 0
    yield number
    for piece in _TOKEN.findall(text):
        number += piece.count("\n")
        depth += (piece in "[{") - (piece in "]}")
        if piece == "\n" and not depth:
            yield number
