"""Sessions."""

from oz_jupyter.core.columns import Column, FrameTable
from oz_jupyter.core.events.base import known
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.procedure.columns import GROUP
from oz_jupyter.features.procedure.page import completion_code
from oz_jupyter.features.procedure.placement import PARTICIPANT, PURPOSE, SESSION
from oz_jupyter.features.procedure.state import progress_of

SESSIONS = FrameTable[SessionState](
    "sessions",
    "a participant's session",
    (
        Column("session", "text", SESSION, lambda s: s.id),
        Column("participant", "text", PARTICIPANT, lambda s: s.participant),
        Column("sitting", "int", "Counts from 1", lambda s: s.start.sitting),
        Column("purpose", "text", PURPOSE, lambda s: s.purpose),
        Column("status", "text", "`open`, `completed`, `abandoned` or `withdrawn`", lambda s: s.status),
        Column(
            "ending",
            "text",
            "`finished`, `screened out`, `failed a check` or `declined`. Missing if it is open, or they left",
            lambda s: progress_of(s).ending,
        ),
        Column(
            "left_out",
            "text",
            "Why the other frames leave it out: `pilot`, `withdrawn` or `excluded`. Missing if it counts",
            lambda s: None,  # It depends on the other sessions, so the frame fills it in.
        ),
        Column(
            "excluded", "bool", "You have excluded it, or a screener or a check has", lambda s: progress_of(s).excluded
        ),
        Column("exclusion", "text", "The reason", lambda s: progress_of(s).exclusion),
        Column(
            "plan_row",
            "int?",
            "Its row of the plan, from its first block on. Missing for pilots and bots",
            lambda s: row.number if (row := progress_of(s).row) and s.purpose == "study" else None,
        ),
        Column("group", "text", GROUP, lambda s: progress_of(s).group),
        Column(
            "step",
            "text",
            "The step that it has reached",
            lambda s: (step := progress_of(s).step) and step.label,
        ),
        Column(
            "next_day_at",
            "time",
            "Between two [days](days.md), when the next can begin",
            lambda s: (rest := progress_of(s).on_break) and rest.opens_at,
        ),
        Column("consent", "bool?", "Their answer, if Oz asked", lambda s: progress_of(s).consent),
        Column("reconsent", "bool?", "Their answer after the debrief", lambda s: progress_of(s).reconsent),
        Column(
            "deviations",
            "int",
            "How often the researcher departed from the design",
            lambda s: progress_of(s).deviations,
        ),
        Column("recruiter_id", "text", "From the open link's address", lambda s: progress_of(s).recruiter_id),
        Column("completion_code", "text", "The code that they earned", lambda s: completion_code(s)),
        Column("design", "text", "The hash of its design", lambda s: progress_of(s).design.version or None),
        Column("oz_version", "text", "The version of Oz that started it", lambda s: s.start.oz_version),
        Column(
            "harnesses",
            "text",
            "Its agents' programs, with versions",
            lambda s: ", ".join(s.pool.versions) or None,
        ),
        Column(
            "models",
            "text",
            "The models that worked on it",
            lambda s: ", ".join(dict.fromkeys(turn.model for turn in s.turns.values() if turn.model)) or None,
        ),
        Column("imported", "text", "The format that it was imported from", lambda s: s.start.imported),
        Column(
            "out_of_reach",
            "text",
            "After a withdrawal, the copies that Oz could not erase",
            lambda s: "\n".join(s.erasure.copies) or None,
        ),
        Column(
            "started_at",
            "time",
            "When it was made, which may be before anybody came",
            lambda s: known(s.started_at),
        ),
        Column("ended_at", "time", "When it ended", lambda s: s.ended_at and known(s.ended_at)),
    ),
    lambda record: [record.session],
)
