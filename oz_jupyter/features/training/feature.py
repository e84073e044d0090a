"""How training joins the core."""

from typing import get_args

from oz_jupyter.core.feature import Feature, Stopwatch
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.procedure.design.study import design_of
from oz_jupyter.features.training import events
from oz_jupyter.features.training.folds import folds
from oz_jupyter.features.training.frames import DRILLS
from oz_jupyter.features.training.marking import results_of
from oz_jupyter.features.training.messages import ClassMessage
from oz_jupyter.features.training.state import Training, practice_of
from oz_jupyter.features.training.view import Board, Station


class TrainingFeature(Feature):
    tables = (DRILLS,)
    events = events
    folds = folds
    service = "oz_jupyter.features.training.service.sessions:TrainingService"
    requests = get_args(ClassMessage)
    frames = (Station, Board)

    def unqualified(self, state: State, seat: Seat) -> str | None:
        """A person at a panel must have passed the study's drills. The owner's own code need not."""
        wanted = design_of(state).procedure.trained
        if not (wanted and seat.at_panel) or seat.run:
            return None
        results = list(results_of(Training.of(state), seat.name))
        passed = {run.terms.drill for run, result in results if result.passed}
        if not (owed := [drill for drill in wanted if drill not in passed]):
            return None
        waiting = any(result.to_judge for run, result in results if run.terms.drill in owed)
        board = " Some replies are still to be judged, on the board: study.classroom().board()." * waiting
        who = f"{seat.name} has not" if seat.name else "Under Options, give the name with which you"
        return (
            f"Operators must be trained. {who} passed {', '.join(owed)}. Until then you can answer only pilots.{board}"
        )

    def stopwatch(self, state: State, session: SessionState) -> Stopwatch | None:
        return Training.of(state) if practice_of(session) else None

    def stays_loaded(self, session: SessionState) -> bool:
        return practice_of(session) is not None


FEATURE = TrainingFeature()
