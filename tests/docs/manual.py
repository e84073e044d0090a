"""The manual's pages, and the fenced blocks in them."""

from pathlib import Path
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = sorted(ROOT.glob("docs/reference/*.md"))


class Block(NamedTuple):
    page: str
    language: str
    text: str


def blocks_in(pages):
    return [
        Block(page.stem, token.info, token.content)
        for page in pages
        for token in MarkdownIt().parse(page.read_text(encoding="utf-8"))
        if token.type == "fence"
    ]


BLOCKS = blocks_in(PAGES)
# These need more around them. The test that is named reads so many blocks of that language from the page.
RUN_ELSEWHERE = {
    ("architecture", "python"): (1, "test_architecture"),
    ("embedding", "html"): (2, "browser.test_embedding"),
    ("format", "python"): (1, "log.test_session_folder"),
    ("own-backend", "python"): (2, "backends.kinds.test_third_party"),
    ("own-backend", "toml"): (1, "backends.kinds.test_third_party"),
    ("own-interface", "js"): (1, "browser.test_manual"),
    ("sharing", "nginx"): (1, "browser.test_proxy"),
    ("terminal", "sh"): (1, "backends.test_terminal"),
    ("tutorial", "python"): (8, "browser.test_manual"),
}


def blocks(language):
    return [each for each in BLOCKS if each.language == language and each[:2] not in RUN_ELSEWHERE]


def each_block(language):
    return pytest.mark.parametrize("block", blocks(language), ids=lambda block: block.page)


def example(page, language, holding=""):
    [text] = [each.text for each in BLOCKS if each[:2] == (page, language) and holding in each.text]
    return text
