"""Takes a model's reasoning out of its reply, where a server has left it in the text."""

import re
from typing import Literal

Opening = Literal["plain", "in thought", "unknown"]
"""Some chat templates end in the opening tag, so a reply begins in mid-thought, and only a closing tag shows that."""

_NAMES = ("think", "thinking", "thought", "reasoning", "seed:think")
_PAIRS = {
    **{f"<{name}>": f"</{name}>" for name in _NAMES},
    "[think]": "[/think]",  # Magistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThinker
    "<|start_thinking|>": "<|end_thinking|>",  # Command
    "<|channel>thought": "<channel|>",  # Gemma
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",  # gpt-oss
}
_TAGS = (*_PAIRS, *_PAIRS.values())
_LONGEST_TAG = max(map(len, _TAGS))
_ANY_TAG = "|".join(map(re.escape, _TAGS))
_TAG = re.compile(_ANY_TAG, re.I | re.A)
_PIECE = re.compile(
    r"(?P<code>^[ \t>]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?s:.*?)\n[ \t>]*(?P=fence)"
    r"|(?<!`)(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)(?!`)"
    r"|(?<=\S\n\n)(?:(?: {4}|\t)[^\n]*\n?)+"
    rf"|(?P<quote>[\"'])(?:{_ANY_TAG})(?:[^\n\"']*(?:{_ANY_TAG}))?(?P=quote))"
    rf"|(?P<unclosed>^[ \t>]*(?:`{{3}}|~{{3}})|[`\"'](?=[^\n]*\Z))"
    rf"|(?P<tag>{_ANY_TAG})",
    re.I | re.M | re.A,
)
_IN_A_SENTENCE = re.compile(rf"(?<=\w )(?i:{_ANY_TAG})(?:[.,;:)?]| [a-z])")
_BLANK_LINES = re.compile(r"\A\s*\n")
_SPACE = re.compile(r"\s*\n|[ \t]*")

# A reply that opens like this is not streamed, whatever is known of its writer.
_THOUGHTS = (
    *(f"{word}, {more}" for word in ("okay", "ok", "alright") for more in ("so ", "let", "the user", "i need")),
    *("the user ", "user asks", "user wants", "we need to ", "we must ", "we are given", "we are asked", "hmm"),
    *("i need to ", "i must ", "i should ", "let me think", "first, i need", "first, the user", "thinking process"),
    *("嗯", "好的，用户", "好的，我现在", "用户"),
)


def without_reasoning(text: str) -> str:
    """Return a finished reply less its reasoning. A tag in code or between quotes is part of the reply."""
    return _read(text, finished=True) or ""


def opening_of(text: str) -> Opening:
    """Return how a finished reply opens."""
    return "in thought" if _read(text, finished=False) is None else "plain" if text.strip() else "unknown"


class ReasoningFilter:
    """Passes on as much of a reply in the making as is sure not to be reasoning."""

    def __init__(self, expected: Opening) -> None:
        self._expected = expected
        self._text = ""
        self._passed = ""
        self._tagged = False
        self._after_thought = False

    def came_apart(self) -> None:
        """Note that the server sends the reasoning apart from the text."""
        self._expected = "plain"
        self._after_thought = self._after_thought or not self._text.strip()

    def finish(self, draft: str) -> str:
        """Return the whole reply, which begins with all that was passed on."""
        return without_reasoning(self._trimmed(draft))

    def _trimmed(self, text: str) -> str:
        """A server that takes the reasoning out leaves the blank lines that followed it."""
        return _BLANK_LINES.sub("", text) if self._after_thought else text

    def add(self, piece: str) -> str:
        """Return what more can be shown, now that `piece` has come."""
        self._text += piece
        text = self._trimmed(self._text)
        self._tagged = self._tagged or bool(_TAG.search(text[-len(piece) - _LONGEST_TAG :]))
        start = text[:200].lstrip().lower()
        plain = self._expected == "plain" or (self._expected == "unknown" and start.startswith(tuple(_PAIRS)))
        if not plain or any(start.startswith(words) or words.startswith(start) for words in _THOUGHTS):
            return ""
        text = text[: len(text) - _begun_tag(text)]
        safe = _read(text, finished=False) if self._tagged else text
        if safe is None or not safe.startswith(self._passed):
            return ""
        more, self._passed = safe[len(self._passed) :], safe
        return more


def _begun_tag(text: str) -> int:
    """Return how many of the last characters could be the start of a tag."""
    end = text[-_LONGEST_TAG:]
    for at, letter in enumerate(end):
        if letter in "<[◁" and any(tag.startswith(end[at:].lower()) and len(tag) > len(end) - at for tag in _TAGS):
            return len(end) - at
    return 0


def _read(text: str, *, finished: bool) -> str | None:
    """Return the reply's own words. For an unfinished one, only what is certain, or None if nothing is."""
    if not _TAG.search(text):
        return text
    kept, at = "", 0
    while found := _PIECE.search(text, at):
        if found["unclosed"] and not finished and (later := _TAG.search(text, found.end())):
            return kept + text[at : later.start()]  # Whether that tag is in code is not known yet.
        if not found["tag"]:
            kept, at = kept + text[at : found.end()], found.end()
            continue
        kept, at = kept + text[at : found.start()], found.end()
        if (closing := _PAIRS.get(found["tag"].lower())) is None:
            if _IN_A_SENTENCE.match(text, found.start()):
                kept += found["tag"]
                continue
            if not finished:
                return None  # After a tool's result it will begin in mid-thought again.
            kept = ""
        elif end := re.compile(rf"(?<!`){re.escape(closing)}|{re.escape(closing)}(?!`)", re.I).search(text, at):
            at = end.end()
        elif finished and kept.rpartition("\n")[2].strip() and not text[at : at + 1].isalnum():
            kept += found["tag"]  # A sentence about the tag.
            continue
        else:
            return kept.rstrip() if finished else kept
        if not kept or kept[-1].isspace():
            if not text[at:].strip():
                return kept.rstrip() if finished else kept
            kept = kept if kept.strip() else ""
            at = space.end() if (space := _SPACE.match(text, at)) else at
    return kept + text[at:]
