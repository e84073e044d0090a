"""Compares and merges notebooks by their cells, so that outputs and execution counts are never an edit."""

import json
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from oz_jupyter.core.parts import EditPart
from oz_jupyter.features.project.merging import Merged, Side, merge

Json = dict[str, Any]


class WrittenCell(NamedTuple):
    """What a person writes of a cell."""

    id: str | None
    kind: str
    source: str


def as_edit(saved: bytes, base: bytes | None) -> bytes:
    """Return `base` with the cells of a saved notebook. All else, down to the layout of the JSON, stays as it was."""
    if (notebook := _parsed(saved)) is None:
        return saved
    old = _parsed(base) or {**notebook, "cells": []}
    before, after = _cells(old), _cells(notebook)
    if base and before and [cell[1:] for cell in before] == [cell[1:] for cell in after]:
        return base
    origins, cells = _origins(before, after), []
    for at, (cell, written) in enumerate(zip(after, notebook["cells"], strict=True)):
        if at in origins and before[origins[at]].kind == cell.kind:
            made = dict(old["cells"][origins[at]])
            if before[origins[at]].source != cell.source:
                made["source"] = written["source"]
        else:
            made = written | ({"outputs": [], "execution_count": None} if cell.kind == "code" else {})
            if old.get("nbformat_minor") in range(5):
                made.pop("id", None)
        cells.append(made)
    return _written(old | {"cells": cells}, base)


def with_local_parts(content: bytes, base: bytes | None, saved: bytes) -> bytes:
    """Return a notebook with what only a saved one has: outputs, and the attachments and metadata since `base`."""
    notebook, local = _parsed(content), _parsed(saved)
    if notebook is None or local is None:
        return content
    old = _parsed(base) or {"cells": []}
    in_old = _origins(_cells(old), _cells(notebook))
    _keep_local(notebook, old, local)
    for at, origin in _origins(_cells(local), _cells(notebook)).items():
        cell, was = notebook["cells"][at], local["cells"][origin]
        if cell["cell_type"] == was["cell_type"]:
            _keep_local(cell, old["cells"][in_old[at]] if at in in_old else {}, was)
            if cell["cell_type"] == "code" and was.get("execution_count"):
                cell |= {"outputs": was.get("outputs", []), "execution_count": was["execution_count"]}
    return content if notebook == _parsed(content) else _written(notebook, content)


def _keep_local(new: Json, old: Json, local: Json) -> None:
    for table in ("metadata", "attachments"):
        now, before, own = (part.get(table) or {} for part in (new, old, local))
        if own and all(isinstance(part, dict) for part in (now, before, own)):
            new[table] = own | {key: value for key, value in now.items() if value != before.get(key)}


def merge_file(
    path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None, prefer: Side | None = None
) -> Merged:
    """Like `merge`, but a notebook whose lines conflict is merged by its cells, so that it still opens."""
    by_lines = merge(base, ours, theirs, prefer)
    if not path.endswith(".ipynb") or (by_lines.clean and _parsed(by_lines.content)):
        return by_lines
    old, mine, other = _parsed(base) or {"cells": []}, _parsed(ours), _parsed(theirs)
    if mine is None or other is None:
        return by_lines
    sides, cells = (_cells(old), _cells(mine), _cells(other)), []
    for place, cell in merge_cells(*sides, prefer):
        written = other["cells"][sides[2].index(cell)] if place is None else mine["cells"][place]
        if written["cell_type"] != cell.kind:
            bare = {key: value for key, value in written.items() if key in ("id", "metadata")}
            written = bare | ({"outputs": [], "execution_count": None} if cell.kind == "code" else {})
        cells.append(written | {"cell_type": cell.kind, "source": cell.source.splitlines(keepends=True)})
    clean = merge_cells(*sides, "ours") == merge_cells(*sides, "theirs")
    return Merged(_written(mine | {"cells": cells}, ours), clean)


def bare_line(line: str) -> str:
    """Return a line of a notebook's JSON without its escapes and ending, which change as others are added after it."""
    bare = line.strip().removesuffix(",")
    try:
        return str(json.loads(bare)).rstrip("\n")
    except (ValueError, RecursionError):
        return bare


def with_cell_edit(before: bytes | None, saved: bytes | None, edit: EditPart) -> bytes | None:
    """Return a notebook with one edit of a cell, or None unless a later save shows that it went into this notebook."""
    if (old := _parsed(before)) is None or (new := _parsed(saved)) is None:
        return None
    were, now, cells = _cells(old), _cells(new), list(old["cells"])
    origins, start = _origins(were, now), edit.old or ""
    # A notebook from before cells had ids knows a cell only by its text.
    for at, cell in enumerate(now):
        was = were[origins[at]].source if at in origins else None
        if cell.source != was and (cell.id == edit.cell if cell.id else cell.source == edit.new or was == start):
            break
    else:
        return None
    if was is None or edit.old is None:
        place = max((origins[above] + 1 for above in range(at) if above in origins), default=0)
        cells.insert(place, new["cells"][at] | {"source": edit.new.splitlines(keepends=True)})
    else:
        source = merge(start.encode(), was.encode(), edit.new.encode(), "theirs").content or b""
        cells[origins[at]] = cells[origins[at]] | {"source": source.decode().splitlines(keepends=True)}
    return _written(old | {"cells": cells}, before)


def merge_cells(
    base: Sequence[WrittenCell], mine: Sequence[WrittenCell], theirs: Sequence[WrittenCell], prefer: Side | None = None
) -> list[tuple[int | None, WrittenCell]]:
    """Return the cells with both sides' changes, each with its place in `mine` if it has one."""
    mine_keys, their_keys = _keys(base, mine, "mine"), _keys(base, theirs, "theirs")
    kept = [at for side, at in mine_keys if side == "base"]
    order, other = (list(their_keys), mine_keys) if kept == sorted(kept) else (list(mine_keys), their_keys)
    for at, key in enumerate(other):
        if key not in order:
            order.insert(order.index(other[at - 1]) + 1 if at else 0, key)
    merged: list[tuple[int | None, WrittenCell]] = []
    for key in order:
        was = base[key[1]] if key[0] == "base" else None
        place = mine_keys.index(key) if key in mine_keys else None
        here = None if place is None else mine[place]
        there = theirs[their_keys.index(key)] if key in their_keys else None
        if was and here and there:
            source = merge(was.source.encode(), here.source.encode(), there.source.encode(), prefer).content or b""
            merged.append(
                (place, WrittenCell(here.id, there.kind if here.kind == was.kind else here.kind, source.decode()))
            )
        elif (cell := here or there) and (was is None or cell[1:] != was[1:]):
            merged.append((place, cell))
    return merged


def _keys(base: Sequence[WrittenCell], cells: Sequence[WrittenCell], side: str) -> list[tuple[str, int]]:
    origins = _origins(base, cells)
    return [("base", origins[at]) if at in origins else (side, at) for at in range(len(cells))]


def _origins(old: Sequence[WrittenCell], new: Sequence[WrittenCell]) -> dict[int, int]:
    """Return where each of the new cells was among the old: by its id, its text, or else the cell above it."""
    found, free = dict[int, int](), dict(enumerate(old))
    for key in (attrgetter("id"), attrgetter("kind", "source")):
        for at, cell in enumerate(new):
            same = (origin for origin, was in free.items() if key(cell) and key(was) == key(cell))
            if at not in found and (origin := next(same, None)) is not None:
                found[at] = origin
                del free[origin]
    for at in range(len(new)):
        if at not in found and (below := found.get(at - 1, -1) + 1) in free:
            found[at] = below
            del free[below]
    return found


def _cells(notebook: Json) -> list[WrittenCell]:
    return [WrittenCell(cell.get("id"), cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]


def _parsed(content: bytes | None) -> Json | None:
    try:
        notebook: Json = json.loads(content or b"")
        _cells(notebook)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    return notebook


def _written(notebook: Json, like: bytes | None) -> bytes:
    second_line = (like or b"").partition(b"\n")[2]
    indent = len(second_line) - len(second_line.lstrip(b" ")) or 1
    ending = "" if like and not like.endswith(b"\n") else "\n"
    return (json.dumps(notebook, indent=indent, ensure_ascii=False) + ending).encode(errors="replace")
