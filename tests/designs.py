"""Designs for tests, and what a balanced one is."""

from itertools import pairwise, permutations, product
from pathlib import Path

import pytest

from oz_jupyter.core.written import parse
from oz_jupyter.features.procedure.design import parsing
from oz_jupyter.features.procedure.forms.definition import FormTable
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.files.materials import Materials
from oz_jupyter.files.task_loader import TaskLoader


def parse_design(written, folder=Path("/nowhere")):
    return parsing.parse_design(FEATURES.design_type, written, TaskLoader(folder, Materials(None)))


def form_of(name, written):
    return parse(FormTable, written).form(name)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


SHARED = Path(__file__).resolve().parents[2] / "shared"
with_corpora = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared, which holds the corpora, is absent")


def imbalance(rows):
    """Which counts differ, of rows that are each a list of (condition, task)."""
    conditions, tasks = (sorted({block[at] for row in rows for block in row}) for at in (0, 1))
    places, steps = range(len(rows[0])), [pair for row in rows for pair in pairwise(row)]
    tables = {
        "condition by position": (product(conditions, places), [(c, p) for r in rows for p, (c, _) in enumerate(r)]),
        "task by position": (product(tasks, places), [(t, p) for r in rows for p, (_, t) in enumerate(r)]),
        "condition by task": (product(conditions, tasks), [tuple(block) for row in rows for block in row]),
        "condition carry-over": (permutations(conditions, 2), [(a[0], b[0]) for a, b in steps]),
        "task carry-over": (permutations(tasks, 2), [(a[1], b[1]) for a, b in steps]),
    }
    return [name for name, (cells, seen) in tables.items() if len({seen.count(cell) for cell in cells}) > 1]


def rows_of(frame, by):
    return [list(zip(each.condition, each.task, strict=True)) for _, each in frame.groupby(by)]
