"""How the notebook joins the core."""

from dataclasses import replace
from typing import Self

from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature, Fields, TurnViewPart
from oz_jupyter.core.prompt import Brief, Prompt
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.views.curtain import EditStatus
from oz_jupyter.features.notebook import events
from oz_jupyter.features.notebook.commands import commands
from oz_jupyter.features.notebook.messages import Claim, Lead, Mirror, Run
from oz_jupyter.features.notebook.mirror import IN_JUPYTER
from oz_jupyter.features.notebook.sharing import notebook_in_prompt
from oz_jupyter.features.notebook.state import NotebookState, folds, settled_edits
from oz_jupyter.features.notebook.tools import notebook_tools


class NotebookTurnView(TurnViewPart):
    edits: dict[str, EditStatus]

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        return cls(edits=settled_edits(session, turn))


class NotebookFeature(Feature):
    events = events
    folds = folds
    commands = commands
    turn_view = NotebookTurnView
    service = "oz_jupyter.features.notebook.service.session:NotebookService"
    requests = (Claim,)
    server_messages = (Mirror, Lead, Run)

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        return replace(brief, tools=(*brief.tools, *notebook_tools(session.settings)))

    def amend_prompt(self, session: SessionState, work: Work, prompt: Prompt) -> Prompt:
        return replace(prompt, notebook=notebook_in_prompt(session, work.turn))

    def message_fields(self, session: SessionState, turn: TurnState) -> Fields:
        return {"edits": settled_edits(session, turn)}

    def leftovers(self, state: State, session: SessionState) -> CopiesListed | None:
        return CopiesListed(copies=(IN_JUPYTER,)) if NotebookState.of(session).seated else None
