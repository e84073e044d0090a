"""Finds what a participant would read in another language than their own."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from oz_jupyter.analysis.report.preflight import Finding
from oz_jupyter.backends.script import read_script
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.features.canned.service import read_canned
from oz_jupyter.features.canned.settings import CannedSettings
from oz_jupyter.features.language.catalogue import ENGLISH, SHIPPED, base_of, catalogue, locale_of
from oz_jupyter.features.language.words import IN_ENGLISH, Words, words_of
from oz_jupyter.features.leak_check.settings import LeakSettings
from oz_jupyter.features.pacing.feature import pacing_of
from oz_jupyter.features.prepared.service import read_prepared
from oz_jupyter.features.prepared.settings import PreparedSettings
from oz_jupyter.features.proactive.feature import ProactiveSettings
from oz_jupyter.features.procedure.design.study import StudyDesign, settings_by_arm

_NOT_PROSE = re.compile(r"(?s)```.*?```|`[^`]*`|\S+://\S+|\S+@\S+|\{\w+\}")
_FEWEST_LETTERS = 15
_SURE = 0.8
_NAMED_KEYS = 8


def other_languages(design: StudyDesign, folder: Path) -> Iterator[Finding]:
    """Yield a warning for each place with text that is not in the language of a condition, unless that is English."""
    found: dict[tuple[str, str, str], list[str]] = {}
    for settings in settings_by_arm(design, {}).values():
        if (words := words_of(settings)).is_english:
            continue
        for where, text in (*_design_texts(design), *_setting_texts(settings), *_file_texts(settings, folder)):
            for passage in re.split(r"\n\s*\n|\n(?=[-*] )", _NOT_PROSE.sub("…", text or "")):
                if other := _other_language(" ".join(passage.split()), words):
                    found.setdefault((where, other, words.name), []).append(" ".join(passage.split()))
    for (where, other, own), passages in found.items():
        quoted = [f'"{passage[:60]}{"…" * (len(passage) > 60)}"' for passage in dict.fromkeys(passages)]
        yield Finding("warning", where, f"This seems to be in {other}, and not in {own}: {', '.join(quoted)}")
    arms = settings_by_arm(design, {}).values()
    yield from dict.fromkeys(finding for settings in arms for finding in _own_words(words_of(settings)))


def _own_words(words: Words) -> Iterator[Finding]:
    if words.is_english:
        return
    base, english = base_of(words.tag), catalogue(ENGLISH)
    if keys := words.missing:
        more = f" and {len(keys) - _NAMED_KEYS} more" * (len(keys) > _NAMED_KEYS)
        what = f"These are left in English: {', '.join(keys[:_NAMED_KEYS])}{more}. `oz words {words.tag}` lists them."
        yield Finding("warning", "words", what)
    if base == "zh" and locale_of(words.tag).script == "Hant" and len(words.own) < len(english):
        yield Finding("warning", "words", f"Oz's Chinese is in simplified characters, and {words.tag} is not.")


def _design_texts(design: StudyDesign) -> Iterator[tuple[str, str | None]]:
    procedure = design.procedure
    yield from (("consent", procedure.consent), ("debrief", procedure.debrief), ("reconsent", procedure.reconsent))
    yield from ((f"the page for {ending!r}", farewell.text) for ending, farewell in procedure.farewells.items())
    yield from (("contact", procedure.contact), ("days", procedure.days.text))
    yield from ((f"task {name}", design.tasks[name].prompt) for name in (*procedure.tasks, procedure.practice) if name)
    for form in design.forms.values():
        asked = (text for q in form.items for text in (q.matrix, q.text, *q.labels, *q.options, q.other))
        yield from ((f"form {form.name}", text) for text in (form.title, form.text, *asked))


def _setting_texts(settings: Settings) -> Iterator[tuple[str, str | None]]:
    pacing, check = pacing_of(settings), LeakSettings.of(settings).leak_check
    yield "greeting", settings.greeting
    yield from (("pacing", text) for text in (pacing.holding if pacing else ()))
    yield from (("speak_first", cue.say) for cue in ProactiveSettings.of(settings).speak_first)
    if not isinstance(replies := CannedSettings.of(settings).canned, str):
        yield from (("canned", canned.text) for canned in replies)
    if check and check.say != IN_ENGLISH("cannot_help"):
        yield "leak_check", check.say


def _file_texts(settings: Settings, folder: Path) -> Iterator[tuple[str, str | None]]:
    """Yield the replies in the files that the settings name. It is the bots who report a file that cannot be read."""
    if isinstance(sheet := CannedSettings.of(settings).canned, str):
        with suppress(OzError):
            yield from ((sheet, canned.text) for canned in read_canned(folder, sheet))
    for file in (backend.file for backend in settings.slots.values() if backend.kind == "script" and backend.file):
        with suppress(OzError):
            script = read_script(folder, file)
            yield from ((file, text) for text in (*(r.reply for r in script.rules), *script.replies, script.default))
    if prepared := PreparedSettings.of(settings).prepared:
        with suppress(OzError):
            changes, _ = read_prepared(folder, prepared, None)
            yield from ((prepared, change.script.reply) for change in changes)


def _other_language(text: str, words: Words) -> str | None:
    """Return the English name of a text's language, if that is plainly not the participant's."""
    base = base_of(words.tag)
    for language in SHIPPED:  # Oz's own words are known, however short.
        keys = [key for key, entry in catalogue(language).items() if entry == text]
        if keys and " " in text and all(words.entry(key) != text for key in keys):
            return Words(language).name
    if sum(map(str.isalpha, text)) < _FEWEST_LETTERS or base not in _known():
        return None
    found, probability = _identifier(base).classify(text)
    return Words(found).name if found != base and probability >= _SURE else None


@cache
def _known() -> frozenset[str]:
    return frozenset(_identifier(None).nb_classes)


@cache
def _identifier(own: str | None) -> Any:
    """With few languages to choose from, a short text is seldom taken for a neighbour of its own."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    if own:
        identifier.set_languages(sorted({own, *SHIPPED}))
    return identifier
