"""Writes the rehearsal model's replies. The same message gets the same reply, which never mentions the script."""

import re
from dataclasses import dataclass

from oz_jupyter.features.language.instruction import language_in
from oz_jupyter.features.language.words import Words

_QUOTED = 80


@dataclass(frozen=True)
class _Voice:
    """A style of reply. Each tuple has a wording for the first draft, and more for the drafts after a rejection."""

    greetings: tuple[str, ...]
    thanks: tuple[str, ...]
    openings: tuple[str, ...]
    advice: str
    closing: str
    done: str = "{report}"


_PLAIN = _Voice(
    greetings=(
        "Hello! You said {quote}. What are you working on today?",
        "Hi there. I got your message, {quote}. How can I help?",
        "Good to meet you. You wrote {quote}, so tell me where you would like to start.",
    ),
    thanks=("You're welcome! Ask me whenever you need more.", "Glad to help.", "Any time. Good luck with the rest!"),
    openings=("You asked: {quote}", "Here is another way to look at {quote}.", "Let me put {quote} more simply."),
    advice=(
        "I would take it in three steps:\n\n"
        "1. **Say what a good result looks like**, in one sentence.\n"
        "2. **Try the smallest case** that could work.\n"
        "3. **Compare** what happened with what you expected."
    ),
    closing="Tell me more and I can be more specific.",
)

_WIZARD = _Voice(
    greetings=(
        "**I AM OZ, THE GREAT AND TERRIBLE!** Who dares to stand before my throne and say {quote}?\n\n"
        "Speak your wish, small traveller, and be *quick* about it!",
        "**SILENCE!** The great and powerful **OZ** has heard your {quote}, and the Emerald City trembles.\n\n"
        "Step into the green fire and name your wish!",
        "**TREMBLE, TRAVELLER!** You come all this way to say {quote} to the mighty **OZ**?\n\nThen ask, if you dare!",
    ),
    thanks=(
        "**OZ ACCEPTS YOUR THANKS.** Now go, before my mercy runs out!",
        "**ENOUGH GROVELLING!** The great Oz was glad to do it.",
        "**BEGONE**, and tell all the land of the generosity of Oz!",
    ),
    openings=(
        "**I AM OZ, THE GREAT AND TERRIBLE!** You dare to ask {quote}? Then hear me!",
        "**SILENCE!** The great and powerful **OZ** knew that you would ask {quote}. Behold!",
        "**THUNDER AND GREEN FIRE!** So you trouble the mighty **OZ** with {quote}? Listen well!",
    ),
    advice=(
        "Three things I demand of you:\n\n"
        "1. **A brain**, to say exactly what you seek.\n"
        "2. **A heart**, to care who it is for.\n"
        "3. **Courage**, to try the smallest step today."
    ),
    closing="*The great Oz has spoken!*",
    done="**BEHOLD, IT IS DONE!** {report}",
)

# The first pattern that the message matches picks the example.
_EXAMPLES = {
    r"error|traceback|exception|bug|debug": (
        "Read the last line of the traceback first, then look at the values that reach that line:",
        'try:\n    result = step(data)\nexcept Exception:\n    print(f"{type(data)=} {data=}")\n    raise',
    ),
    r"plot|chart|histogram|graph": (
        "Count the values, then draw one bar for each:",
        'counts = df["category"].value_counts()\ncounts.plot.bar(title="Rows per category")',
    ),
    r"sort|sorted|sorting": (
        "`sorted` gives a new list, and `key` says what to compare. For a DataFrame, use `sort_values`:",
        'by_date = sorted(rows, key=lambda row: row["date"])\nnewest_first = df.sort_values("date", ascending=False)',
    ),
    r"reverse|reversed": ("A slice with a step of `-1` reverses a list or a string:", "backwards = items[::-1]"),
    r"pandas|dataframe|csv|column|groupby": (
        "Load the table, then group it and summarise each group:",
        'import pandas as pd\n\ndf = pd.read_csv("data.csv")\ndf.groupby("category")["amount"].mean()',
    ),
    r"loop|iterate|list": (
        "A `for` loop visits each item, and `enumerate` counts them for you:",
        'for number, item in enumerate(["brain", "heart", "courage"], start=1):\n    print(number, item)',
    ),
    r"code|python|function|program|def|fibonacci|algorithm": (
        "Put the work in a small function, and try it on a case that you can check:",
        "def fibonacci(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a\n\n\n"
        "assert fibonacci(10) == 55",
    ),
}


def improvise(message: str, system: str, rejected: str | None, shown: str) -> str:
    if (tag := language_in(system)) and not Words(tag).is_english:
        return "\n\n" * bool(shown) + Words(tag)("rehearsal_reply", quote=_quote(message))
    voice = _voice(system)
    if shown:
        return f"\n\n{voice.closing}"
    drafts = _drafts(voice, message)
    before = (rejected or "").strip()
    return drafts[(drafts.index(before) + 1) % len(drafts)] if before in drafts else drafts[rejected is not None]


def announce(report: str, system: str) -> str:
    """Return the report of a change to a project, in the persona's voice."""
    return _voice(system).done.format(report=report)


def _voice(system: str) -> _Voice:
    return _WIZARD if "wizard of oz" in system.lower() else _PLAIN


def _drafts(voice: _Voice, message: str) -> list[str]:
    quote = _quote(message)
    example = next((sample for words, sample in _EXAMPLES.items() if _mentions(words, message)), None)
    if example is None and len(message) < _QUOTED:
        if _mentions(r"thank|cheers|goodbye|bye", message):
            return list(voice.thanks)
        if _mentions(r"hello|hi|hey|greeting|good (morning|afternoon|evening)|who are you", message):
            return [greeting.format(quote=quote) for greeting in voice.greetings]
    body = f"{example[0]}\n\n```python\n{example[1]}\n```" if example else voice.advice
    return [f"{opening.format(quote=quote)}\n\n{body}\n\n{voice.closing}" for opening in voice.openings]


def _mentions(words: str, message: str) -> bool:
    return re.search(rf"\b({words})s?\b", message, re.IGNORECASE) is not None


def _quote(message: str) -> str:
    line = " ".join("".join(char if char.isprintable() else " " for char in message[: _QUOTED * 4]).split())
    short = line if len(line) <= _QUOTED else line[:_QUOTED].rstrip() + "…"
    return "“" + re.sub(r"[\\`*_\[\]<>~&]", r"\\\g<0>", short) + "”"
