"""Which questions one participant gets at one step, in which order, and which answers they take."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from random import Random

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.record import build
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.views.page import Item
from oz_jupyter.features.language.words import phrase
from oz_jupyter.features.procedure.design.factors import levels_in
from oz_jupyter.features.procedure.design.procedure import ProcedureStep
from oz_jupyter.features.procedure.forms.definition import Form
from oz_jupyter.features.procedure.forms.questions import Question
from oz_jupyter.features.procedure.state import SessionProgress, progress_of

Answers = Mapping[str, JsonValue]


def is_shown(progress: SessionProgress, index: int) -> bool:
    """Return whether a participant gets a step. They miss a form that `show_if` leaves no question of."""
    if (name := progress.steps[index].form) is None:
        return True
    form, known = progress.design.forms[name], _known(progress, index)
    return _holds(form.show_if, known) and bool(form.url or asked(_offered(form, known), {}))


def questions(session: SessionState, index: int) -> list[Question]:
    """Return a step's questions in this participant's order. Each `show_if` keeps only the keys of its own form."""
    progress = progress_of(session)
    form = progress.design.forms[progress.steps[index].form or ""]
    dice, offered = Random(f"{progress.design.seed} {session.id} {index}"), _offered(form, _known(progress, index))
    units: list[list[Question]] = []
    for _, same in groupby(offered, lambda question: question.matrix or question):
        rows = [_with_own_options(question, dice) for question in same]
        rows = dice.sample(rows, len(rows)) if rows[0].shuffle else rows
        # A question that follows from others stays behind them, in their unit.
        earlier = [unit for unit in units if any(question.name in rows[0].show_if for question in unit)]
        if earlier and form.shuffle:
            units = [unit for unit in units if unit not in earlier]
            rows = [*(question for unit in earlier for question in unit), *rows]
        units.append(rows)
    if form.shuffle:
        dice.shuffle(units)
    return [question for unit in units for question in unit]


def asked(offered: Sequence[Question], answers: Answers) -> list[Question]:
    """Return those of a step's questions that these answers lead to."""
    found, known = [], dict[str, list[JsonValue]]()
    for question in offered:
        if _holds(question.show_if, known):
            found.append(question)
            known[question.name] = question.chosen(answers.get(question.name))
    return found


def as_item(question: Question) -> Item:
    """Return what a participant may see of a question."""
    return build(Item, {name: getattr(question, name) for name in Item.model_fields})


def checked_answers(offered: Sequence[Question], given: Answers) -> dict[str, JsonValue]:
    """Return the answers without those that were skipped, or raise an error that a participant may be shown."""
    names = [question.name for question in offered]
    for name in given.keys() - names:
        raise unknown("question", name, names)
    answers, kept = {name: answer for name, answer in given.items() if not _skipped(answer)}, {}
    for question in asked(offered, answers):
        if question.name not in answers and question.required:
            raise OzError(phrase("answer_needed", question=question.text))
        if question.name in answers:
            if not question.takes(answers[question.name]):
                raise OzError(phrase("answer_impossible", question=question.text, wanted=question.wanted))
            kept[question.name] = answers[question.name]
    for question in (question for question in offered if question.name in answers.keys() - kept.keys()):
        raise OzError(f"After the other answers, this question is not asked: {question.text}")
    return kept


def mistakes(offered: Sequence[Question], answers: Answers) -> list[str]:
    """Return the names of the checks whose answer is wrong."""
    return [check.name for check in asked(offered, answers) if check.is_right(answers.get(check.name)) is False]


def _offered(form: Form, known: Mapping[str, list[JsonValue]]) -> list[Question]:
    own, found = {question.name for question in form.items}, []
    for question in form.items:
        inside = {key: wanted for key, wanted in question.show_if.items() if key in own}
        if _holds({key: wanted for key, wanted in question.show_if.items() if key not in own}, known):
            found.append(question.model_copy(update={"show_if": inside}))
    return found


def _known(progress: SessionProgress, index: int) -> dict[str, list[JsonValue]]:
    """Return what `show_if` can ask about before a step: the condition, its levels, the day and earlier answers."""
    step = progress.steps[index]
    condition = progress.condition_at(step)
    known: dict[str, list[JsonValue]] = {"condition": [condition, progress.group], "day": [step.day]}
    known |= {factor: [level] for factor, level in (levels_in(progress.group) | levels_in(condition)).items()}
    for at, answered in sorted(progress.answers.items()):
        if at < index and _bears_on(answered.step, step):
            form = progress.design.forms[answered.step.form or ""]
            known |= {f"{form.name}.{item.name}": item.chosen(answered.answers.get(item.name)) for item in form.items}
    return known


def _bears_on(earlier: ProcedureStep, step: ProcedureStep) -> bool:
    """A form that comes again and again is about its own block or day, and says nothing of another."""
    if earlier.when == step.when == "block":
        return earlier.block == step.block
    return earlier.day == step.day or earlier.when == "before" or step.when == "after"


def _holds(show_if: Mapping[str, Sequence[str | float]], known: Mapping[str, list[JsonValue]]) -> bool:
    return all(any(value in wanted for value in known.get(key, ())) for key, wanted in show_if.items())


def _with_own_options(question: Question, dice: Random) -> Question:
    if not question.shuffle or question.matrix:
        return question
    return question.model_copy(update={"options": tuple(dice.sample(question.options, len(question.options)))})


def _skipped(answer: JsonValue) -> bool:
    return answer is None or answer == [] or (isinstance(answer, str) and not answer.strip())
