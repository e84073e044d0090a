"""`oz words`, which lists what a participant can read."""

import io
import json
import sys
from typing import Annotated

import typer

from oz_jupyter.features.language.catalogue import ENGLISH, SHIPPED, Entry, base_of, catalogue
from oz_jupyter.features.language.words import words_in

_HELP = "A language's code, such as de. One that Oz has no words for lists the English, to translate."


def words(language: Annotated[str, typer.Argument(help=_HELP)] = ENGLISH) -> None:
    """List every text that Oz shows a participant, as a table to copy into study.toml and reword."""
    chosen = words_in({"language": language})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # TOML is UTF-8, also when Windows sends it to a file.
    if base_of(chosen.tag) not in SHIPPED:
        print(f"# Oz has no words in {chosen.name}. Translate these, and keep each placeholder in its braces.")
    elif not chosen.is_english:
        print("# A language model translated these. Have a fluent speaker check them before use.")
    print("[assistant.words]")
    for key, english in catalogue(ENGLISH).items():
        entry = chosen.entry(key)
        print(f"{key} = {_as_toml(entry)}" + f"  # {_as_toml(english)}" * (entry != english))


def _as_toml(entry: Entry) -> str:
    if isinstance(entry, str):
        return json.dumps(entry, ensure_ascii=False)
    return "{" + ", ".join(f"{form} = {_as_toml(text)}" for form, text in entry.items()) + "}"
