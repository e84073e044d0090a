"""How a reviewer is told to give its verdict, and how that is read."""

import re

from oz_jupyter.model.schema import split

INSTRUCTION = (
    "You review another writer's reply before it is sent, and nothing that you write reaches the person. Each message "
    "comes with that reply as `draft_to_review`. Say briefly what must change, if anything. Then end with one line "
    "that is exactly `VERDICT: APPROVE` or `VERDICT: REVISE`."
)
_LINE = re.compile(r"[\s>*_`#-]*verdict[\s*_`]*:[\s*_`]*(approve|revise)d?[\s*_`.!]*", re.IGNORECASE)


def read_verdict(review: str) -> tuple[bool, str] | None:
    """Whether it approves, and its notes. None unless its first or last line says so, and none says otherwise."""
    words, data = split(review)
    if isinstance(data, dict) and str(data.get("verdict")).lower() in ("approve", "revise"):
        return str(data["verdict"]).lower() == "approve", str(data.get("notes") or words)
    lines = review.strip().split("\n")
    said = {at: found[1].lower() for at, line in enumerate(lines) if (found := _LINE.fullmatch(line))}
    if len(set(said.values())) != 1 or not said.keys() & {0, len(lines) - 1}:
        return None
    return "approve" in said.values(), "\n".join(line for at, line in enumerate(lines) if at not in said).strip()
