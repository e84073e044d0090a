"""The plan: which conditions and tasks each row gets, in which order. Rows count from 1, and go on for ever."""

import math
from random import Random

from oz_jupyter.core.record import Record
from oz_jupyter.features.procedure.design.procedure import Procedure
from oz_jupyter.features.procedure.design.study import StudyDesign


class Assignment(Record):
    """One block's condition and task."""

    condition: str | None
    task: str | None


class Allocation(Record):
    """One row of the plan: a participant's group and blocks."""

    number: int
    group: str | None
    blocks: tuple[Assignment, ...]


def williams(size: int, row: int) -> list[int]:
    """Return one row of a Williams (1949) square: each item is equally often at each place, and after each other."""
    first = [(at + 1) // 2 if at % 2 else -(at // 2) for at in range(size)]
    order = [(item + row) % size for item in first]
    return order[::-1] if size % 2 and row // size % 2 else order


def plan_row(design: StudyDesign, number: int) -> Allocation:
    """Return the row of the plan with that number."""
    procedure = design.procedure
    groups: list[str | None] = [*procedure.between] or [None]
    # Groups take turns, and each goes through the same orders.
    order, turn = divmod(number - 1, len(groups))
    if procedure.order == "random":
        Random(f"{design.seed} groups {order}").shuffle(groups)
    conditions, tasks = _orders(design, number, order)
    return Allocation(
        number=number,
        group=groups[turn],
        blocks=tuple(
            Assignment(
                condition=procedure.within[conditions[at // procedure.per_condition]] if conditions else groups[turn],
                task=procedure.tasks[tasks[at % len(tasks)]] if tasks else None,
            )
            for at in range(procedure.blocks)
        ),
    )


def cycle(procedure: Procedure) -> int:
    """Return after how many rows a balanced plan is balanced."""
    conditions, tasks = len(procedure.within), len(procedure.tasks)
    orders = 2 * conditions if _paired(procedure) else _rows(conditions) * _rows(tasks)
    return (orders if procedure.order == "balanced" else 1) * max(len(procedure.between), 1)


def _orders(design: StudyDesign, number: int, order: int) -> tuple[list[int], list[int]]:
    procedure = design.procedure
    conditions, tasks = len(procedure.within), len(procedure.tasks)
    if procedure.order == "fixed":
        return list(range(conditions)), list(range(tasks))
    if procedure.order == "random":
        dice = Random(f"{design.seed} row {number}")
        return dice.sample(range(conditions), conditions), dice.sample(range(tasks), tasks)
    first = williams(conditions, order) if conditions else []
    if _paired(procedure):
        # The mirrored square, shifted at each round. The same square would tie each condition to one task.
        return first, [(2 * order + order // tasks - item) % tasks for item in first]
    # Every order of conditions meets every order of tasks, and both go round meanwhile.
    shift = order // math.lcm(_rows(conditions), _rows(tasks))
    return first, williams(tasks, order + shift) if tasks else []


def _paired(procedure: Procedure) -> bool:
    return len(procedure.within) == len(procedure.tasks) > 1 and procedure.per_condition == 1


def _rows(size: int) -> int:
    return 1 if size < 2 else size * (2 if size % 2 else 1)
