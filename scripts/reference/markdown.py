"""The pieces of Markdown that the reference's pages share."""

import re
from collections.abc import Iterable, Sequence


def page(title: str, blocks: Iterable[str]) -> str:
    """Return a page of the reference. Declarations link to the guides as if from beside them, one folder up."""
    notice = "<!-- `make reference` writes this page from the declarations in the source. Edit those. -->"
    text = "\n\n".join([f"# {title}", notice, *filter(None, blocks)]) + "\n"
    return re.sub(r"\]\((?=[\w-]+\.md)", "](../", text).replace("](./", "](")


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table, or "" if it has no rows."""
    lines = ["| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join([f"| {' | '.join(head)} |", "|---" * len(head) + "|", *lines]) if lines else ""


def either(words: Sequence[str]) -> str:
    """Return "a, b or c"."""
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
