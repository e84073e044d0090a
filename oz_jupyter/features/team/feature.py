"""How a team of operators joins the core."""

from collections.abc import Iterator

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.report import Results, ResultTopic, escaped, gap
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.team import events
from oz_jupyter.features.team.commands import commands
from oz_jupyter.features.team.state import TurnClaim, folds
from oz_jupyter.features.team.view import TeamSessionView, TeamToolkit, TeamTurnView


class TeamFeature(Feature):
    events = events
    folds = folds
    commands = commands
    turn_view = TeamTurnView
    session_view = TeamSessionView
    toolkit = TeamToolkit

    def check_turn(self, turn: TurnState, seat: Seat) -> None:
        # The owner's Python client has no name, and outranks a claim.
        if (holder := TurnClaim.of(turn).holder) not in (None, seat.who) and (seat.role, seat.name) != ("owner", None):
            raise OzError(f"{holder} has turn {turn.number}, so nothing was done. Take it over first.")

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "accidental errors" and of.tags and (turns := len(of.turns)):
            rates = (
                f"{escaped(tag)} {count} ({100 * count / turns:.1f} per 100 turns)" for tag, count in of.tags.items()
            )
            yield f"Operators tagged these moments: {', '.join(rates)}."
        elif topic == "accidental errors":
            yield gap("the wizards' accidental errors, of which none was tagged in the log")
