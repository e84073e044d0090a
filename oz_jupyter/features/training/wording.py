"""Compares a trainee's words with those of an answer key."""

import re


def plain(text: str) -> str:
    """Return the text with straight quotes, since phones curl theirs."""
    return text.translate(str.maketrans("‘’“”", "''\"\""))


def same_answer(reply: str, answer: str) -> bool:
    """Return whether two answers differ only in what cannot change the meaning. In code, case and indentation can."""
    if "\n" in answer.strip():
        return reply.strip() == answer.strip()
    if "`" not in answer:
        reply, answer = reply.casefold(), answer.casefold()
    return bool(answer.strip()) and _bare(reply) == _bare(answer)


def overlap(reply: str, reference: str) -> float:
    """Return Dice's coefficient of their words."""
    ours, theirs = (set(re.findall(r"\w+", text.casefold())) for text in (reply, reference))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _bare(text: str) -> str:
    return " ".join(plain(text).replace("`", "").split()).rstrip(".!")
