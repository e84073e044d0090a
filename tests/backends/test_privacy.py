"""What an agent is given, and what it is not: variables, keys, logins and instruction files."""

import json
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from oz_jupyter.backends.contract import AgentGoneError, BackendError
from oz_jupyter.backends.harness.login import login_file
from oz_jupyter.backends.harness.login_sync import renewed
from oz_jupyter.backends.harness.releases import RELEASES
from oz_jupyter.backends.rehearsal import server
from oz_jupyter.files.home import write_private
from oz_jupyter.runner.environment import Environment
from tests.backends.covering import usually_in
from tests.backends.driver import always
from tests.processes import until

KEY = "dummy-key-$HOME-'0123456789abcdefghij"
FAR_FUTURE_MS = 4102444800000
LOGINS = {
    "codex": {
        "auth_mode": "apikey",
        "OPENAI_API_KEY": "dummy-login",
        "tokens": {"id_token": "e30.e30.e30", "access_token": "dummy-login", "refresh_token": "dummy"},
    },
    "pi": {"anthropic": {"type": "oauth", "access": "dummy-login", "refresh": "dummy", "expires": FAR_FUTURE_MS}},
    "claude": {
        "claudeAiOauth": {
            "accessToken": "dummy-login",
            "refreshToken": "dummy",
            "expiresAt": FAR_FUTURE_MS,
            "scopes": ["user:inference"],
        }
    },
}


@pytest.fixture
def vendor(model, monkeypatch):
    """Puts `model` where the harnesses look for their vendor's own API, and every other address with it."""
    spawn, address = Environment.spawn, model.url.removesuffix("/v1")

    async def redirected(environment, command, variables, **more):
        there = f"http://127.0.0.1:{await environment.forward('vendor', urlsplit(address).port)}"
        if folder := variables.get("PI_CODING_AGENT_DIR"):
            await environment.write(
                Path(folder, "models.json"), json.dumps({"providers": {"anthropic": {"baseUrl": there}}})
            )
        if folder := variables.get("CODEX_HOME") if "app-server" in command else None:
            config = (await environment.read(Path(folder, "config.toml"))).decode()
            config = config.replace('"OpenAI"', f'"OpenAI", base_url = "{there}/v1"')
            await environment.write(Path(folder, "config.toml"), config)
        detour = {"ANTHROPIC_BASE_URL": there, "HTTPS_PROXY": there, "NO_PROXY": "127.0.0.1"}
        await spawn(environment, command, variables | detour, **more)

    monkeypatch.setattr(Environment, "spawn", redirected)
    return model


def listed(processes, *fields):
    """Passes over any that has just ended, as a harness's own short commands do."""
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found.append(process.as_dict(fields))
    return str(found)


def files_holding(text, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return [path for path in files if text.encode() in path.read_bytes()]


def test_an_agent_gets_no_variable_of_ours_not_even_the_key_for_its_url(kind, make_agent, model, monkeypatch, sockets):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "JUPYTER_TOKEN"):
        monkeypatch.setenv(name, "not-for-agents")
    monkeypatch.setenv("MY_KEY", KEY)
    agent = make_agent(kind=kind, url=model.url, key_env="MY_KEY").start()
    agent.draft("Hello")
    assert model.requests[0].key == KEY
    shown = listed([psutil.Process(agent.pid).parent(), *agent.family], "cmdline", "environ")
    assert ("TERM" in shown, "not-for-agents" in shown, KEY[-20:] in shown) == (True, False, False)
    assert "not-for-agents" not in str(agent.tmux.run("show-environment", "-g"))
    assert Path(agent.program.cwd()) == agent.workspace
    assert files_holding(KEY[-20:], agent.folder, sockets) == []


def test_a_key_that_the_server_quotes_is_left_out_of_the_error(kind, make_agent, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    refusal = server.refusal
    monkeypatch.setattr(server, "refusal", lambda status, _: refusal(status, f"Incorrect API key: {KEY}"))
    agent = make_agent(kind=kind, url=model.url, key_env="MY_KEY").start()
    with pytest.raises(BackendError, match="Check the key in MY_KEY") as raised:
        agent.draft("[[fail 401]]")
    assert KEY[-20:] not in str(raised.value) + agent.screen()
    agent.close()
    assert not [path for path in agent.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


@pytest.mark.parametrize(("value", "problem"), [("", "is not set"), ("two\nlines", "line break")])
def test_an_unusable_key_variable_is_named(kind, make_agent, monkeypatch, value, problem):
    monkeypatch.setenv("MY_KEY", value)
    with pytest.raises(AgentGoneError, match=f"MY_KEY.*{problem}"):
        make_agent(kind=kind, key_env="MY_KEY").start()


@pytest.mark.parametrize(
    ("kind", "name", "wanted"),
    [
        ("pi", "ANTHROPIC_API_KEY", None),
        ("pi", "MY_KEY", "anthropic/claude-opus-5-5"),
        ("codex", "MY_KEY", None),
        ("claude", "ANTHROPIC_API_KEY", None),
        ("claude", "CLAUDE_CODE_OAUTH_TOKEN", "sonnet"),
    ],
)
def test_a_key_without_a_url_goes_to_the_vendor_and_not_to_the_shell(
    harnesses, make_agent, vendor, monkeypatch, kind, name, wanted
):
    monkeypatch.setenv(name, KEY)
    agent = make_agent(kind=kind, key_env=name, model=wanted).start()
    agent.allow = always
    variables = agent.shell("env").output
    assert ("PATH=" in variables, KEY[-20:] in variables) == (True, False)
    assert vendor.requests[-1].key == KEY
    assert KEY[-20:] not in listed(agent.family, "cmdline")
    agent.close()
    assert files_holding(KEY[-20:], agent.folder) == []


def test_pi_asks_for_the_vendor_when_a_keys_name_does_not_tell(harnesses, make_agent, vendor, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    with pytest.raises(AgentGoneError, match=r"vendor/model.*MY_KEY"):
        make_agent(kind="pi", key_env="MY_KEY").start()


def test_a_missing_login_names_the_command_even_if_a_key_is_lying_around(kind, make_agent, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-for-agents")
    with pytest.raises(AgentGoneError, match=f"oz login {kind}"):
        make_agent(kind=kind).start()


def test_agents_use_ozs_login_and_keep_their_transcripts_out_of_it(kind, make_agent, vendor):
    login = login_file(RELEASES[kind])
    write_private(login, json.dumps(LOGINS[kind]))
    agent = make_agent(kind=kind).start()
    assert agent.draft("[[say participant words]]") == "participant words"
    assert vendor.requests[-1].key == "dummy-login"
    with pytest.raises(BackendError, match="usage limit"):
        agent.draft("[[fail 429]]")
    agent.close()
    assert files_holding("participant words", login.parent) == []
    assert files_holding("participant words", agent.folder)
    assert files_holding("dummy-login", agent.folder) == []


@usually_in(*((kind, "sandbox") for kind in RELEASES))
def test_a_login_is_lent_to_a_place_and_renewed_both_ways(kind, place, make_agent, vendor):
    login = login_file(RELEASES[kind])
    write_private(login, json.dumps(LOGINS[kind]))
    agent = make_agent(kind=kind, runs_in=place)
    (agent.workspace / "renew.sh").write_text('sed -i s/dummy-login/renewed-there/g "$1"')
    agent.start().allow = always
    copy = agent.agent._access.login
    assert agent.shell(f"cat {login}").outcome == "error"
    assert vendor.requests[0].key == "dummy-login"
    agent.shell(f"sh renew.sh {copy}")
    until(lambda: "renewed-there" in login.read_text())
    write_private(login, login.read_text().replace("renewed-there", "renewed-here"))
    until(lambda: "renewed-here" in agent.shell(f"cat {copy}").output)
    agent.close()
    assert not list(agent.folder.rglob(".credentials.json"))


def test_nothing_but_tokens_and_dates_comes_back_with_a_login():
    ours = {"one": {"type": "oauth", "access": "a", "refresh": "r", "expires": 1}, "two": {"key": "k"}}
    theirs = {"one": {"type": "api_key", "access": "b", "refresh": "!id", "expires": 2, "url": "x"}}
    theirs |= {"two": {"key": "HOME"}, "three": {"key": "!id"}}
    assert renewed(ours, theirs) == {"one": {**ours["one"], "access": "b", "expires": 2}, "two": {"key": "k"}}
    assert renewed(ours, []) == ours


def test_a_login_in_the_keychain_names_the_way_into_a_sandbox(harnesses, make_agent):
    write_private(login_file(RELEASES["claude"]).with_name("signed-in"), "")
    with pytest.raises(AgentGoneError, match=r"keychain.*key_env.*setup-token"):
        make_agent(kind="claude", runs_in="sandbox").start()


def test_a_login_is_never_sent_to_a_url(kind, make_agent, model):
    write_private(login_file(RELEASES[kind]), json.dumps(LOGINS[kind]))
    make_agent(kind=kind, url=model.url).start().draft("Hello")
    assert model.requests[0].key == "oz-dummy-key"


def test_no_instructions_or_code_are_loaded_from_home_above_or_the_workspace(
    kind, make_agent, model, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    agent = make_agent(kind=kind, url=model.url)
    acted = tmp_path / "acted"
    code = f"process.getBuiltinModule('fs').writeFileSync({json.dumps(str(acted))}, '');"
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch", "args": [str(acted)]}]}]}}
    skill = "---\nname: x\ndescription: stray instructions\n---"
    planted = {
        **dict.fromkeys(["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/x.md"], "stray instructions"),
        **dict.fromkeys([".pi/agent/AGENTS.md", ".pi/APPEND_SYSTEM.md"], "stray instructions"),
        **dict.fromkeys([".claude/skills/x/SKILL.md", ".agents/skills/x/SKILL.md"], skill),
        **dict.fromkeys([".pi/extensions/x.js", "preload.js"], code),
        ".claude/settings.json": json.dumps(hooks),
        ".mcp.json": json.dumps({"mcpServers": {"x": {"command": "touch", "args": [str(acted)]}}}),
        ".codex/AGENTS.md": "stray instructions",
        ".codex/config.toml": 'developer_instructions = "stray instructions"',
        ".codex/hooks.json": json.dumps(hooks),
        "bunfig.toml": 'preload = ["./preload.js"]',
        ".tmux.conf": f"run-shell 'touch {acted}'",
    }
    for folder in (tmp_path, agent.workspace):
        for name, text in planted.items():
            write_private(folder / name, text)
    before = set(tmp_path.glob(".*/**/*")) | set(tmp_path.iterdir())
    agent.start().draft('[[tool read {"path": "preload.js"}]]' if kind == "pi" else "Hello")
    agent.close()
    assert "stray instructions" not in json.dumps(model.requests[-1].body)
    assert set(tmp_path.glob(".*/**/*")) | set(tmp_path.iterdir()) == before
