"""How training joins the core."""

from collections.abc import Iterator
from typing import get_args

from oz_jupyter.core.feature import Feature, Stopwatch
from oz_jupyter.core.report import Results, ResultTopic, counted, escaped, gap, name_list
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.procedure.design.study import StudyDesign, design_of
from oz_jupyter.features.training import events
from oz_jupyter.features.training.folds import folds
from oz_jupyter.features.training.frames import DRILLS
from oz_jupyter.features.training.marking import attempts_at, result_of
from oz_jupyter.features.training.messages import ClassMessage
from oz_jupyter.features.training.runs import practice_outline, rejoin_run, restore_run
from oz_jupyter.features.training.state import Training, failed_checks, practice_of, tokens_spent
from oz_jupyter.features.training.view import Board, Station


class TrainingFeature(Feature):
    tables = (DRILLS,)
    events = events
    folds = folds
    service = "oz_jupyter.features.training.service.sessions:TrainingService"
    requests = get_args(ClassMessage)
    server_messages = (Station, Board)
    facts = (practice_outline, tokens_spent, failed_checks)

    def unqualified(self, state: State, seat: Seat) -> str | None:
        """A person at a panel must have passed the study's drills. The owner's own code need not."""
        wanted = design_of(state).procedure.trained
        if not (wanted and seat.at_panel) or seat.run:
            return None
        training = Training.of(state)
        runs = attempts_at(training, seat.name, wanted)
        results = [(run, result) for run in runs if (result := result_of(training, run))]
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
        """A drill that is open goes on by itself, and the code in a reply may still have to be run."""
        practice = practice_of(session)
        return practice is not None and (session.status == "open" or bool(practice.unchecked))

    def restore(self, state: State, session: SessionState) -> None:
        restore_run(Training.of(state), session)

    def rejoin(self, state: State, session: SessionState) -> None:
        rejoin_run(Training.of(state), session)

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic != "training":
            return
        wizards = set(of.turns.operator.dropna().str.casefold())
        drills = of.drills[of.drills.trainee.str.casefold().isin(wizards)]
        if required := StudyDesign.of(of.design).procedure.trained:
            yield f"To answer from a panel, an operator had to have passed {name_list(required)}."
        if drills.empty:
            yield gap("who the wizards were, how they were trained, and whether they knew the hypotheses")
            return
        minutes = drills.groupby("trainee").minutes.sum()
        trained = f"{len(minutes)} of {counted(len(wizards), 'operator')}"
        yield f"{trained} trained in drills, for a median of {minutes.median():.1f} minutes."
        for drill, own in drills.groupby("drill", sort=False):
            best, passed = own.groupby("trainee").score.max(), own.trainee[own.passed].nunique()
            text = f"{passed} of {len(best)} passed {escaped(drill)}, in {counted(len(own), 'attempt')} in all"
            if own.score.isna().any():
                yield f"{text}. " + gap("the scores, once the instructor has judged the remaining replies")
            else:
                yield f"{text}; the median best score was {best.median():.0%}."
        yield gap("who the wizards were, any other training, and whether they knew the hypotheses")
