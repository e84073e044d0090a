"""Gathers the data for a report, from the sessions that count."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.analysis.stats.agreement import agreement
from oz_jupyter.analysis.stats.detectability import detectability
from oz_jupyter.analysis.stats.flow import visits
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.outline import load
from oz_jupyter.features.procedure import facts
from oz_jupyter.features.procedure.design.study import StudyDesign, design_of
from oz_jupyter.features.procedure.events import Deviated
from oz_jupyter.features.procedure.inclusion import Include, Inclusion
from oz_jupyter.features.procedure.state import TurnPlacement, progress_of
from oz_jupyter.features.team.feature import Remarks
from oz_jupyter.progress import counted


@dataclass
class ReportData:
    """The frames and figures from which the report and the method section are written."""

    design: StudyDesign
    caveat: str
    everybody: pd.DataFrame
    """The sessions, with those that were excluded or withdrawn."""
    enrolled: int
    """How many of those came through the open link."""
    visits: int
    declines: int
    """At the open link."""
    pilots: int
    sessions: pd.DataFrame
    turns: pd.DataFrame
    drafts: pd.DataFrame
    blocks: pd.DataFrame
    answers: pd.DataFrame
    scores: pd.DataFrame
    detectability: pd.DataFrame
    agreement: pd.DataFrame
    settings: dict[str, list[Settings]]
    """By condition, each that a turn was asked under."""
    dropped_options: set[tuple[str, str]]
    """By backend and name, the options that a model refused."""
    uncounted: int
    """How many turns called a model and have no count of its tokens."""
    minutes: list[float]
    tags: Counter[str]
    deviations: Sequence[str]
    fallbacks: int
    drills: pd.DataFrame


def gather(frames: Frames, include: Include) -> ReportData:
    listed = frames.sessions(include=include)
    inclusion, pilots, sessions = Inclusion.of(include), listed.left_out == "pilot", listed[listed.left_out.isna()]
    turns, drafts, blocks, answers, scores, labels = (
        getattr(frames, name)(include=include) for name in ("turns", "drafts", "blocks", "answers", "scores", "labels")
    )
    # Also those in a practice or repeated block, so that they add up to `sessions().deviations`.
    log = frames._follower.source
    departures = log.stored(only=[Deviated.kind], among=set(sessions.session[sessions.deviations > 0]))
    deviations = [event.data["action"] for event in departures if event.data["action"] != "resume"]
    looked, declined = visits(frames)
    others = sorted(set(sessions.purpose) - {"study"})
    with frames._follower.now() as state:
        own = [state.sessions[name] for name in sessions.session]
        for session in counted(own, "session"):
            load(session)
        asked = [turn for session, turn in inclusion.turns(state) if not session.start.imported]
        settings: dict[str, dict[int, Settings]] = {}
        for turn in asked:
            settings.setdefault(TurnPlacement.of(turn).condition or "", {})[id(turn.settings)] = turn.settings
        began = [
            (session, progress_of(session).arrived_at or next((t.asked_at for t in session.turns.values()), None))
            for session in own
        ]
        usages = [state.sessions[name].turns[n].usage for name, n in zip(turns.session, turns.turn, strict=True)]
        return ReportData(
            design=progress_of(own[-1]).design if own else design_of(state),
            caveat=f"These figures include {' and '.join(others)} sessions, so do not report them." if others else "",
            everybody=listed[~pilots],
            enrolled=sum(bool(facts.visit(state.sessions[name])) for name in listed.session[~pilots]),
            visits=looked,
            declines=declined,
            pilots=int(pilots.sum()),
            sessions=sessions,
            turns=turns,
            drafts=drafts,
            blocks=blocks,
            answers=answers,
            scores=scores,
            detectability=detectability(turns),
            agreement=agreement(labels, "nominal"),
            settings={name: list(distinct.values()) for name, distinct in settings.items()},
            dropped_options={option for session in own for option in session.usage.dropped_options},
            uncounted=sum(None in (usage.input_tokens, usage.output_tokens) for usage in usages if usage),
            minutes=[
                ((session.ended_at - start).total_seconds() - progress_of(session).breaks_s) / 60
                for session, start in began
                if session.status == "completed" and session.ended_at and start
            ],
            tags=Counter(remark.tag for session in own for remark, _ in Remarks.of(session).entries if remark.tag),
            deviations=deviations,
            drills=frames.drills(),
            fallbacks=sum(any(attempt.slot == "fallback" for attempt in turn.attempts) for turn in asked),
        )
