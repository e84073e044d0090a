"""Joins a reply to the part of it that the participant already has, since shown text is never taken back."""

import re

_MOST_REPEATED = 1000
"""Lines. Each that is tried copies all that follows it."""


def _spliced(shown: str, text: str) -> str | None:
    """Return the whole reply, if `text` opens with the last lines of `shown`.

    A backend is asked to repeat the last line, since only an overlap says whether the cut fell inside a word.
    """
    if not shown or text.startswith(shown):
        return None
    starts = [text.lstrip()]
    if _open_fence(shown) and text.lstrip().startswith(("```", "~~~")):
        starts.append(text.lstrip().partition("\n")[2].lstrip())  # Models tend to open the code block again.
    for line in list(re.finditer(r"^[ \t]*(?=\S)", shown, re.MULTILINE))[-_MOST_REPEATED:]:
        for start in starts:
            if start.startswith(shown[line.end() :]):
                return shown[: line.end()] + start
    return None


def continued(shown: str, text: str, *, by_hand: bool) -> str:
    """Return `shown` followed by `text`. A backend carries on inside an open code block; a person starts afresh."""
    if text.startswith(shown):
        return text
    gap = separator(shown) if by_hand else "\n\n"
    return shown + gap + text if text else shown + gap.removesuffix("\n\n")


def joined_draft(shown: str, text: str, *, by_hand: bool = False) -> str:
    """Return the whole reply that a draft makes, less what it only repeats of the shown text."""
    return _spliced(shown, text) or continued(shown, text, by_hand=by_hand)


def separator(shown: str) -> str:
    """Return what goes between shown text and the operator's own words. It closes an open code block."""
    fence = _open_fence(shown)
    return f"\n{fence}\n\n" if fence else "\n\n" if shown else ""


def _open_fence(markdown: str) -> str | None:
    """The line that would close the code block which the text ends in."""
    opened = None
    for indent, marks, rest in re.findall(r"^( *)(`{3,}+|~{3,}+)([^`\n]*)$", markdown, re.MULTILINE):
        if opened is None:
            opened = indent + marks
        elif marks.startswith(opened.strip()) and not rest.strip():
            opened = None
    return opened
