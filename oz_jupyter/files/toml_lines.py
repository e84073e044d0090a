"""Finds the line of a TOML file that an error is about."""

import re
from collections.abc import Iterator, Sequence

_PART = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""
_KEY = rf"{_PART}(?:[ \t]*\.[ \t]*{_PART})*"
_LINE = re.compile(
    rf"[ \t]*(?:\[\[?[ \t]*(?P<table>{_KEY})[ \t]*\]\]?[ \t]*(?:#.*)?$|(?P<key>{_KEY})[ \t]*=(?P<rest>.*))"
)
# Strings and comments are taken whole, since they may hold anything.
_TOKEN = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}|"(?:[^"\\\n]|\\.)*+"|' r"'''.*?'{3,5}|'[^'\n]*'|#[^\n]*|[][{}\n]", re.DOTALL
)


def locate(text: str, place: Sequence[str], message: str) -> str:
    """Return words such as ", line 12, in [design]". Within `place`, the message's own words pick the key."""
    cause = re.split(r" Did you mean| Choose from| such as ", message)[0]
    words, quoted = re.findall(r"\w+", cause), re.findall(r"'([^']+)'", cause)

    def rank(entry: tuple[int, tuple[str, ...], tuple[str, ...], str]) -> tuple[int, int, int, int]:
        number, _, path, value = entry
        shared = next((at for at, pair in enumerate(zip(path, place, strict=False)) if pair[0] != pair[1]), None)
        depth = min(len(path), len(place)) if shared is None else shared
        below = path[len(place) :] if depth == len(place) else ()
        named = any(key in quoted for key in below) or (bool(below) and any(quote in value for quote in quoted))
        mentioned = min((words.index(key) for key in below if key in words), default=len(words))
        return depth, named, -mentioned, -number

    best = max(_entries(text), key=rank, default=None)
    if best is None or not rank(best)[0]:
        return ""
    return f", line {best[0]}" + (f", in [{'.'.join(best[1])}]" if best[1] else "")


def _entries(text: str) -> Iterator[tuple[int, tuple[str, ...], tuple[str, ...], str]]:
    """Yield each heading and key: its line, its table, its whole path, and the start of its value."""
    table: tuple[str, ...] = ()
    lines = text.split("\n")
    for number in _beginnings(text):
        if found := _LINE.match(lines[number - 1]):
            parts = tuple(part.strip("\"'") for part in re.findall(_PART, found["table"] or found["key"]))
            table = parts if found["table"] else table
            yield number, table, table if found["table"] else (*table, *parts), found["rest"] or ""


def _beginnings(text: str) -> Iterator[int]:
    """Yield the numbers of the lines that are not inside a string or a list."""
    number, depth = 1, 0
    yield number
    for piece in _TOKEN.findall(text):
        number += piece.count("\n")
        depth += (piece in "[{") - (piece in "]}")
        if piece == "\n" and not depth:
            yield number
