import json
import re

import pytest
from websockets.exceptions import InvalidStatus

from oz_jupyter.core.commands import MAX_TEXT
from tests.processes import fetch
from tests.wire import Wire


def test_nothing_backstage_crosses_the_curtain(study, folder):
    (folder / "study.toml").write_text('[backends.MARKER]\nkind = "rehearsal"\n')
    session = study.session("P01", backend="MARKER", level="review", persona="MARKER")
    with Wire.of(session.link()) as participant:
        turn = session.send("hello")
        rejected = turn.wait_draft(30)
        turn.reject("MARKER")
        turn.wait_draft(30)
        session.log("remark", text="MARKER")
        session.set(deadline_s=99)
        turn.approve("Shown.")
        for request in ({"type": "approve"}, {"type": "nonsense"}, {"type": "send", "text": 3}):
            assert participant.ask(**request)["type"] == "refused"
        assert participant.transcript() == [("you", "hello"), ("assistant", "Shown.")]
    received = "".join(participant.raw)
    assert rejected not in json.dumps(participant.frames, ensure_ascii=False)
    assert not re.search("MARKER|draft|backend|level|operator|wizard|review|approve|rehearsal|P01", received, re.I)


def test_a_participants_frames_are_the_same_whoever_wrote_the_reply(study):
    def frames(session, answer):
        with Wire.of(session.link()) as participant:
            participant.ask("send", id="same", text="[[say Hello.]]")
            answer(session)
            participant.catch_up()
        return participant.raw

    def after_two_rejections(session):
        with Wire.of(session.link("operator")) as operator:
            for action in ("reject", "reject", "approve"):
                while operator.ask(action, turn=1)["type"] != "ack":
                    operator.catch_up()

    by_hand = frames(study.session("P01"), lambda session: session.reply("Hello."))
    assert frames(study.session("P02", backend="rehearsal", level="review"), after_two_rejections) == by_hand


def test_an_operators_link_cannot_bring_in_a_harness_that_the_study_has_not_named(study, folder):
    (folder / "study.toml").write_text('[backends.coder]\nkind = "pi"\n')
    session = study.session("P01", backend={"kind": "pi", "model": "rehearsal"}, level="manual")
    with Wire.of(session.link("operator")) as operator:
        offered = operator.first["sessions"][0]["backends"]
        assert offered == ["human", "rehearsal", "pi (rehearsal)", "coder"]
        assert operator.ask("switch", backend="claude")["type"] == "refused"
        assert [operator.ask("switch", backend=each)["type"] for each in offered] == ["ack"] * 4


def test_a_client_resumes_from_its_position_and_a_resend_counts_once(study):
    session = study.session("P01")
    with Wire.of(session.link()) as first:
        first.ask("send", id="a", text="one")
        session.reply("ONE")
        position = first.until(lambda frame: frame.get("working") is False)["position"]
        first.ask("send", id="b", text="two")
    with Wire.of(session.link(), position=position) as second:
        assert second.ask("send", id="b", text="two")["type"] == "ack"
        assert not second.first["fresh"]
        assert second.transcript() == [("you", "two")]
    assert study.turns().prompt.tolist() == ["one", "two"]


def test_bad_input_is_refused_and_the_socket_carries_on(study):
    with Wire.of(study.session("P01").link()) as participant:
        assert "too long" in participant.ask("send", text="x" * (MAX_TEXT + 1))["message"]
        assert "empty" in participant.ask("send", text=" \n")["message"]
        assert participant.ask("send", text="\ud83d")["type"] == "refused"
        for junk in ("", "[]", "{", b"\xff", "[" * 100_000):
            participant.socket.send(junk)
            assert participant.next()["type"] == "refused"
        for depth in (150, 190, 400):
            participant.ask("send", text="deep", data=json.loads("[" * depth + "]" * depth))
        assert participant.ask("send", text="fine")["type"] == "ack"
        assert participant.transcript()[-1] == ("you", "fine")
    assert study.turns().prompt.tolist()[-1] == "fine"


def test_a_wrong_token_opens_nothing(study):
    link = study.session("P01").link()
    for wrong in (link[:-1], link.partition("#")[0]):
        with Wire.of(wrong) as stranger:
            assert (stranger.first["type"], stranger.first["retry"]) == ("denied", False)


def test_a_page_from_another_site_cannot_connect(study):
    with pytest.raises(InvalidStatus, match="403"):
        Wire.of(study.session("P01").link(), origin="https://other.example")


def test_the_listener_serves_its_pages_and_no_other_route(study):
    address = study.session("P01").link().partition("/chat")[0]
    assert {fetch(f"{address}/{path}")[0] for path in ("", "chat/", "chat/app.js", "console/")} == {200}
    for path in ("api/contents", "lab", "login", "socket", "oz/socket", "chat/..", "chat/..%2f..%2f__init__.py"):
        assert fetch(f"{address}/{path}")[0] in (403, 404)
