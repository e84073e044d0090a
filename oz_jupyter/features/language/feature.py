"""How languages join the core."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from oz_jupyter.core.feature import Feature, Fields
from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.report import SetupTopic, counted, gap
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import AgentSlot, Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.language.catalogue import ENGLISH, SHIPPED, base_of, catalogue
from oz_jupyter.features.language.instruction import instruction
from oz_jupyter.features.language.settings import LanguageSettings
from oz_jupyter.features.language.words import IN_ENGLISH, Words, words_of


class LanguageFeature(Feature):
    settings = LanguageSettings

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        words = words_of(session.settings)
        return brief if words.tag == ENGLISH else replace(brief, instructions=(*brief.instructions, instruction(words)))

    def profile_fields(self, session: SessionState) -> Fields:
        return {"language": words_of(session.settings).for_panel()}

    def chat_fields(self, session: SessionState, now: datetime, *, new_page: bool) -> Fields:
        return {"name": shown_name(session.settings)}

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "delivery":
            yield from dict.fromkeys(filter(None, (_described(words_of(settings)) for settings in used)))


def shown_name(settings: Settings) -> str:
    """Return the assistant's name. The default one is a word like any other."""
    return words_of(settings)("assistant") if settings.name == IN_ENGLISH("assistant") else settings.name


def _described(words: Words) -> str:
    count = len(words.reworded)
    reworded = f"The researchers reworded {counted(count, 'text')} of the interface." * bool(count)
    if words.is_english:
        return reworded
    opening = f"The interface was in {words.name}"
    if base_of(words.tag) not in SHIPPED or count == len(catalogue(ENGLISH)):
        left = f", with {counted(len(words.missing), 'text')} left in English" * bool(words.missing)
        return f"{opening}, in the researchers' own wording{left}."
    translation = f"{opening}, in oz-jupyter's translation, which a language model made."
    return " ".join(filter(None, (translation, reworded, gap("who checked the translation"))))
