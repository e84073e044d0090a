"""The procedure's sentences for the method section and the ethics statement."""

from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

from oz_jupyter.core.report import (
    Results,
    ResultTopic,
    SetupTopic,
    counted,
    distinct,
    escaped,
    gap,
    name_list,
    quartiles,
    span,
    tally,
    were,
    with_counts,
)
from oz_jupyter.features.procedure.design.days import Days
from oz_jupyter.features.procedure.design.procedure import steps_of
from oz_jupyter.features.procedure.design.study import StudyDesign, factors_of
from oz_jupyter.features.procedure.events import FINISHED
from oz_jupyter.features.procedure.forms.standard import PROBE

_ORDERS = {
    "balanced": "counterbalanced with Williams squares",
    "random": "drawn at random from a seed",
    "fixed": "fixed",
}


def _participants(of: Results, design: StudyDesign) -> Iterator[str]:
    everybody = of.everybody
    statuses = {"open": "still open", "completed": "completed", "abandoned": "abandoned", "withdrawn": "withdrawn"}
    invited = design.procedure.participants
    text = f"{counted(len(invited), 'person was', 'people were')} on the list of participants. " if invited else ""
    text += (
        f"{were(len(everybody), 'session')} opened for {counted(everybody.participant.nunique(), 'person', 'people')}"
    )
    fates = everybody.status.map(statuses).mask(
        everybody.ending.isin(["screened out", "failed a check"]), everybody.ending
    )
    text += f": {tally(fates)}." if len(everybody) else "."
    if of.enrolled:
        text += f" Of these sessions, {of.enrolled:,} came through an open link"
        text += f", which had {counted(of.visits, 'visit')} and {counted(of.declines, 'decline')}" * bool(of.visits)
        text += f". {gap('how many were invited')}"
    if everybody.consent.notna().sum() > of.enrolled:
        text += f" {everybody.consent.sum()} consented"
        text += f" and {(~everybody.consent).sum()} declined{' a personal link' if of.enrolled else ''}."
    elif everybody.consent.notna().any():
        text += f" {everybody.consent.sum()} consented."
    if everybody.excluded.any():
        reasons = tally(everybody.exclusion[everybody.excluded].fillna("reason erased"), "{1}: {0}")
        text += f" {were(everybody.excluded.sum(), 'session')} excluded ({reasons})."
    active = {*of.turns.participant, *of.answers.participant, *of.blocks.dropna(subset="started_at").participant}
    text += f" The analysis has data from {counted(len(active), 'participant')}"
    text += f"; {counted(of.pilots, 'pilot session is', 'pilot sessions are')} left out." if of.pilots else "."
    yield text
    asked = of.turns.asked_at[of.turns.asked_at.dt.year > 1971]
    when = (
        f"Messages were sent between {asked.min():%Y-%m-%d} and {asked.max():%Y-%m-%d}."
        if len(asked)
        else gap("the dates")
    )
    if of.minutes:
        breaks = ", less the breaks" if design.procedure.days.count > 1 else ""
        when += f" A completed session took {quartiles(of.minutes)} minutes{breaks}."
    yield when
    yield gap("recruitment, demographics, payment, ethics approval, and what participants expected beforehand")


def _design(of: Results, design: StudyDesign) -> Iterator[str]:
    procedure, blocks = design.procedure, of.blocks
    factors = [
        f"{how} participants ({name_list(names)})"
        for how, names in (("within", procedure.within), ("between", procedure.between))
        if names
    ]
    if factors:
        text = _factorial(design) if design.factors else f"Conditions varied {' and '.join(factors)}."
        if procedure.between:
            drawn = procedure.order == "random"
            text += f" Participants were assigned to groups {'by seeded block randomisation' if drawn else 'in turn'}."
        ordered = procedure.blocks > 1 and (len(procedure.within) > 1 or len(procedure.tasks) > 1)
        yield text + (f" The order of blocks was {_ORDERS[procedure.order]}." if ordered else "")
    elif blocks.condition.notna().any():
        yield f"The conditions were {name_list(blocks.condition.dropna())}. {gap('how they were assigned')}"
    else:
        yield f"The log has no conditions. {gap('the design')}"


def _factorial(design: StudyDesign) -> str:
    factors = factors_of(design)
    described = (f"{escaped(f.name)} ({name_list(f.levels)}; {f.varied} participants)" for f in factors)
    return f"The design was {' × '.join(str(len(f.levels)) for f in factors)}: {' and '.join(described)}."


def _as_run(of: Results, design: StudyDesign) -> Iterator[str]:
    procedure, blocks = design.procedure, of.blocks
    if procedure.between and len(groups := of.sessions.drop_duplicates("participant").group.dropna()):
        yield f"Participants by group: {with_counts(groups)}."
    if procedure.within and len(placed := blocks[blocks.outcome.isin(FINISHED)]):
        from pandas import crosstab

        counts = {name: crosstab(placed.condition, placed[name]).to_numpy() for name in ("position", "task")}
        spans = [
            f"{span(table.min(), table.max())} times {'at each position' if name == 'position' else 'with each task'}"
            for name, table in counts.items()
            if table.size
        ]
        yield f"As run, each condition was finished {' and '.join(spans)}."
    if blocks.task.notna().any():
        limits = [task.minutes or procedure.minutes for name, task in design.tasks.items() if name in procedure.tasks]
        timed = [limit for limit in limits if limit]
        limit = f", with a limit of {span(min(timed), max(timed))} minutes" if timed else ""
        yield f"The tasks were named {name_list(blocks.task.dropna())}{limit}."
    if procedure.days.count > 1:
        begun = blocks.dropna(subset="started_at").groupby("day").participant.nunique()
        came = ", ".join(f"{people} on day {day}" for day, people in begun.items())
        yield _days(procedure.days, "took", "could", "was") + f" Participants who began each day: {came}." * bool(came)
    if steps := steps_of(procedure):
        yield f"The steps were: {', '.join(escaped(step.label) for step in steps[:-1])}."
    if len(versions := of.sessions.design.dropna()):
        changed = f" {gap('what changed between them, and why')}" if versions.nunique() > 1 else ""
        yield f"Sessions by version of the design: {with_counts(versions)}.{changed}"


def _days(days: Days, takes: str, can: str, be: str) -> str:
    return (
        f"The study {takes} {days.count} days, and a day {can} begin {days.hours_apart:g} hours after the end of the "
        f"one before. The assistant {be} {'' if days.remember else 'not '}told the conversations of earlier days."
    )


def _performance(of: Results, design: StudyDesign) -> Iterator[str]:
    if len(done := of.blocks[of.blocks.outcome.isin(FINISHED)]):
        text = f"Of {counted(len(done), 'finished block')}, {done.timed_out.sum()} timed out. "
        text += "Time on task leaves out pauses, and is censored at the limit."
        if len(tested := done.success.dropna()):
            text += f" {tested.sum()} of the {len(tested)} that were tested passed every hidden test."
        yield text


def _forms(of: Results, design: StudyDesign) -> Iterator[str]:
    for name, answers in of.answers.groupby("form", sort=False):
        items = answers.drop_duplicates(["session", "when", "day", "block", "item"])
        form, skipped = design.forms.get(str(name)), (items.value.isna() & items.text.isna()).sum()
        text = f"The form {escaped(name)} has {counted(items['item'].nunique(), 'item')}, and {skipped} of its "
        yield f"{text}{len(items)} answers were skipped. {escaped(form.credit) if form else ''}".strip()


def _deception(of: Results, design: StudyDesign) -> Iterator[str]:
    if len(who := of.answers[(of.answers.form == PROBE[1]) & (of.answers["item"] == "who")]):
        when = gap("when they began to suspect, from their open answers")
        yield f"Asked who wrote the replies, participants answered: {with_counts(who.text.fillna('no answer'))}. {when}"
    else:
        yield gap("whether participants believed that the assistant was automatic")
    if len(again := of.everybody.reconsent.dropna()):
        yield f"After the debrief, {again.sum()} of {len(again)} agreed again to the use of their data."
    elif not design.procedure.debrief:
        yield gap("how participants were debriefed")
    if of.sessions.step.notna().any() or of.deviations:
        yield f"Deviations from the design: {tally(of.deviations) or 'none was logged'}."


PARAGRAPHS: dict[ResultTopic, Callable[[Results, StudyDesign], Iterator[str]]] = {
    "participants": _participants,
    "design": _design,
    "design as run": _as_run,
    "performance": _performance,
    "self-report": _forms,
    "deception": _deception,
}


def described(topic: SetupTopic, design: StudyDesign) -> Iterator[str]:
    """Yield what the design does, for the ethics statement."""
    procedure = design.procedure
    if topic == "steps":
        yield f"The steps are: {distinct(step.label for step in steps_of(procedure)[:-1]) or 'one chat'}."
        if procedure.days.count > 1:
            late = " Somebody who stops coming sees the debrief only if they leave by their link, so write to them."
            yield _days(procedure.days, "takes", "can", "is") + late * bool(procedure.debrief)
        if procedure.consent:
            yield (
                "Before consent, only the time of arrival is logged. Through the open link, Oz logs only that somebody "
                "came or declined, and when."
            )
        else:
            yield "**The software asks for no consent.** Recording begins at once, so consent must be taken beforehand."
        if not procedure.debrief:
            yield "**The software shows no debrief.** If participants are misled, they must be told in another way."
    elif topic == "answers":
        if any(task.notebook or task.tests for task in design.tasks.values()):
            yield "The code that is handed in for each task, and the result of any tests on it."
        if any(task.files and task.tests for task in design.tasks.values()):
            yield "Each saved version of the files that come with a task that has tests."
        if forms := distinct(form.name for form in design.forms.values() if form.items):
            yield f"Answers to these forms: {forms}."
        if key := procedure.recruiter_id:
            yield f"The id that the recruiter gives them ({key}), once they have agreed."
    elif topic == "sites visited":
        redirects = (farewell.redirect for farewell in procedure.farewells.values())
        for address in filter(None, [*(form.url for form in design.forms.values()), *redirects]):
            with_id = ", with their id in the address" if "{" in address.replace("{code}", "") else ""
            yield f"The participant is sent to {urlsplit(address).hostname}{with_id}."
    elif topic == "leaving":
        if steps_of(procedure):
            then = ", and are then shown the debrief" if procedure.debrief else ""
            yield f"Participants can leave at any step{then}. Their link lets them erase their data, also afterwards."
        if any(form.if_wrong != "continue" for form in design.forms.values()):
            yield (
                "Certain answers end the study early. Those answers are kept, and left out of the analysis. Somebody "
                "who has not met the assistant by then is shown no debrief."
            )
        if procedure.reconsent:
            yield "After the debrief they are asked again. If they say no, their data is erased."
