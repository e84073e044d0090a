"""Finds the code in a reply."""

from oz_jupyter.core.parts import EditPart, Parts, only, text_of


def code_of(parts: Parts) -> str:
    """Return a reply's Python blocks, or if it has none its unlabelled ones, and its edits of code cells."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().parse(text_of(parts).lstrip())
    fences = [(token.info.strip().lower(), token.content) for token in tokens if token.type == "fence"]
    python = [code for label, code in fences if label.startswith(("py", "ipy"))]
    blocks = python or [code for label, code in fences if not label]
    return "\n".join([*blocks, *(edit.new for edit in only(EditPart, parts) if edit.cell_type == "code")])
