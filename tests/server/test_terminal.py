"""The live terminal and its keyboard, as the server enforces them."""

import base64
import json

import pytest

from oz_jupyter.server.handlers import terminal
from tests.backends.kinds.agents import tmux_of
from tests.processes import until
from tests.wire import Wire

PI = {"kind": "pi", "model": "rehearsal"}
GRANT = {"operator_links_run_code": True}


class Viewer(Wire):
    def tell(self, type, **fields):
        self.socket.send(json.dumps({"type": type, **fields}))
        return self

    def answer(self):
        return self.until(lambda frame: frame["type"] in ("holding", "refused"))

    def sees(self, text):
        def output():
            return b"".join(base64.b64decode(each["data"]) for each in self.frames if each["type"] == "screen")

        while text.encode() not in output():
            self.next()
        return self


@pytest.fixture
def session(study, harnesses):
    session = study.session("P01", backend=PI)
    session.send("[[say marmalade]]").wait_reply(60)
    return session


def look(session, role="operator"):
    return Viewer.of(session.link(role)).tell("look", session="P01")


def logged(study, kind):
    return study.events().query("kind == @kind").data.tolist()


def test_who_may_look_and_who_may_type(study, folder, session):
    study.session("P02", backend=PI)
    with look(session, "participant") as participant, look(session, "observer") as observer, look(session) as one:
        assert participant.answer()["message"] == "That is not available with this link."
        assert "not isolated" in one.sees("marmalade").tell("hold", on=True).answer()["message"]
        session.set(permissions=GRANT)
        assert observer.sees("marmalade").tell("hold", on=True).answer()["type"] == "refused"
        assert "read-only" in one.tell("press", keys="unheld").answer()["message"]
        assert one.tell("hold", on=True).answer() == {"type": "holding", "on": True}
        with look(session) as two:
            assert "another panel" in two.tell("hold", on=True).answer()["message"]
            assert two.tell("press", keys="unheld").answer()["type"] == "refused"
            assert two.tell("look", session="P02").answer()["type"] == "refused"
        # Ctrl-b and c would open a shell, if they reached tmux.
        one.tell("press", keys="\x02c").tell("press", keys="é日本 sk-abcdefghij0123456789abcdef")
        observer.sees("é日本")
        assert len(tmux_of(folder).run("list-panes", "-a")) == 1
        session.set(permissions={})
        assert one.answer() == {"type": "holding", "on": False}
        assert not any(each["type"] == "screen" for each in participant.frames)
    assert [each["keys"] for each in logged(study, "keyboard.pressed")] == ["<Ctrl+B>c", "é日本 <hidden>"]
    assert session.send("[[say clean]]").wait_reply(60) == "clean"
    until(lambda: not tmux_of(folder).run("list-clients"))


def test_esc_ends_the_draft_and_the_keyboard_is_never_left_in_the_way(study, session, monkeypatch):
    session.set(permissions=GRANT, fallback="rehearsal")
    with look(session) as operator:
        session.send("[[slow 600]]")
        operator.sees("line").tell("hold", on=True).answer()
        operator.tell("press", keys="\x1b")
        assert until(lambda: logged(study, "draft.failed"))[0]["cause"] == "interrupted"
        assert logged(study, "keyboard.pressed")[0]["keys"] == "<Esc>"
        monkeypatch.setattr(terminal, "FORGOTTEN_S", 0.1)
        assert session.send("[[say next]]").wait_reply(60) == "next"
        assert operator.answer() == {"type": "holding", "on": False}
        operator.tell("hold", on=True).answer()
    until(lambda: len(logged(study, "keyboard.released")) == 2)
    assert session.turns().status.tolist() == ["answered", "open", "answered"]


def test_a_hold_ends_with_its_agent_and_the_view_follows_the_next(session):
    session.set(permissions=GRANT)
    with look(session) as operator:
        operator.sees("marmalade").tell("hold", on=True).answer()
        session.reset()
        assert operator.answer() == {"type": "holding", "on": False}
        session.send("[[say gooseberry]]")
        assert operator.sees("gooseberry").tell("press", keys="x").answer()["type"] == "refused"
