"""A draft of a paper's method section, under the headings of Riek 2012. What the log cannot know is left as a gap."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import pandas as pd

from oz_jupyter.analysis.frames.waits import interrupted, uninterrupted
from oz_jupyter.analysis.report.differences import differences
from oz_jupyter.analysis.report.report_data import ReportData
from oz_jupyter.analysis.stats.measures import JUDGED, edit_distances, finished, sent_back
from oz_jupyter.features.canned.settings import CannedSettings
from oz_jupyter.features.pacing.settings import LogNormal, Pacing, pacing_of
from oz_jupyter.features.procedure.design.procedure import steps_of
from oz_jupyter.features.procedure.forms.standard import PROBE

_SEEN = {"chat": "the chat only", "cell": "the chat and the active cell", "notebook": "the chat and the whole notebook"}
_ORDERS = {
    "balanced": "counterbalanced with Williams squares",
    "random": "drawn at random from a seed",
    "fixed": "fixed",
}
_PARTS = ("queue", "generation", "permission", "review", "added")
_MOST_NAMED = 12


def method(data: ReportData) -> str:
    """Return the draft of the method section, in Markdown."""
    sections = {
        "Participants": _participants,
        "Design and procedure": _procedure,
        "The system": _system,
        "The wizards": _wizards,
        "Measures": _measures,
        "Validity": _validity,
    }
    lines = [
        "# Method",
        "",
        "*A draft from the study's log, after the reporting guidelines of Riek (2012, doi 10.5898/JHRI.1.1.Riek). "
        "Each gap in square brackets is for you to fill or remove.*",
    ]
    lines += ["", f"*{data.caveat}*"] if data.caveat else []
    for title, section in sections.items():
        lines += ["", f"## {title}", *(line for paragraph in section(data) for line in ("", paragraph))]
    return "\n".join(lines) + "\n"


def _participants(of: ReportData) -> Iterator[str]:
    everybody = of.everybody
    statuses = {"open": "still open", "completed": "completed", "abandoned": "abandoned", "withdrawn": "withdrawn"}
    invited = of.design.procedure.participants
    text = f"{_n(len(invited), 'person was', 'people were')} on the list of participants. " if invited else ""
    text += f"{_were(len(everybody), 'session')} opened for {_n(everybody.participant.nunique(), 'person', 'people')}"
    text += f": {_tally(everybody.status.map(statuses))}." if len(everybody) else "."
    if of.enrolled:
        text += f" Of these sessions, {of.enrolled:,} came through an open link, which keeps no record of those who"
        text += f" only look or decline. {_gap('how many were invited')}"
    if everybody.consent.notna().sum() > of.enrolled:
        text += f" {everybody.consent.sum()} consented"
        text += f"{', and on links of their own' if of.enrolled else ' and'} {(~everybody.consent).sum()} declined."
    elif everybody.consent.notna().any():
        text += f" {everybody.consent.sum()} consented."
    if everybody.excluded.any():
        reasons = _tally(everybody.exclusion[everybody.excluded].fillna("reason erased"), "{1}: {0}")
        text += f" {_were(everybody.excluded.sum(), 'session')} excluded ({reasons})."
    active = {*of.turns.participant, *of.answers.participant, *of.blocks.dropna(subset="started_at").participant}
    text += f" The analysis has data from {_n(len(active), 'participant')}"
    text += f"; {_n(of.pilots, 'pilot session is', 'pilot sessions are')} left out." if of.pilots else "."
    yield text
    asked = of.turns.asked_at[of.turns.asked_at.dt.year > 1971]
    when = (
        f"Messages were sent between {asked.min():%Y-%m-%d} and {asked.max():%Y-%m-%d}."
        if len(asked)
        else _gap("the dates")
    )
    if of.minutes:
        when += f" A completed session took {_spread(pd.Series(of.minutes))} minutes."
    yield when
    yield _gap("recruitment, demographics, payment, ethics approval, and what participants expected beforehand")


def _procedure(of: ReportData) -> Iterator[str]:
    procedure, blocks = of.design.procedure, of.blocks
    factors = [
        f"{how} participants ({_names(names)})"
        for how, names in (("within", procedure.within), ("between", procedure.between))
        if names
    ]
    if factors:
        text = f"Conditions varied {' and '.join(factors)}."
        yield text + (f" The order of blocks was {_ORDERS[procedure.order]}." if procedure.blocks > 1 else "")
    elif blocks.condition.notna().any():
        yield f"The conditions were {_names(blocks.condition.dropna())}. {_gap('how they were assigned')}"
    else:
        yield f"The log has no conditions. {_gap('the design')}"
    if differing := differences(of.design, of.settings):
        yield f"The conditions differed in {_n(len(differing), 'setting')}."
        for key, values in differing.items():
            listed = (f"in {_escaped(arm)}, {_escaped(value)}" for arm, value in values.items())
            yield f"- {_escaped(key)}: {'; '.join(listed)}."
    if procedure.between and len(groups := of.sessions.drop_duplicates("participant").group.dropna()):
        yield f"Participants by group: {_each(groups)}."
    if procedure.within and len(placed := finished(blocks)):
        counts = {name: pd.crosstab(placed.condition, placed[name]).to_numpy() for name in ("position", "task")}
        spans = [
            f"{_range(table.min(), table.max())} times {'at each position' if name == 'position' else 'with each task'}"
            for name, table in counts.items()
            if table.size
        ]
        yield f"As run, each condition was finished {' and '.join(spans)}."
    if blocks.task.notna().any():
        limits = [
            task.minutes or procedure.minutes for name, task in of.design.tasks.items() if name in procedure.tasks
        ]
        timed = [limit for limit in limits if limit]
        limit = f", with a limit of {_range(min(timed), max(timed))} minutes" if timed else ""
        yield f"The tasks were {_names(blocks.task.dropna())}{limit}."
    if steps := steps_of(procedure):
        yield f"The steps were: {', '.join(_escaped(step.label) for step in steps[:-1])}."
    if len(versions := of.sessions.design.dropna()):
        changed = f" {_gap('what changed between them, and why')}" if versions.nunique() > 1 else ""
        yield f"Sessions by version of the design: {_each(versions)}.{changed}"
    yield _gap("the hypotheses, the place and equipment, the instructions, and whether the design was iterative")


def _system(of: ReportData) -> Iterator[str]:
    if len(formats := of.sessions.imported.dropna()):
        source = _gap("their source, the system that they ran on, and whether people really wrote the replies")
        yield f"{_were(len(formats), 'session')} imported ({_names(formats)}). {source}"
    if len(own := of.sessions[of.sessions.imported.isna()]):
        programs = _names(program for listed in own.harnesses.dropna() for program in listed.split(", "))
        models = _names(of.turns.model.dropna())
        text = f"Sessions ran in oz-jupyter {_names(own.oz_version)}" + (f", with {programs}." if programs else ".")
        text += f" The models were {models}." if models else ""
        yield text + (" The scripted rehearsal model wrote some of the replies." if of.turns.rehearsal.any() else "")
    for condition, opening, turns in _by_condition(of):
        text = f"{opening}, {_were(len(turns), 'turn')} assigned the level {_each(turns.level)}."
        text += f" Replies were really written by {writers}." if (writers := _each(turns.source.dropna())) else ""
        if settings := of.settings.get(condition):
            text += f" The assistant was named {_names(used.name for used in settings)}."
            text += f" Pacing was {' or '.join(dict.fromkeys(_pacing(pacing_of(used)) for used in settings))}."
            personas = list(dict.fromkeys(used.persona for used in settings if used.persona))
            text += "".join(f' A persona was: "{_escaped(persona)}"' for persona in personas[:3])
            text += f" There were {len(personas) - 3} more." if len(personas) > 3 else ""
            options = _names(
                f"{key} = {value}"
                + " (not sent: the model refuses it)" * ((used.backend.name, key) in of.dropped_options)
                for used in settings
                for key, value in used.backend.options.items()
            )
            text += f" Model parameters were {options}." if options else ""
        yield text
    if (tokens := of.turns[["input_tokens", "output_tokens"]].sum()).any():
        text = f"Turns used {tokens.iloc[0]:,} input and {tokens.iloc[1]:,} output tokens"
        text += f", apart from {_n(of.uncounted, 'turn')} with no count. " if of.uncounted else ". "
        costs = of.turns.cost_usd[of.turns.input_tokens.notna()]
        yield text + (f"At list prices that is US${costs.sum():,.4f}." if costs.notna().all() else _gap("the cost"))
    if len(attempts := of.drafts[of.drafts.operator.isna()]):
        text = f"{(attempts.status == 'failed').sum():,} of {len(attempts):,} attempts by backends failed"
        yield f"{text}, and {_n(of.fallbacks, 'turn')} went to a fallback."


def _wizards(of: ReportData) -> Iterator[str]:
    if len(handled := of.turns.operator.dropna()):
        counts, unnamed = handled.value_counts(), handled.isin(["owner", "operator", "wizard"]).sum()
        text = f"{_n(len(handled), 'reply was', 'replies were')} sent by people, under {_n(len(counts), 'name')}"
        text += f" ({_range(counts.min(), counts.max())} each)." if len(counts) > 1 else "."
        yield text + (f" {unnamed:,} carry only a role. {_gap('how many people that was')}" if unnamed else "")
    else:
        yield "No person sent a reply."
    if settings := [used for own in of.settings.values() for used in own]:
        text = f"The backstage could see {' or '.join(dict.fromkeys(_SEEN[used.context] for used in settings))}."
        said = dict.fromkeys(
            "were held to canned replies" if CannedSettings.of(used).canned_only else "wrote freely"
            for used in settings
        )
        text += f" Operators {' or, in some turns, '.join(said)}."
        guidelines = _names((f'"{line}"' for used in settings for line in CannedSettings.of(used).guidelines), most=100)
        yield text + (f" Their guidelines were: {guidelines}." if guidelines else f" {_gap('their instructions')}")
    else:
        yield _gap("what the wizards could see and say")
    if len(planned := of.turns[of.turns.fault.notna()]):
        text = f"{_were(len(planned), 'error')} planned ({_tally(planned.fault)})"
        yield f"{text}, and {planned.fault_delivered.sum()} delivered."
    if of.tags and (turns := len(of.turns)):
        rates = (f"{_escaped(tag)} {count} ({100 * count / turns:.1f} per 100 turns)" for tag, count in of.tags.items())
        yield f"Operators tagged these moments: {', '.join(rates)}."
    else:
        yield _gap("the wizards' accidental errors, of which none was tagged in the log")
    yield from _training(of)


def _training(of: ReportData) -> Iterator[str]:
    wizards = set(of.turns.operator.dropna().str.casefold())
    drills = of.drills[of.drills.trainee.str.casefold().isin(wizards)]
    if required := of.design.procedure.trained:
        yield f"To answer from a panel, an operator had to have passed {_names(required)}."
    if drills.empty:
        yield _gap("who the wizards were, how they were trained, and whether they knew the hypotheses")
        return
    minutes = drills.groupby("trainee").minutes.sum()
    trained = f"{len(minutes)} of {_n(len(wizards), 'operator')}"
    yield f"{trained} trained in drills, for a median of {minutes.median():.1f} minutes."
    for drill, own in drills.groupby("drill", sort=False):
        best, passed = own.groupby("trainee").score.max(), own.trainee[own.passed].nunique()
        text = f"{passed} of {len(best)} passed {_escaped(drill)}, in {_n(len(own), 'attempt')} in all"
        if own.score.isna().any():
            yield f"{text}. " + _gap("the scores, once the instructor has judged the remaining replies")
        else:
            yield f"{text}; the median best score was {best.median():.0%}."
    yield _gap("who the wizards were, any other training, and whether they knew the hypotheses")


def _measures(of: ReportData) -> Iterator[str]:
    for _, opening, turns in _by_condition(of):
        if left_out := (interrupted(turns) & turns.latency_s.notna()).sum():
            yield f"{opening}, {_were(left_out, 'wait')} left out of the times for holding a pause or an outage."
        turns = uninterrupted(turns)
        if len(timed := turns.dropna(subset="latency_s")):
            parts = ", ".join(f"{timed[f'{name}_s'].mean():.1f} s {name}" for name in _PARTS)
            text = (
                f"{opening}, the wait for {_n(len(timed), 'reply', 'replies')} was {_spread(timed.latency_s)} seconds"
            )
            yield text + (f"; on average it was {parts}." if of.settings else ".")
        if merged := (turns.status == "merged").sum():
            waits = _spread(turns.waited_s.dropna()) if turns.waited_s.notna().any() else None
            since = f"; from the first message that a reply covered, the wait was {waits} seconds" if waits else ""
            yield f"{opening}, {_were(merged, 'message')} covered by the reply to a later one{since}."
        if len(lengths := turns.reply[turns.status == "answered"].str.len().dropna().astype(float)):
            yield f"{opening}, replies had {_spread(lengths, 0)} characters."
    if len(judged := of.turns.decision[of.turns.decision.isin(JUDGED)]):
        distances = edit_distances(of.turns, of.drafts)
        edits = f" An edit changed {_spread(distances, 0)} characters." if len(distances) else ""
        if again := sent_back(of.turns.loc[judged.index], of.drafts).sum():
            edits += f" For {again} of those replies, an earlier draft was sent back."
        yield f"Of {_n(len(judged), 'reply', 'replies')} whose draft came before an operator: {_tally(judged)}.{edits}"
    if len(done := finished(of.blocks)):
        text = f"Of {_n(len(done), 'finished block')}, {done.timed_out.sum()} timed out. "
        text += "Time on task leaves out pauses, and is censored at the limit."
        if len(tested := done.success.dropna()):
            text += f" {tested.sum()} of the {len(tested)} that were tested passed every hidden test."
        yield text
    if shown := of.blocks.suggestions_shown.sum():
        accepted = round((of.blocks.suggestion_acceptance * of.blocks.suggestions_shown).sum())
        yield f"Participants accepted {accepted:,} of the {shown:,} inline suggestions that they were shown."
    for name, answers in of.answers.groupby("form", sort=False):
        items = answers.drop_duplicates(["session", "when", "block", "item"])
        form, skipped = of.design.forms.get(str(name)), (items.value.isna() & items.text.isna()).sum()
        text = f"The form {_escaped(name)} has {_n(items['item'].nunique(), 'item')}, and {skipped} of its "
        yield f"{text}{len(items)} answers were skipped. {_escaped(form.credit) if form else ''}".strip()


def _validity(of: ReportData) -> Iterator[str]:
    if len(who := of.answers[(of.answers.form == PROBE[1]) & (of.answers["item"] == "who")]):
        when = _gap("when they began to suspect, from their open answers")
        yield f"Asked who wrote the replies, participants answered: {_each(who.text.fillna('no answer'))}. {when}"
    else:
        yield _gap("whether participants believed that the assistant was automatic")
    if len(again := of.everybody.reconsent.dropna()):
        yield f"After the debrief, {again.sum()} of {len(again)} agreed again to the use of their data."
    elif not of.design.procedure.debrief:
        yield _gap("how participants were debriefed")
    if of.sessions.step.notna().any() or of.deviations:
        yield f"Deviations from the design: {_tally(of.deviations) or 'none was logged'}."
    if len(outages := of.blocks.outage_s[of.blocks.outage_s > 0]):
        text = f"The server was down or asleep during {_n(len(outages), 'block')}, for {outages.sum():,.0f} s in all"
        yield f"{text}, which was added to their time."
    if stopped := len(of.drafts.dropna(subset="leak")):
        yield f"The leak check stopped {_n(stopped, 'draft')}."
    if cues := [
        f"{'the wait' if row['cue'] == 'latency_s' else 'length'}, {row['a']} against {row['b']}, "
        f"{row['accuracy']:.0%} (p = {row['p']:.3f}; AUC {row['auc']:.2f}; {row['n_a']} and {row['n_b']} replies)"
        for row in of.detectability.dropna(subset="p").to_dict("records")
    ]:
        text = "How often the best range of a cue told who had a hand in a reply, with a permutation test"
        yield f"{text} that keeps each participant's replies together: {'; '.join(cues)}."
    for row in of.agreement.dropna(subset="value").itertuples():
        text = f"Coders ({_escaped(row.coders)}) labelled {row.turns} shared turns for {_escaped(row.scheme)}"
        yield f"{text}: {row.statistic} = {row.value:.2f}."
    yield _gap("the limits of the method")


def _by_condition(of: ReportData) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each with the words that open a sentence about it."""
    without = "Outside any condition" if of.turns.condition.notna().any() else "In all"
    for condition, turns in of.turns.groupby(of.turns.condition.fillna("")):
        yield str(condition), f"In {_escaped(condition)}" if condition else without, turns


def _gap(what: str) -> str:
    return f"**[To add: {what}.]**"


def _n(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


def _were(count: int, noun: str) -> str:
    return _n(count, f"{noun} was", f"{noun}s were")


def _each(values: Iterable[object]) -> str:
    return _tally(values, "{1} ({0})")


def _range(low: float, high: float) -> str:
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def _spread(values: "pd.Series[float]", digits: int = 1) -> str:
    low, middle, high = (f"{values.quantile(at):,.{digits}f}" for at in (0.25, 0.5, 0.75))
    return f"a median of {middle} (quartiles {low} to {high})"


def _tally(values: Iterable[object], form: str = "{0} {1}") -> str:
    return ", ".join(form.format(f"{count:,}", _escaped(name)) for name, count in Counter(values).most_common())


def _names(names: Iterable[object], most: int = _MOST_NAMED) -> str:
    listed = [_escaped(name) for name in dict.fromkeys(names)]
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")


def _pacing(pacing: Pacing | None) -> str:
    if pacing is None:
        return "off"
    match pacing.wait_s:
        case "manual":
            wait = "a wait drawn from replies by hand"
        case LogNormal(median=median, spread=spread):
            wait = f"a log-normal wait (median {median:g} s, spread {spread:g})"
        case (low, high):
            wait = f"a wait of {_range(low, high)} s"
        case seconds:
            wait = f"a wait of {seconds:g} s"
    return wait + (f" at {pacing.speed:g} characters a second" if pacing.speed else "")


def _escaped(text: object) -> str:
    """A name stays text in Markdown."""
    return re.sub(r"[\\`*\[\]<>&|$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(text).split()))
