"""Whether an operator has passed the drills that a study asks for."""

from oz_jupyter.model import commands as c
from oz_jupyter.model.seats import Seat
from oz_jupyter.model.state.study import State
from oz_jupyter.model.training.marking import results_of

ANSWERING = (c.Reply, c.Approve, c.Suggest, c.Permit, c.Steer, c.CallTool, c.RunCell)


def untrained(state: State, seat: Seat) -> str | None:
    """Why the person at a panel may not answer a participant. The owner's own code always may."""
    wanted = state.design.procedure.trained
    if not (wanted and seat.at_panel) or seat.run:
        return None
    results = list(results_of(state.training, seat.name))
    passed = {run.terms.drill for run, result in results if result.passed}
    if not (owed := [drill for drill in wanted if drill not in passed]):
        return None
    waiting = any(result.to_judge for run, result in results if run.terms.drill in owed)
    board = " Some replies are still to be judged, on the board: study.classroom().board()." * waiting
    who = f"{seat.name} has not" if seat.name else "Under Options, give the name with which you"
    return f"Operators must be trained. {who} passed {', '.join(owed)}. Until then you can answer only pilots.{board}"
