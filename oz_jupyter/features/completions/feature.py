"""How completions join the core."""

from collections.abc import Iterator
from datetime import datetime

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature, Fields, Need
from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.report import Results, ResultTopic
from oz_jupyter.core.rules.destinations import destination, sent_to
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.views.curtain import Completion
from oz_jupyter.features.completions import events
from oz_jupyter.features.completions.commands import commands
from oz_jupyter.features.completions.frames import SUGGESTIONS
from oz_jupyter.features.completions.rules import COMPLETION_INSTRUCTION, release_suggestion
from oz_jupyter.features.completions.settings import COMPLETIONS_SLOT, CompletionSettings, completer_of
from oz_jupyter.features.completions.state import CompletionState, folds, suggestion_of
from oz_jupyter.features.completions.view import CompletionSessionView, CompletionToolkit, suggestion_view


class CompletionsFeature(Feature):
    tables = (SUGGESTIONS,)
    settings = CompletionSettings
    events = events
    folds = folds
    commands = commands
    session_view = CompletionSessionView
    toolkit = CompletionToolkit
    service = "oz_jupyter.features.completions.service:CompletionsService"

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        if slot == COMPLETIONS_SLOT:
            return Brief((COMPLETION_INSTRUCTION,), (), slot, warm=True, drafts_turns=False)
        return brief

    def next_step(self, state: State, session: SessionState) -> list[PendingEvent]:
        return release_suggestion(session)

    def need(self, session: SessionState) -> Need | None:
        if not (view := suggestion_view(session)) or view.drafting:
            return None
        if session.settings.level != "auto" or session.settings.at(COMPLETIONS_SLOT).kind == "human":
            return "completion"
        return None

    def profile_fields(self, session: SessionState) -> Fields:
        return {"completions": session.phase.working and completer_of(session.settings) is not None}

    def chat_fields(self, session: SessionState, now: datetime, *, new_page: bool) -> Fields:
        suggestion = suggestion_of(session)
        if suggestion and suggestion.sent:
            return {"completion": Completion(ref=suggestion.asked.ref, text=suggestion.sent)}
        return {}

    def leftovers(self, state: State, session: SessionState) -> CopiesListed:
        return CopiesListed(copies=sent_to(map(destination, CompletionState.of(session).backends)))

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "performance" and (shown := of.blocks.suggestions_shown.sum()):
            accepted = round((of.blocks.suggestion_acceptance * of.blocks.suggestions_shown).sum())
            yield f"Participants accepted {accepted:,} of the {shown:,} inline suggestions that they were shown."
