import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Permit, Reply, Switch
from oz_jupyter.core.events.agents import PermissionAsked
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.permissions import Action, Permissions, judge
from oz_jupyter.core.written import parse
from tests.core.play import Play

SANDBOXED = {"kind": "pi", "runs_in": "sandbox"}


def shell(command):
    return Action("shell", "Bash", subjects=(command,))


def read(*paths):
    return Action("read", "Read", subjects=paths, harmless=not any(path.startswith("/") for path in paths))


ORDER = Action("application", "order")


@pytest.mark.parametrize(
    ("permissions", "action", "verdict"),
    [
        ({}, read("notes.txt"), "allow"),
        ({}, read("/etc/passwd"), "ask"),
        ({}, shell("cat notes.txt"), "ask"),
        ({}, Action("other", "WebFetch"), "ask"),
        ({"allow": "webfetch"}, Action("other", "WebFetch"), "allow"),
        ({"allow": ["shell(ls *)"]}, shell("ls"), "allow"),
        ({"allow": ["Bash(ls *)"]}, shell("ls -l data"), "allow"),
        ({"allow": ["shell(ls *)"]}, shell("lsof"), "ask"),
        *[({"allow": ["shell(ls *)"]}, shell(f"ls {more}"), "ask") for more in ("; rm x", "$(rm x)", "> x", "\nrm x")],
        ({"allow": ["shell(ls | wc)"]}, shell("ls | wc"), "allow"),
        ({"allow": ["read(/data/*)"]}, read("/data/a/b.csv", "/data"), "allow"),
        ({"allow": ["read(/data/*)"]}, read("/data/link", "/etc/passwd"), "ask"),
        ({"allow": ["read(*.csv)"]}, read("/home/me/pay.csv"), "ask"),
        ({"deny": ["read(answers/*)"]}, read("answers/1.py"), "deny"),
        ({"deny": ["edit"]}, Action("write", "Edit", subjects=("a",), harmless=True), "deny"),
        ({"allow_everything_on_this_computer": True}, shell("rm x"), "allow"),
        ({"allow_everything_on_this_computer": True, "deny": ["shell(rm *)"]}, shell("cd .. && rm x"), "deny"),
        ({"allow": ["*"]}, shell("rm x"), "ask"),
        ({}, ORDER, "ask"),
        ({"deny": ["mcp__oz__order"]}, ORDER, "deny"),
        ({"deny": ["Grep"]}, Action("read", "Grep", harmless=True), "deny"),
        ({"allow": ["Grep"]}, Action("read", "Grep", subjects=("/etc",)), "ask"),
        ({"allow_everything_on_this_computer": True}, ORDER, "ask"),
        ({"allow": ["order"]}, ORDER, "allow"),
    ],
)
def test_on_the_bare_machine_at_review(permissions, action, verdict):
    assert judge(parse(Permissions, permissions), action, isolated=False, automatic=False) == verdict


def test_a_sandbox_can_be_opened_by_one_rule_and_auto_runs_application_tools():
    assert judge(parse(Permissions, {"allow": ["*"]}), shell("a; b"), isolated=True, automatic=True) == "allow"
    assert judge(parse(Permissions, {}), shell("ls"), isolated=True, automatic=True) == "ask"
    assert judge(parse(Permissions, {}), ORDER, isolated=False, automatic=True) == "allow"
    assert judge(parse(Permissions, {"deny": ["order"]}), ORDER, isolated=False, automatic=True) == "deny"


@pytest.mark.parametrize("rule", ["*", "shell", "Bash", "shell(*)", "s*", "write", "read(/*)", "*(**)"])
def test_allowing_everything_on_the_bare_machine_takes_the_explicit_setting(rule):
    for settings in ({"backend": "pi"}, {"backend": SANDBOXED, "fallback": "claude"}):
        with pytest.raises(OzError, match="allow_everything_on_this_computer"):
            Play(**settings, permissions={"allow": [rule]})
    play = Play(backend=SANDBOXED, permissions={"allow": [rule]})
    with pytest.raises(OzError, match="allow_everything_on_this_computer"):
        play.do(Switch, backend="pi")


def test_an_agent_whose_tools_cannot_be_gated_must_be_isolated():
    with pytest.raises(OzError, match="cannot check the tools"):
        Play(backend={"kind": "terminal", "command": "aider --yes"})
    play = Play(backend={"kind": "terminal", "command": "aider --yes", "runs_in": "sandbox"})
    assert play.session.settings.backend.command == ("aider", "--yes")


def ask(play, action="shell", isolated=False):
    number = len(play.session.requests.verdicts) + 1
    asked = PermissionAsked(request=number, attempt=1, action=action, name="x", isolated=isolated, wait_s=60)
    play.commit([PendingEvent(asked, 1)])
    return number


def test_an_operators_link_runs_code_only_in_isolation_or_by_grant():
    play, link = Play(backend="pi"), Seat(role="operator")
    play.send("hi")
    for action in ("shell", "read", "write", "other"):
        with pytest.raises(OzError, match="not isolated"):
            play.do(Permit, link, request=ask(play, action), allow=True)
    play.do(Permit, link, request=1, allow=False)
    play.do(Permit, link, request=ask(play, isolated=True), allow=True)
    play.do(Permit, link, request=ask(play, "application"), allow=True)
    play.set(permissions={"operator_links_run_code": True})
    play.do(Permit, link, request=2, allow=True)
    assert list(play.session.requests.verdicts.values()) == [False, True, None, None, True, True]
    for role in ("participant", "observer"):
        with pytest.raises(OzError, match="not available"):
            play.do(Permit, Seat(role=role, session="P"), request=3, allow=True)


def test_waits_side_by_side_count_once_and_end_with_their_draft():
    play = Play(backend="pi")
    turn = play.send("hi")
    first, second = ask(play), ask(play)
    play.wait(3)
    play.do(Permit, request=first, allow=True)
    play.wait(1)
    play.do(Reply, text="By hand")
    assert play.session.requests.verdicts == {first: True, second: False}
    assert turn.review.permission_s == 4


def test_an_operators_link_cannot_carry_a_sandboxs_rules_onto_the_bare_machine():
    play = Play(backend="claude")
    play.set(backend=SANDBOXED, permissions={"allow": ["shell(python3 *)"]})
    with pytest.raises(OzError, match="not isolated"):
        play.do(Switch, Seat(role="operator"), backend="claude")
    play.do(Switch, Seat(role="operator"), backend="human")
    with pytest.raises(OzError, match="not isolated"):
        play.do(Switch, Seat(role="operator"), backend="claude")
