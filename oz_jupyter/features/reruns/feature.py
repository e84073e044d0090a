"""How reruns join the core."""

from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.rules.destinations import sent_to
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.reruns import events
from oz_jupyter.features.reruns.frames import RERUNS
from oz_jupyter.features.reruns.messages import RunAgain
from oz_jupyter.features.reruns.state import TurnReruns, folds


class RerunsFeature(Feature):
    tables = (RERUNS,)
    events = events
    folds = folds
    service = "oz_jupyter.features.reruns.service:RerunService"
    requests = (RunAgain,)

    def leftovers(self, state: State, session: SessionState) -> CopiesListed:
        reruns = (rerun for turn in session.turns.values() for rerun in TurnReruns.of(turn).reruns)
        return CopiesListed(copies=sent_to(rerun.sent_to for rerun in reruns))
