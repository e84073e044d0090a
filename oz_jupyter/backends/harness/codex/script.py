"""Runs beside Codex in its place: Oz's file tools.

It is copied there, so it imports only the standard library and keeps to Python 3.8.
"""

from __future__ import annotations

import json
import os
import re
import signal
import sys
from itertools import islice
from pathlib import Path

_LONGEST = 50_000
_SECONDS = 20


def tool(name: str, arguments_file: str) -> int:
    signal.alarm(_SECONDS)  # A named pipe, or a pattern that backtracks, would never finish.
    arguments = json.loads(Path(arguments_file).read_bytes())
    Path(arguments_file).unlink()
    try:
        said, code = _use(name, **arguments), 0
    except (OSError, ValueError) as error:
        said, code = str(error), 1
    output = said.encode("utf-8", "replace")
    sys.stdout.buffer.write(output if len(output) <= _LONGEST else output[:_LONGEST] + b"\n[cut short here]")
    return code


def _use(
    name: str, path: str, line: int = 1, content: str = "", pattern: str = "", old: str = "", new: str = ""
) -> str:
    # As the gate understood it.
    target = Path(path).expanduser() if re.match(r"~(/|$)", path) else Path(path)
    if name == "edit":
        before = target.read_bytes().decode()
        if before.count(old) != 1:
            raise ValueError(f"{path} holds that passage {before.count(old)} times. Quote one that it holds once.")
        content = before.replace(old, new)
    if name in ("write", "edit"):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode())
        return f"Wrote {path}."
    if name == "ls":
        return "\n".join(sorted(entry.name + "/" * entry.is_dir() for entry in target.iterdir())) or "It is empty."
    if name == "read":
        if not 1 <= line <= sys.maxsize:
            raise ValueError("There is no such line. Lines are counted from 1.")
        # Line ends are left as they are, or `edit` would not find a passage that is quoted from here.
        with target.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            for _ in islice(file, line - 1):
                pass
            return file.read(_LONGEST + 1)
    # Links are passed over, since only `path` was judged and they may lead anywhere.
    below = (Path(folder, file_name) for folder, _, names in os.walk(target) for file_name in sorted(names))
    files = (file for file in below if file.is_file() and not file.is_symlink()) if target.is_dir() else [target]
    try:
        wanted = re.compile(pattern)
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise ValueError(f"The pattern is not a regular expression that can be used: {error}.") from None
    found: list[str] = []
    for searched in files:
        with searched.open(encoding="utf-8-sig", errors="replace") as file:
            hits = (f"{searched}:{at}:{text.rstrip()[:500]}" for at, text in enumerate(file, 1) if wanted.search(text))
            found += islice(hits, 200)
    return "\n".join(found) or "Nothing matches."


if __name__ == "__main__":
    sys.exit(tool(*sys.argv[1:]))
