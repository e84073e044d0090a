"""Says things in a session's language."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from oz_jupyter.core.phrase import Phrase
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.views.profile import Language
from oz_jupyter.core.written import parse
from oz_jupyter.features.language.catalogue import (
    ENGLISH,
    PLACEHOLDER,
    Entry,
    base_of,
    catalogue,
    general_form,
    locale_of,
    section,
)
from oz_jupyter.features.language.settings import LanguageSettings


@dataclass(frozen=True)
class Words:
    """A study's own words, then those of its language, and then English."""

    tag: str = ENGLISH
    own: Mapping[str, Entry] = field(default_factory=dict)

    def __call__(self, key: str, **values: object) -> str:
        """Return a key's text with its placeholders filled in. The value `count` picks the plural form."""
        text = self.entry(key)
        if not isinstance(text, str):
            text = text.get(locale_of(self.tag).plural_form(float(str(values["count"]))), text["other"])
        return PLACEHOLDER.sub(lambda found: self._written(values[found[1]]), text) if values else text

    @property
    def is_english(self) -> bool:
        return base_of(self.tag) == ENGLISH

    @property
    def name(self) -> str:
        """The language's name in English."""
        return locale_of(self.tag).english_name or self.tag

    @property
    def missing(self) -> list[str]:
        """The keys that are left in English, also those that were pasted from `oz words` and never translated."""
        english, shipped = catalogue(ENGLISH), catalogue(base_of(self.tag))
        same = (key for key, entry in english.items() if self.entry(key) == entry != shipped.get(key))
        # A single word, such as "Code", is often the same in both.
        return [key for key in same if key not in self.own or " " in general_form(english[key])]

    @property
    def reworded(self) -> list[str]:
        """The keys whose words are the study's, and not a copy of those that Oz has."""
        return [key for key, entry in self.own.items() if entry != Words(self.tag).entry(key)]

    def entry(self, key: str) -> Entry:
        """Return a key's words as they are written."""
        return self.own.get(key) or catalogue(base_of(self.tag)).get(key) or catalogue(ENGLISH)[key]

    def translated(self, message: str) -> str:
        """Return a `Phrase` in these words, and any other text as it is."""
        return self(message.key, **message.values) if isinstance(message, Phrase) else message

    def for_panel(self) -> Language | None:
        """Return what a browser is sent, or None if the English that it has will do."""
        english = section(ENGLISH, "panel")
        words = {key: entry for key, entry in self.own.items() if key in english}
        if self.tag == ENGLISH and not words:
            return None
        shipped = {} if self.is_english else section(base_of(self.tag), "panel")
        return Language(tag=self.tag, right_to_left=self.right_to_left, words=shipped | words)

    @property
    def right_to_left(self) -> bool:
        return not self.is_english and locale_of(self.tag).text_direction == "rtl"

    def _written(self, value: object) -> str:
        if isinstance(value, int | float):
            from babel.numbers import format_decimal

            return format_decimal(value, locale=locale_of(self.tag), decimal_quantization=False)
        return self.translated(value) if isinstance(value, str) else str(value)


IN_ENGLISH = Words()


def words_of(settings: Settings) -> Words:
    """Return the words of a session with these settings."""
    own = LanguageSettings.of(settings)
    return Words(own.language, own.words)


def words_in(table: Mapping[str, object]) -> Words:
    """Return the words that a table of settings asks for, as it was written."""
    return words_of(parse(LanguageSettings, {key: table[key] for key in ("language", "words") if key in table}))


def study_words(design: Design) -> Words:
    """Return the words under `[assistant]`, for somebody who has no session."""
    return words_in(design.assistant)


def phrase(key: str, **values: object) -> Phrase:
    """Return the English for a refusal, which the server says again in the participant's words."""
    return Phrase(IN_ENGLISH(key, **values), key, values)
