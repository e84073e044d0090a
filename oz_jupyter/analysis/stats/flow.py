"""The flow of participants: how many reached each stage of a study, and why the others did not."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.features.procedure import facts
from oz_jupyter.features.procedure.inclusion import Include, Inclusion
from oz_jupyter.features.procedure.state import MOST_VISITS, Visits

_STAGES = ("Invited, or opened the link", "Entered the study", "Began a task", "Finished", "Finished, and not left out")


class FlowStage(NamedTuple):
    """How many came this far, and why some went no further."""

    name: str
    people: int
    lost: Counter[str]


def visits(frames: Frames) -> tuple[int, int]:
    """Return how often the open link was opened, and declined. Both are 0 if the counting reached its limit."""
    with frames._follower.now() as state:
        counts = Visits.of(state).counts
        return (
            (counts["looked"], max(counts["declined"] - counts["went back"], 0))
            if counts.total() < MOST_VISITS
            else (0, 0)
        )


def flow(frames: Frames, include: Include) -> list[FlowStage]:
    """Return the stages. Each session is lost at one stage at most, so the figures add up."""
    sessions, (looked, declined) = frames.sessions(include=include), visits(frames)
    sessions = sessions[sessions.left_out != "pilot"]
    blocks = frames.blocks(include=Inclusion.of(include).listing().named | {"practice"})
    began, lost = set(blocks.session[blocks.started_at.notna()]), [Counter[str]() for _ in _STAGES]
    with frames._follower.now() as state:
        enrolled = sum(
            bool(facts.visit(state.sessions[name]))
            for name in sessions.session
            if state.sessions[name].purpose == "study"
        )
    lost[0].update({"declined": declined, "did not answer": max(looked - declined - enrolled, 0)})
    for session in sessions.to_dict("records"):
        ending, status = session["ending"], session["status"]
        left = {"open": "still open", "withdrawn": "withdrew"}.get(status, "left")
        if ending == "declined" or (session["step"] == "consent" and pd.isna(session["consent"])):
            lost[0]["declined" if ending == "declined" else "did not answer"] += 1
        elif ending != "finished":
            lost[2 if session["session"] in began else 1][left if pd.isna(ending) else ending] += 1
        elif not pd.isna(session["left_out"]):
            lost[3]["withdrew" if session["left_out"] == "withdrawn" else "excluded"] += 1
        else:
            lost[4]["none"] += 1
    reached = [sum(later.total() for later in lost[at:]) for at in range(len(_STAGES))]
    return [
        FlowStage(*stage) for stage in zip(_STAGES, reached, [*(+own for own in lost[:-1]), Counter()], strict=True)
    ]
