"""Checks that each `show_if` and each check can do what it says, at the step where its form is."""

from collections.abc import Callable, Mapping, Sequence

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError, at, unknown, wrong
from oz_jupyter.features.procedure.design.procedure import ProcedureStep, steps_of
from oz_jupyter.features.procedure.design.study import StudyDesign, factors_of

Possible = Callable[[JsonValue], bool]


def check_branches(design: StudyDesign) -> None:
    """Refuse a question that nobody could be asked, and a screener that comes after the study has begun."""
    earlier: dict[str, Possible] = {}
    for step in (step for step in steps_of(design.procedure) if step.form):
        form = design.forms[step.form or ""]
        with at("forms", form.name):
            if form.if_wrong == "screen out" and step.when != "before":
                raise wrong("if_wrong", 'A screener is in the list `before`. For a later check, write "fail".')
            known, own = _assigned(design, step) | earlier, {item.name for item in form.items}
            _check(form.show_if, known)
            known = {key: possible for key, possible in known.items() if key not in own}
            for item in form.items:
                with at("items", item.name):
                    _check(item.show_if, known)
                known[item.name] = item.could_be
        earlier |= {f"{form.name}.{item.name}": item.could_be for item in form.items}


def _assigned(design: StudyDesign, step: ProcedureStep) -> dict[str, Possible]:
    """Return what the plan has settled by a step. Before the blocks that is nothing, and after them only the group."""
    if step.when == "before":
        return {}
    procedure = design.procedure
    in_block = step.when == "block" or (step.when == "day" and procedure.one_condition_a_day)
    factors = (factor for factor in factors_of(design) if factor.varied == "between" or in_block)
    levels = {factor.name: factor.levels for factor in factors if factor.name in dict(design.factors)}
    levels["condition"] = (*procedure.between, *(procedure.within if in_block else ()))
    days: dict[str, Possible] = {} if step.when == "after" else {"day": range(1, procedure.days.count + 1).__contains__}
    return days | {name: own.__contains__ for name, own in levels.items() if own}


def _check(show_if: Mapping[str, Sequence[str | float]], known: Mapping[str, Possible]) -> None:
    with at("show_if"):
        for key, wanted in show_if.items():
            if key not in known:
                raise OzError(f"{unknown('key', key, known)} show_if can use only what is settled by then.")
            if not wanted or not all(map(known[key], wanted)):
                listed = " or ".join(repr(value) for value in wanted if not known[key](value)) or "nothing"
                raise OzError(f"{key} is never {listed} here, so nobody would be asked. Copy its spelling.")
