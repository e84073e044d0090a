"""Turns what a model or a person offers as an inline completion into the text that belongs at the cursor."""

import keyword
import re

_FENCE = re.compile(r"^[ \t]*`{3,}(?P<language>[\w+-]*)[ \t]*(?:\n|\Z)|`{3,}\s*\Z", re.MULTILINE)
_NO_KEYWORD = rf"(?!(?:{'|'.join(keyword.kwlist)})\b)"
_NOT_CODE = rf"(?=[^\n:.!]{{0,80}}?\b{_NO_KEYWORD}[a-zA-Z]+ {_NO_KEYWORD}[a-zA-Z`])"
"""Code has no two names in a row, which tells "Here is the code:" from "X is None:"."""
_WORDS = rf"(?:Sure|Certainly|Okay|OK|{_NOT_CODE}[A-Z][a-z'’]*,?(?: (?:[a-zA-Z'’-]+|`[^`\n]+`)[,.!]?){{2,}})"
_LEAD_IN = re.compile(rf"\A\s*(?:{_WORDS}[,.!] )?{_WORDS}:[ \t]*\n*")
_SENTENCE = re.compile(rf"^{_WORDS}[.!?:][ \t]*$", re.MULTILINE)
_TOKEN = re.compile(
    r"""(?P<comment>\#.*)|(?P<quote>\"\"\"|''')(?s:\\.|.)*?(?:(?P=quote)|(?P<unclosed_text>\Z))"""
    r"""|(?P<mark>["'])(?:\\.|.)*?(?:(?P=mark)|(?P<unclosed>$))|(?P<bracket>[][(){}])""",
    re.MULTILINE,
)
_START = re.compile(r"(?<!\w)\w|\W")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_REACH = 2000
"""How much code on each side of the cursor is compared."""
_MOST_CHOICES = 8


def code_in(answer: str, prefix: str) -> str:
    """Return a chat model's answer without its fences and the sentences around the code."""
    answer = answer.replace("\r\n", "\n")
    if fences := list(_FENCE.finditer(answer)):
        before = answer[: fences[0].start()]
        opens = fences[0]["language"] or len(fences) > 1 or not before.strip() or _LEAD_IN.fullmatch(before)
        answer = answer[fences[0].end() : fences[1].start() if fences[1:] else None] if opens else before
    if _in_words(prefix):
        return answer.rstrip()
    answer = _LEAD_IN.sub("", answer)
    prose = (found.start() for found in _SENTENCE.finditer(answer) if not _in_words(prefix + answer[: found.start()]))
    answer = answer[: next(prose, None)].rstrip()
    return found[1] if (found := re.fullmatch(r"\s*`([^`\n]+)`", answer)) else answer


def fit(text: str, prefix: str, suffix: str) -> str:
    """Return the text without what it repeats of the code on either side of the cursor.

    In `df[` a second `df[` may well be meant, so quotes and brackets decide: the best balanced result wins.
    """
    rests = [text[start:] for start in [*_repeats(text, prefix)[:_MOST_CHOICES], 0]]
    choices = [rest[:end] for rest in rests for end in [*_repeated_endings(rest, suffix)[:_MOST_CHOICES], None]]
    if rest_of_line := suffix.partition("\n")[0].strip():  # Last of all, drop whatever comes after that.
        choices += [rest.partition(rest_of_line)[0] for rest in rests]
    before = prefix[max(0, prefix.rfind("\n\n", 0, max(0, len(prefix) - _REACH))) :]
    return min(choices, key=lambda choice: _unbalanced(before + choice + suffix[:_REACH]))


def _repeats(text: str, prefix: str) -> list[int]:
    """Return the lengths of the starts of `text` that the prefix ends with, longest first."""
    window = max(0, len(prefix) - len(text))
    starts = (found.start() for found in _START.finditer(prefix, window))
    repeated = (prefix[start:] for start in starts if text.startswith(prefix[start:]))
    return [len(piece) for piece in repeated if not _is_chance(piece, text, prefix)]


def _is_chance(repeated: str, text: str, prefix: str) -> bool:
    """Return whether sound code could well go on with what it ended in."""
    # A second `=` or `*` is another operator, a second line break an empty line, and a second `0, ` another item.
    if not re.search(r"[\w.,([{ ]", repeated) or re.fullmatch(r"(?: ?-?[\d.]+,)+ ?", repeated):
        return True
    above, _, line = prefix.rpartition("\n")
    if not (line + repeated).strip(" ") and len(line) + _indent(text) <= _indent_after(above):
        return True  # These spaces finish an indentation that is half typed.
    # After `for i`, the space in ` in rows` begins a new word.
    mid_line = prefix.removesuffix(repeated).rpartition("\n")[2].strip()
    return bool(mid_line and re.fullmatch(r" \w+", repeated) and re.match(r"\w", text[len(repeated) :]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _indent_after(code: str) -> int:
    """Return the deepest indentation that the next line of Python would have."""
    last = code.rstrip().rpartition("\n")[2]
    return _indent(last) + 4 * last.endswith(":")


def _repeated_endings(text: str, suffix: str) -> list[int]:
    """Return where each ending of `text` starts that the suffix begins with, in whole words, longest first."""
    starts = (found.start() for found in _START.finditer(text, max(0, len(text) - _REACH)))
    repeated = (start for start in starts if suffix.startswith(text[start:]))
    return [start for start in repeated if not re.match(r"\w\w", suffix[len(text) - start - 1 :])]


def _unbalanced(code: str) -> int:
    """Count the quotes and brackets that have no partner."""
    awaited, faults = [], 0
    for token in _TOKEN.finditer(code):
        if (bracket := token["bracket"]) in _CLOSERS:
            awaited.append(_CLOSERS[bracket])
        elif bracket and awaited[-1:] == [bracket]:
            awaited.pop()
        elif bracket or token["unclosed"] is not None or token["unclosed_text"] is not None:
            faults += 1
    return faults + len(awaited)


def _in_words(code: str) -> bool:
    """Return whether the code ends inside a comment or a string, where a sentence is in place."""
    last = [None, *_TOKEN.finditer(code)][-1]
    if last is None or last.end() < len(code):
        return False
    return any(last[group] is not None for group in ("comment", "unclosed", "unclosed_text"))
