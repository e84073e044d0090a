"""The settings `language` and `words`."""

import re
from contextlib import suppress
from typing import Annotated

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError, at, unknown, wrong
from oz_jupyter.core.hints import did_you_mean
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import checked, shorthand
from oz_jupyter.features.language.catalogue import (
    ENGLISH,
    SHIPPED,
    Entry,
    base_of,
    catalogue,
    general_form,
    locale_of,
    placeholders,
)

_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?", re.IGNORECASE | re.ASCII)
_PLURAL_FORMS = ("zero", "one", "two", "few", "many", "other")


def _standard_tag(given: JsonValue) -> str:
    if isinstance(given, str) and (parts := _TAG.fullmatch(given)):
        language, script, region = parts.groups("")
        with suppress(ValueError):
            locale_of(tag := "-".join(filter(None, (language.lower(), script.title(), region.upper()))))
            return tag
    raise OzError(
        f'A language is written as its code, such as "de" or "pt-BR", and {given!r} is not one. '
        f"Oz has words for: {', '.join(SHIPPED)}."
    )


def _check_words(words: dict[str, Entry]) -> None:
    english = catalogue(ENGLISH)
    for key, entry in words.items():
        with at(key):
            if key not in english:
                raise OzError(f"Unknown key {key!r} in words.{did_you_mean(key, english)} `oz words` lists them.")
            check_entry(key, entry)


def check_entry(key: str, entry: Entry) -> None:
    """Refuse words that are blank, or whose placeholders or plural forms do not fit their key."""
    english = catalogue(ENGLISH)[key]
    usual, forms = general_form(english), {"other": entry} if isinstance(entry, str) else entry
    if isinstance(english, str) and not isinstance(entry, str):
        raise OzError(f"{key} has no plural forms. Give it one text, between quotes.")
    for form in forms.keys() - _PLURAL_FORMS:
        raise unknown("plural form", form, _PLURAL_FORMS)
    if "other" not in forms:
        raise OzError(f'{key} needs the form other, as in {key} = {{one = "...", other = "..."}}.')
    for form, text in forms.items():
        if not text.strip():
            raise OzError(f"{key} is empty. Give it words, or remove it.")
        for name in sorted(placeholders(text) - placeholders(usual)):
            raise OzError(f'{key} has no placeholder {{{name}}}. In English it is "{usual}"')
        # A form such as "two" may say its number in words.
        for name in sorted(placeholders(usual) - placeholders(text) - (set() if form == "other" else {"count"})):
            raise OzError(f'{key} must keep the placeholder {{{name}}}. In English it is "{usual}"')


class LanguageSettings(Settings):
    """Chooses the participant's language, and rewords it."""

    language: Annotated[str, shorthand(_standard_tag, Annotated[str, Field(examples=[*SHIPPED])])] = ENGLISH
    """The language of all that Oz shows the participant, as a code such as "de" or "pt-BR".

    Agents are told to reply in it. See [Languages](languages.md).
    """
    words: Annotated[dict[str, Entry], checked(_check_words)] = Field(default_factory=dict)
    """Your own wording for any of the texts that `oz words` lists, such as {send = "Ask"}.

    See [Languages](languages.md#changing-the-words).
    """

    def check(self) -> None:
        super().check()
        if base_of(self.language) not in SHIPPED and not self.words:
            name = locale_of(self.language).english_name
            cure = f"Translate what `oz words {self.language}` prints, or choose from: {', '.join(SHIPPED)}."
            raise wrong("language", f"Oz has no words in {name}. {cure}")
