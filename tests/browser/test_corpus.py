"""Real models' replies, as the panel draws them."""

import csv
import re
import textwrap
from pathlib import Path

import pytest
from playwright.sync_api import expect

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpora" / "realhumaneval_chat.csv"
DRAWN = """rows => rows.map(row => {
    const prose = row.cloneNode(true);
    prose.querySelectorAll('.cx-code').forEach(block => block.remove());
    const code = [...row.querySelectorAll('pre code')].map(each => each.textContent);
    const links = [...row.querySelectorAll('a')].map(each => each.href).join(' ');
    return {code, prose: prose.textContent + links, overflows: row.scrollWidth > row.clientWidth};
})"""

pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(not CORPUS.exists(), reason="../shared, which holds the corpus, is absent"),
]


def as_meant(reply):
    """Its prose and its blocks of code. A fence with a language always opens one, and the reply's end closes it."""
    prose, blocks, inside = [], [], False
    for line in reply.split("\n"):
        if fence := re.fullmatch(r"\s*```\s*(\w*)\s*", line):
            inside = bool(fence[1]) or not inside
            blocks += [[]] * inside
        else:
            (blocks[-1] if inside else prose).append(line)
    return "\n".join(prose), ["\n".join(block) for block in blocks]


def tidy(code):
    return textwrap.dedent("\n".join(line.rstrip() for line in code.split("\n"))).strip()


def test_every_real_reply_keeps_its_code_as_code_and_its_words(study, visit):
    with CORPUS.open(encoding="utf-8", newline="") as file:
        replies = [row["response"] for row in csv.DictReader(file)]
    assert (len(replies), sum(each.count("```") % 2 for each in replies)) == (522, 51)
    session = study.session("P01")
    for reply in replies:
        session.reply(reply)
    chat = visit(session.link(), viewport={"width": 360, "height": 700})
    for _ in range(2):
        chat.button("Show earlier").click()
    expect(chat.replies).to_have_count(522)
    wrong = {}
    for number, (reply, drawn) in enumerate(zip(replies, chat.replies.evaluate_all(DRAWN), strict=True)):
        prose, blocks = as_meant(reply)
        everything = "\n".join([drawn["prose"], *drawn["code"]])
        faults = {
            "code": [block[:60] for block in map(tidy, blocks) if block and block not in map(tidy, drawn["code"])],
            "words": [word for word in re.findall(r"[A-Za-z_]\w+", prose) if word not in everything],
            "fence": "```" in everything,
            "overflows": drawn["overflows"],
        }
        if any(faults.values()):
            wrong[number] = {name: found for name, found in faults.items() if found}
    assert wrong == {}
