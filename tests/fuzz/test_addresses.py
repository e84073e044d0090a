"""Only text is parsed here. Nothing is looked up or connected to."""

import ipaddress
import socket
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from oz_jupyter import OzError
from oz_jupyter.core.links import split_link
from oz_jupyter.features.procedure.addresses import SLOTS, check_address, filled
from oz_jupyter.features.procedure.design.procedure import PRACTICE
from oz_jupyter.server.network import is_local_name, tunnel_address
from tests.fuzz.inputs import fuzz, outcome, spliced, texts

SEAT = "0123456789abcdef" * 2
pieces = texts(*"/:@[]#?.\\ {}%", "::1", ":99999", ":80", "٣", "℀", "a.example", "chat/", "{code}", most=3)
addresses = st.sampled_from(["https://a.example/lab", "http://[::1]:8000", "http://127.0.0.1:80/"]).flatmap(
    lambda valid: spliced(valid, pieces)
)
labels = st.lists(st.sampled_from(["a", "1", "127", "localhost", "local", "lan", "test", "home", "arpa"]), min_size=1)


@fuzz(200)
@given(addresses, st.sampled_from(["chat", "console", "class"]))
@example("https://[:]", "chat")
@example("https://a.example:99999", "chat")
@example("https://a.example:٣", "chat")
@example("https://hub.example/user/ann@uni.example/proxy/8000", "chat")
def test_a_tunnels_address_is_refused_in_words_or_gives_links_that_open(written, page):
    if address := outcome(tunnel_address, written):
        assert tunnel_address(address) == address
        parts = urlsplit(address)
        assert parts.hostname and (parts.port is None or parts.port < 2**16)
        assert split_link(f"{address}/{page}/#{SEAT}") == (f"{address}/{page}/", SEAT, None)


@fuzz(200)
@given(spliced(f"https://a.example:80/lab/chat/#{SEAT[:4]}", pieces))
@example("https://a.example@b.example/chat/#ab")
@example("https:///chat/#ab")
def test_a_links_seat_goes_to_the_host_that_it_shows_and_never_in_the_address(link):
    if found := split_link(link):
        before, seat = link.split("#")
        host = before.split("/")[2]
        assert (found.page, found.token) == (before, seat)
        assert host and "@" not in host and "?" not in before


@fuzz(60)
@given(labels, st.sampled_from(["com", "org", "de", "plan", "contest", "1.io", "xn--p1ai"]), st.sampled_from(["", "."]))
def test_no_name_that_a_stranger_could_register_is_local(labels, ending, dot):
    name = ".".join([*labels, ending])
    assert is_local_name(name + dot) == (name == socket.gethostname().lower())


@fuzz(40)
@given(st.ip_addresses(), labels)
def test_a_number_or_a_name_that_is_never_public_is_local(address, labels):
    assert is_local_name(f"[{address}]" if isinstance(address, ipaddress.IPv6Address) else str(address))
    assert is_local_name(".".join([*labels, "localhost"]))


@fuzz(200)
@given(spliced("https://a.example/s?id={participant}&c={code}", pieces), texts(*"/:@#?&={}.", most=4))
@example("https://a.example/s?id={participant", "P01")
@example("https://[a.example/", "P01")
@example("https://a.example:port/", "P01")
@example("https://:80/", "P01")
def test_a_surveys_address_is_refused_in_words_or_leads_everyone_to_one_host(address, value):
    def accepted():
        check_address("url", address)
        return True

    if outcome(accepted):
        result = filled(address, dict.fromkeys(SLOTS, value))
        before, after = urlsplit(address), urlsplit(result)
        assert after.hostname and (after.hostname, after.port) == (before.hostname, before.port)
        assert result.count("{") == result.count("}")


@fuzz(40)
@given(st.lists(texts(*"&=+%#{}", "{code}", " ", most=4).filter(bool), min_size=len(SLOTS), max_size=len(SLOTS)))
def test_a_survey_reads_each_value_as_it_was_given(values):
    given = dict(zip(SLOTS, values, strict=True))
    address = filled("https://a.example/?" + "&".join(f"{slot}={{{slot}}}" for slot in SLOTS), given)
    assert parse_qs(urlsplit(address).query) == {slot: [value] for slot, value in given.items()}


def test_a_slot_that_is_left_open_is_named_as_the_mistake():
    with pytest.raises(OzError, match="brace"):
        check_address("url", "https://a.example/?id={participant")


def test_the_practice_block_is_told_from_no_block():
    assert [filled("{block}", {"block": each}) for each in (PRACTICE, None)] == ["0", ""]
