"""How speaking first joins the core."""

from typing import Self

from oz_jupyter.core.columns import Column, TurnColumns, TurnSubject
from oz_jupyter.core.feature import Feature, TurnViewPart
from oz_jupyter.core.prompt import Prompt, with_instruction
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.proactive.settings import ProactiveSettings
from oz_jupyter.features.proactive.state import TurnCue, folds


class CueTurnView(TurnViewPart):
    cue: str | None

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        return cls(cue=TurnCue.of(turn).cue)


_CUE = Column[TurnSubject](
    "cue", "text", "`error` or `idle`, if a rule had the assistant speak first", lambda r: TurnCue.of(r.turn).cue
)


class ProactiveFeature(Feature):
    settings = ProactiveSettings
    folds = folds
    turn_view = CueTurnView
    turn_columns = (TurnColumns("counted", _CUE),)
    service = "oz_jupyter.features.proactive.service:ProactiveService"

    def amend_prompt(self, session: SessionState, work: Work, prompt: Prompt) -> Prompt:
        if work.attempt.role == "generate":
            return with_instruction(prompt, TurnCue.of(work.turn).instruction, ahead=True)
        return prompt
