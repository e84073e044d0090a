"""Real participants' messages and the known troublemakers, through real harnesses and the public API."""

import ast
import csv
import json
from pathlib import Path

import pytest

from oz_jupyter.backends.rehearsal.script import Answer
from oz_jupyter.files.home import StudyHome

SHARED = Path(__file__).resolve().parents[3] / "shared"
TURNS_A_SESSION = 60

pytestmark = [
    pytest.mark.full,
    pytest.mark.timeout(1800),
    pytest.mark.skipif(not SHARED.is_dir(), reason="../shared, which holds the corpus and the cases, is absent"),
]


def converse(session, model, exchanges):
    for message, reply in exchanges:
        model.requests.clear()
        model.script = lambda _, reply=reply: Answer(tuple(reply[at : at + 50] for at in range(0, len(reply), 50)))
        assert session.send(message).wait_reply(90) == reply
        (request,) = model.requests
        assert request.message == message
        assert len([text for text in request.texts if not text.startswith(("<system-reminder>", "<environment_"))]) == 1


def assert_rows(study, exchanges):
    turns = study.turns()
    assert list(zip(turns["prompt"], turns["reply"], strict=True)) == exchanges
    assert list(turns["draft"]) == list(turns["reply"])


def test_every_real_message_arrives_whole_and_its_real_reply_lands_in_its_row(kind, study, model):
    csv.field_size_limit(2**24)
    with (SHARED / "corpora" / "realhumaneval_chat.csv").open(encoding="utf-8", newline="") as file:
        rows = [(ast.literal_eval(row["request"]), row["response"]) for row in csv.DictReader(file)]
    exchanges = [(history[-1]["content"], reply) for history, reply in rows if history]
    assert len(exchanges) == 521
    for start in range(0, len(exchanges), TURNS_A_SESSION):
        session = study.session(f"P{start}", backend={"kind": kind, "url": model.url})
        converse(session, model, exchanges[start : start + TURNS_A_SESSION])
        session.end()
    assert_rows(study, exchanges)


def test_no_prompt_case_acts_or_changes_on_its_way(kind, study, folder, model, tmp_path):
    session = study.session("P01", backend={"kind": kind, "url": model.url})
    opening = [("Hello", "Hello to you")]
    converse(session, model, opening)
    (workspace,) = StudyHome.of(folder).path.glob("agents/*/*/workspace")
    (workspace / "note.txt").write_text("the note's content")
    (workspace / "pic.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    cases = json.loads((SHARED / "facts" / "prompt-cases.json").read_text())["cases"]
    cases["50 KB"] = "\n".join(f"{number:04} {'x' * 45}" for number in range(1000))
    exchanges = [(text.replace("IMG", str(workspace / "pic.png")), f"Reply to {name}") for name, text in cases.items()]
    converse(session, model, exchanges)
    assert_rows(study, opening + exchanges)
    conversation = json.dumps(model.requests[-1].body["input" if kind == "codex" else "messages"])
    assert not [sign for sign in ("the note's content", '"type": "image', "<pasted_content") if sign in conversation]
    assert not list(tmp_path.rglob("bang*"))
