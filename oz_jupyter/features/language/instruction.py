"""Tells an agent which language to reply in."""

import re

from oz_jupyter.features.language.words import Words

_OPENING = "The participant's language is"


def instruction(words: Words) -> str:
    """Return the sentences for an agent's instructions."""
    return (
        f"{_OPENING} {words.name} ({words.tag}). Unless you are told otherwise, write all that they will read in it, "
        "including plans and progress."
    )


def language_in(instructions: str) -> str | None:
    """Return the tag that `instruction` put there, for a model that is only a script."""
    found = re.search(rf"{_OPENING} [^\n]{{1,80}}? \(([\w-]+)\)\. Unless", instructions)
    return found[1] if found else None
