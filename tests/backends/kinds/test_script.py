import pytest

import oz_jupyter as oz
from oz_jupyter.conformance.cases import MESSAGES
from tests.processes import until

RULES = r"""
replies = ["First", "Second"]
default = "Tell me more."

[[rules]]
when = ["are you a person", "human"]
reply = "I’m the assistant."

[[rules]]
pattern = 'sort by (?P<column>\w+)'
reply = 'df.sort_values("{column}"), not {this}'
"""


def scripted(study, folder, name, content):
    (folder / name).write_bytes(content)
    return study.session("P01", backend={"kind": "script", "file": name})


def test_a_rule_comes_before_the_list_and_the_list_before_the_default(study, folder):
    session = scripted(study, folder, "rules.toml", RULES.encode("cp1252"))
    said = ["humanities", "Are  you a PERSON?", "Sort by date", "anything"]
    replies = ["First", "I’m the assistant.", 'df.sort_values("date"), not {this}', "Tell me more."]
    assert [session.send(text).wait_reply(20) for text in said] == replies
    assert {session.send(text).wait_reply(20) for text in MESSAGES} == {"Tell me more."}
    session.reset()
    assert session.send("again").wait_reply(20) == "First"


@pytest.mark.parametrize(
    ("content", "replies"),
    [
        ("One é\r\n\r\nTwo\r\n".encode("utf-8-sig"), ["One é", "Two"]),
        ("---\nOne\n\n  more\n--- \nTwo\n---\n".encode("utf-16"), ["One\n\n  more", "Two"]),
    ],
)
def test_a_list_is_given_in_order_and_then_the_operator_has_the_turn(study, folder, content, replies):
    session = scripted(study, folder, "replies.txt", content)
    assert [session.send("next").wait_reply(20) for _ in replies] == replies
    session.send("next")
    assert "no reply" in until(lambda: study.events().query("kind == 'draft.failed'").data.tolist())[0]["reason"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.toml", "[[rule]]\nreply = 'x'", "Did you mean 'rules'"),
        ("a.toml", "[rules]\nreply = 'x'", "two pairs of brackets"),
        ("a.toml", "[[rules]]\nreply = 'x'\ndefault = 'y'", "In rule 1: Unknown key 'default'"),
        ("a.toml", "[[rules]]\npattern = '('\nreply = 'x'", "In rule 1"),
        ("a.toml", "default = “x”", "straight quotes"),
        ("a.txt", "\n", "no reply"),
        ("a.docx", "", "neither"),
    ],
)
def test_a_mistake_is_told_before_the_session_starts(study, folder, name, content, message):
    with pytest.raises(oz.OzError, match=message):
        scripted(study, folder, name, content.encode())
    assert study.sessions().empty
