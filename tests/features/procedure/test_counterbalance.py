from collections import Counter

import pytest

from oz_jupyter.features.procedure.design.counterbalance import cycle, plan_row
from tests.designs import imbalance, parse_design


def plan(conditions, tasks, n=None, groups=0, seed=None, **design):
    within, between = [f"c{each:02}" for each in range(conditions)], [f"g{each}" for each in range(groups)]
    parsed = parse_design(
        {
            "conditions": {name: {} for name in within + between},
            "tasks": {f"t{each:02}": {"prompt": "?"} for each in range(tasks)},
            "design": {"within": within, "between": between, **design},
            **({"seed": seed} if seed else {}),
        }
    )
    return [plan_row(parsed, number) for number in range(1, (n or cycle(parsed.procedure)) + 1)]


def pairs(rows):
    return [[(block.condition, block.task) for block in row.blocks] for row in rows]


@pytest.mark.parametrize("size", range(2, 11))
def test_as_many_tasks_as_conditions_balance_in_every_round_of_twice_that_many_rows(size):
    rows = pairs(plan(size, size, 6 * size))
    for start in range(0, len(rows), 2 * size):
        assert imbalance(rows[start : start + 2 * size]) == []
    assert all(len({c for c, _ in row}) == len({t for _, t in row}) == size for row in rows)


@pytest.mark.parametrize(("conditions", "tasks", "each"), [(2, 3, 1), (3, 4, 1), (2, 4, 2), (3, 6, 2), (4, 0, 1)])
def test_other_numbers_of_tasks_balance_over_the_cycle(conditions, tasks, each):
    rows = pairs(plan(conditions, tasks, tasks_each=each))
    assert set(imbalance(rows)) <= {"task carry-over"}
    assert all(len(row) == conditions * each for row in rows)
    assert not tasks or all(len({task for _, task in row}) == len(row) for row in rows)


def test_groups_take_turns_and_each_is_balanced_by_itself():
    rows = plan(3, 3, groups=2)
    assert [row.group for row in rows] == ["g0", "g1"] * 6
    assert imbalance(pairs(rows[::2])) == imbalance(pairs(rows[1::2])) == []


def test_between_participants_everybody_does_every_task_in_their_one_condition():
    rows = plan(0, 4, groups=3)
    assert all({block.condition for block in row.blocks} == {row.group} for row in rows)
    assert set(imbalance(pairs(rows))) == set()


def test_random_orders_follow_the_seed_and_keep_the_groups_even():
    first, again, other = (plan(4, 4, 30, groups=3, seed=seed, order="random") for seed in (1, 1, 2))
    assert first == again != other
    assert set(Counter(row.group for row in first).values()) == {10}
    assert len({row.blocks for row in first}) > 20
    assert len({row.blocks for row in plan(3, 3, 6, order="fixed")}) == 1
