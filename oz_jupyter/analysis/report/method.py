"""A draft of a paper's method section, under the headings of Riek 2012. What the log cannot know is left as a gap."""

from collections.abc import Callable, Iterable, Iterator

import pandas as pd

from oz_jupyter.analysis.frames.waits import interrupted, uninterrupted
from oz_jupyter.analysis.report.differences import differences
from oz_jupyter.analysis.report.report_data import ReportData
from oz_jupyter.analysis.stats.measures import JUDGED, edit_distances, sent_back
from oz_jupyter.core.report import counted, escaped, gap, name_list, quartiles, span, tally, were, with_counts
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.features.endpoint.frames import WHOLE
from oz_jupyter.features.language.feature import shown_name
from oz_jupyter.features.project.settings import has_project
from oz_jupyter.features.registry import FEATURES

_SEEN = {
    "chat": "the chat only",
    "page": "the chat and the state of the web page",
    "cell": "the chat and the active cell",
    "notebook": "the chat and the whole notebook",
}
_PARTS = {
    "queue": "in a queue",
    "generation": "drafting",
    "permission": "waiting for permission",
    "review": "with an operator",
    "added": "added on purpose",
}


def method(data: ReportData) -> str:
    """Return the draft of the method section, in Markdown."""
    sections: dict[str, Callable[[ReportData], Iterable[str]]] = {
        "Participants": lambda of: FEATURES.report(of, "participants"),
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


def _procedure(of: ReportData) -> Iterator[str]:
    yield from FEATURES.report(of, "design")
    if differing := differences(of.design, of.settings):
        yield f"The conditions differed in {counted(len(differing), 'setting')}."
        for key, values in differing.items():
            listed = (f"in {escaped(arm)}, {escaped(value)}" for arm, value in values.items())
            yield f"- {escaped(key)}: {'; '.join(listed)}."
    yield from FEATURES.report(of, "design as run")
    yield gap("the hypotheses, the place and equipment, the instructions, and whether the design was iterative")


def _system(of: ReportData) -> Iterator[str]:
    yield from FEATURES.report(of, "sources")
    if len(own := of.sessions[of.sessions.imported.isna()]):
        programs = name_list(program for listed in own.harnesses.dropna() for program in listed.split(", "))
        models = name_list(of.turns.model.dropna())
        text = f"Sessions ran in oz-jupyter {name_list(own.oz_version)}" + (f", with {programs}." if programs else ".")
        text += f" The models were {models}." if models else ""
        yield text + (" The scripted rehearsal model wrote some of the replies." if of.turns.rehearsal.any() else "")
    for condition, opening, turns in _by_condition(of):
        text = f"{opening}, {were(len(turns), 'turn')} assigned the level {with_counts(turns.level)}."
        text += (
            f" Replies were written or drafted by {writers}." if (writers := with_counts(turns.source.dropna())) else ""
        )
        if edited := (turns.decision == "edited").sum():
            text += f" An operator edited {edited:,} of those drafts before sending."
        if settings := of.settings.get(condition):
            text += f" The assistant was named {name_list(map(shown_name, settings))}."
            text = " ".join([text, *FEATURES.describe(of.design, settings, "delivery")])
            personas = list(dict.fromkeys(used.persona for used in settings if used.persona))
            text += "".join(f' A persona was: "{escaped(persona)}"' for persona in personas[:3])
            text += f" There were {len(personas) - 3} more." if len(personas) > 3 else ""
            options = name_list(
                f"{key} = {value}"
                + " (not sent: the model refuses it)" * ((used.backend.name, key) in of.dropped_options)
                for used in settings
                for key, value in used.backend.options.items()
            )
            text += f" Model parameters were {options}." if options else ""
        yield text
    if (tokens := of.turns[["input_tokens", "output_tokens"]].sum()).any():
        text = f"Turns used {tokens.iloc[0]:,} input and {tokens.iloc[1]:,} output tokens"
        text += f", apart from {counted(of.uncounted, 'turn')} with no count. " if of.uncounted else ". "
        costs = of.turns.cost_usd[of.turns.input_tokens.notna()]
        yield text + (f"At list prices that is US${costs.sum():,.4f}." if costs.notna().all() else gap("the cost"))
    if len(attempts := of.drafts[of.drafts.operator.isna()]):
        text = f"{(attempts.status == 'failed').sum():,} of {len(attempts):,} attempts by backends failed"
        yield f"{text}, and {counted(of.fallbacks, 'turn')} went to a fallback."


def _wizards(of: ReportData) -> Iterator[str]:
    if len(handled := of.turns.operator.dropna()):
        counts = handled[~handled.isin(["owner", "operator", "wizard"])].value_counts()
        text = f"Operators wrote or approved {counted(len(handled), 'reply', 'replies')}."
        if len(counts):
            text += f" {counted(len(counts), 'named operator')} sent {span(counts.min(), counts.max())}"
            text += " each." if len(counts) > 1 else "."
        if unnamed := len(handled) - counts.sum():
            text += f" For {unnamed:,}, the operator gave no name. {gap('how many operators there were')}"
        yield text
    else:
        yield "No person sent a reply."
    if settings := [used for own in of.settings.values() for used in own]:
        seen = " or ".join(dict.fromkeys(map(_seen, settings)))
        if of.turns.product_rounds.notna().any():
            seen = f"{seen.replace(_SEEN['chat'], 'the chat')}, and {WHOLE}"
        text = f"Operators and backends could see {seen}."
        # The rules of a condition in which no operator replied say nothing of what operators did.
        operated = of.turns.condition[handled.index].fillna("").unique()
        ruled = [used for condition in operated for used in of.settings.get(condition, ())] or settings
        yield " ".join([text, *FEATURES.describe(of.design, ruled, "wizards' freedom")])
    else:
        yield gap("what the wizards could see and say")
    yield from FEATURES.report(of, "planned errors", "accidental errors", "training")


def _seen(settings: Settings) -> str:
    return "the chat and every file of the project" if has_project(settings) else _SEEN[settings.context]


def _measures(of: ReportData) -> Iterator[str]:
    for _, opening, turns in _by_condition(of):
        if left_out := (interrupted(turns) & turns.latency_s.notna()).sum():
            yield f"{opening}, {were(left_out, 'wait')} left out of the times for holding a pause or an outage."
        turns = uninterrupted(turns)
        if len(timed := turns.dropna(subset="latency_s")):
            parts = ", ".join(f"{timed[f'{name}_s'].mean():.1f} s {words}" for name, words in _PARTS.items())
            if timed.product_s.notna().any():
                parts += f", {timed.product_s.fillna(0).mean():.1f} s with the product running its tools"
            text = f"{opening}, the wait for {counted(len(timed), 'reply', 'replies')} was {quartiles(timed.latency_s)}"
            yield f"{text} seconds" + (f"; on average it was {parts}." if of.settings else ".")
        if merged := (turns.status == "merged").sum():
            waits = quartiles(turns.waited_s.dropna()) if turns.waited_s.notna().any() else None
            since = f"; from the first message that a reply covered, the wait was {waits} seconds" if waits else ""
            yield f"{opening}, {were(merged, 'message')} covered by the reply to a later one{since}."
        if len(lengths := turns.reply[turns.status == "answered"].str.len().dropna().astype(float)):
            yield f"{opening}, replies had {quartiles(lengths, 0)} characters."
    if len(judged := of.turns.decision[of.turns.decision.isin(JUDGED)]):
        distances = edit_distances(of.turns, of.drafts)
        edits = f" An edit changed {quartiles(distances, 0)} characters." if len(distances) else ""
        if again := sent_back(of.turns.loc[judged.index], of.drafts).sum():
            edits += f" For {again} of those replies, an earlier draft was sent back."
        replies = counted(len(judged), "reply", "replies")
        yield f"Of {replies} whose draft came before an operator: {tally(judged)}.{edits}"
    yield from FEATURES.report(of, "performance", "self-report")


def _validity(of: ReportData) -> Iterator[str]:
    yield from FEATURES.report(of, "deception", "incidents")
    if cues := [
        f"{'the wait' if row['cue'] == 'latency_s' else 'length'}, {row['a']} against {row['b']}, "
        f"{row['accuracy']:.0%} (p = {row['p']:.3f}; AUC {row['auc']:.2f}; {row['n_a']} and {row['n_b']} replies)"
        for row in of.detectability.dropna(subset="p").to_dict("records")
    ]:
        text = "How often the best range of a cue told who had a hand in a reply, with a permutation test"
        yield f"{text} that keeps each participant's replies together: {'; '.join(cues)}."
    yield from FEATURES.report(of, "reliability")
    yield gap("the limits of the method")


def _by_condition(of: ReportData) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each with the words that open a sentence about it."""
    without = "Outside any condition" if of.turns.condition.notna().any() else "In all"
    for condition, turns in of.turns.groupby(of.turns.condition.fillna("")):
        yield str(condition), f"In {escaped(condition)}" if condition else without, turns
