"""Turns a reply into the pieces that are read aloud."""

import re
from textwrap import wrap

_LONGEST_PIECE = 200
"""Characters. Chrome falls silent in a longer one, and a server's first piece should come soon."""
_MOST_PIECES = 100
_SENTENCE_END = re.compile(r"(?<=[.!?؟])\s+|(?<=[。！？])")


def spoken_pieces(markdown: str) -> list[str]:
    """Return a reply's prose in pieces, without its marks, code blocks or addresses, which are left to the caption."""
    from markdown_it import MarkdownIt

    pieces: list[str] = []
    for block in MarkdownIt("js-default").parse(markdown):
        said = (
            " " if token.type.endswith("break") else token.content
            for token in block.children or ()
            if token.type in ("text", "code_inline", "softbreak", "hardbreak")
        )
        own: list[str] = []
        for sentence in _SENTENCE_END.split(re.sub(r"https?://\S+", "", "".join(said))):
            for part in wrap(sentence, _LONGEST_PIECE):
                fits = own and len(own[-1]) + len(part) < _LONGEST_PIECE
                own.append(f"{own.pop()} {part}" if fits else part)
        pieces += own
    return pieces[:_MOST_PIECES]
