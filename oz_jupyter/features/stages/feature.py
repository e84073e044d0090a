"""How stages join the core."""

from dataclasses import replace

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.parts import EditPart, fenced, only, worded
from oz_jupyter.core.prompt import Brief, Prompt, with_instruction
from oz_jupyter.core.rules.composing import RUN_CELL
from oz_jupyter.core.rules.levels import replaces_backend
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.attachments.tool import ATTACH_TOOL
from oz_jupyter.features.notebook.tools import NOTEBOOK_TOOLS
from oz_jupyter.features.project.changes import diff_of
from oz_jupyter.features.project.state import change_in
from oz_jupyter.features.project.tools import FILE_TOOLS
from oz_jupyter.features.stages import events
from oz_jupyter.features.stages.commands import commands
from oz_jupyter.features.stages.events import StagesLeft
from oz_jupyter.features.stages.flow import advance_stages, is_staged, is_unjudged
from oz_jupyter.features.stages.settings import StageSettings, stage_slot, stages_of
from oz_jupyter.features.stages.state import flow_of, folds
from oz_jupyter.features.stages.verdicts import REVIEW_INSTRUCTION, reviewed
from oz_jupyter.features.stages.view import StagesTurnView

_IN_THE_DRAFT = {*NOTEBOOK_TOOLS, *FILE_TOOLS, ATTACH_TOOL} - {RUN_CELL}
"""The tools whose only effect is on the draft."""
_LONGEST_DIFF = 100_000


class StagesFeature(Feature):
    settings = StageSettings
    events = events
    folds = folds
    commands = commands
    turn_view = StagesTurnView
    service = "oz_jupyter.features.stages.service:StagesService"

    def first_slot(self, session: SessionState, kind: str) -> AgentSlot | None:
        return stage_slot(0, 0) if stages_of(session.settings) else None

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        settings = StageSettings.of(session.settings)
        if slot not in settings.staffing:
            return brief
        stage, (persona, *rest) = settings.staffing[slot][0], brief.instructions
        instructions, tools = (persona, stage.persona, *rest), brief.tools
        if stage.role == "review":
            instructions = (REVIEW_INSTRUCTION, stage.persona, persona and f"The writer was told: {persona}")
            tools = tuple(tool for tool in tools if tool.read_only)
        elif len(stage.backends) > 1:  # Three candidates must not place three orders.
            tools = tuple(tool for tool in tools if tool.read_only or tool.name in _IN_THE_DRAFT)
        return Brief(instructions, tools, label=stage.role, warm=replaces_backend(session))

    def amend_prompt(self, session: SessionState, work: Work, prompt: Prompt) -> Prompt:
        if work.attempt.role != "review" or (flow := flow_of(work.turn)) is None:
            return prompt
        draft = (flow.carry and flow.carry.draft) or ()
        edits = [f"It also sets a cell to:\n{fenced(part.new)}" for part in only(EditPart, draft)]
        if diff := diff_of(session, change_in(draft)):
            edits.append(f"It also changes the project, as your copy shows:\n{fenced(diff[:_LONGEST_DIFF], 'diff')}")
        prompt = replace(prompt, rejected=None, draft="\n\n".join([worded(draft), *edits]))
        return with_instruction(
            prompt, f"This is review {flow.rounds.get(flow.stage, 0) + 1} of this reply.", ahead=True
        )

    def advance(self, session: SessionState, turn: TurnState) -> list[PendingEvent]:
        if flow_of(turn) is None:
            return advance_stages(session, turn) if not session.work and is_unjudged(session, turn) else []
        if is_staged(session, turn):
            return advance_stages(session, turn)
        return [] if session.work else [PendingEvent(StagesLeft(), turn.number)]

    def owes_pipeline(self, session: SessionState, turn: TurnState) -> bool:
        return is_unjudged(session, turn)

    def keeps_attempt(self, session: SessionState, work: Work) -> bool | None:
        if not is_staged(session, work.turn):
            return None
        return (flow := flow_of(work.turn)) is not None and flow.stages == stages_of(session.settings)

    def finish_attempt(self, session: SessionState, work: Work, text: str) -> list[PendingEvent]:
        return reviewed(session, work, text) if work.attempt.role == "review" else []
