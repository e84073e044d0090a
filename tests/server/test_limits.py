"""Past each limit, a link is refused in words, and everybody else carries on."""

import json
from contextlib import ExitStack
from urllib.request import ProxyHandler, build_opener

import pytest
from websockets.exceptions import ConnectionClosed

from oz_jupyter.core.commands import MAX_UNANSWERED
from oz_jupyter.server import limits, network
from oz_jupyter.server.protocol import MAX_FRAME
from tests.processes import fetch
from tests.wire import Wire


@pytest.fixture
def session(study):
    return study.session("P01")


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def test_data_up_to_the_nesting_limit_comes_back_and_deeper_is_refused(session):
    deepest = nested(limits.MAX_NESTING - 1)  # The request is one level itself.
    with Wire.of(session.link()) as participant, Wire.of(session.link("operator")) as operator:
        assert "nested too deeply" in participant.ask("send", text="no", data=[deepest])["message"]
        assert participant.ask("send", text="[" * 1000, data=deepest)["type"] == "ack"
        operator.until(lambda frame: frame.get("turns"))
    assert session.turns().prompt_data.tolist() == [deepest]


def test_a_frame_over_the_limit_closes_its_socket_with_the_reason(session):
    with Wire.of(session.link()) as participant, pytest.raises(ConnectionClosed) as closed:
        participant.ask("send", text="big", data="x" * MAX_FRAME)
    assert closed.value.rcvd is None or closed.value.rcvd.code == 1009
    with Wire.of(session.link()) as participant:
        assert participant.transcript() == []


def test_a_seat_that_floods_is_refused_on_all_its_sockets_and_no_other_seat_is(session, monkeypatch):
    monkeypatch.setattr(limits, "BURST", 30)
    monkeypatch.setattr(limits, "PER_SECOND", 0.001)
    with Wire.of(session.link()) as first, Wire.of(session.link()) as second:
        answers = [each.ask("send", text="hello").get("message") for each in (first, second) * 20]
    assert answers == [None] * 30 + [limits.TOO_FAST] * 10
    with Wire.of(session.link("operator")) as operator:
        assert operator.ask("reply", text="Hi.")["type"] == "ack"
    assert len(session.turns()) == 30


def test_unanswered_messages_are_limited_until_stop_is_pressed(session):
    with Wire.of(session.link()) as participant:
        assert {participant.ask("send", text="hello")["type"] for _ in range(MAX_UNANSWERED)} == {"ack"}
        assert "Too many messages" in participant.ask("send", text="hello")["message"]
        participant.ask("stop")
        assert participant.ask("send", text="hello")["type"] == "ack"


def test_one_link_cannot_take_every_socket(study, session, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SOCKETS_OF_A_SEAT", 3)
    monkeypatch.setattr(limits, "MAX_SOCKETS", 5)  # The study's own client has one.
    links = [session.link()] * 4 + [session.link("operator")] * 2
    with ExitStack() as opened:
        firsts = [opened.enter_context(Wire.of(link)).first for link in links]
    assert [first["type"] for first in firsts] == ["chat", "chat", "chat", "denied", "backstage", "denied"]
    assert (firsts[3]["message"], firsts[3]["retry"]) == (limits.TOO_MANY, True)


def test_a_public_name_is_answered_only_once_the_study_is_shared_at_it(study, session):
    page = session.link().partition("#")[0]
    assert {fetch(page, Host=name)[0] for name in ("localhost:1", "192.0.2.1", "laptop.local", "[::1]:1")} == {200}
    status, body = fetch(page, Host="study.example.org")
    assert (status, b"not been shared at this address" in body) == (403, True)
    study.share("https://study.example.org/pilot")
    assert [fetch(page, Host=name)[0] for name in ("study.example.org", "other.example.org")] == [200, 403]


@pytest.mark.parametrize(("page", "framed"), [("chat", True), ("console", False), ("class", False)])
def test_a_page_loads_only_its_own_files_and_only_the_participants_may_be_framed(session, page, framed):
    with build_opener(ProxyHandler({})).open(f"{session.link().partition('/chat')[0]}/{page}/") as response:
        policy = dict(each.split(" ", 1) for each in response.headers["Content-Security-Policy"].split("; "))
    assert [policy[f"{each}-src"] for each in ("default", "script", "connect")] == ["'none'", "'self' blob:", "'self'"]
    assert ("frame-ancestors" not in policy) == framed


def test_a_name_of_this_computer_opens_its_port_and_another_computers_does_not(monkeypatch):
    monkeypatch.setattr(network, "own_addresses", lambda: ["192.0.2.1"])
    monkeypatch.setattr("socket.gethostbyname", {"lab.example.edu": "192.0.2.1", "far.example.edu": "192.0.2.2"}.get)
    addresses = ["http://lab.example.edu:8123", "http://far.example.edu:8123", "https://lab.example.edu:8123"]
    assert [network.leads_here(each, 8123) for each in addresses] == [True, False, True]
