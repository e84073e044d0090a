"""Codex's `config.toml`: Oz's gate in place of its own approvals, and nothing loaded or offered that bypasses it."""

import json
import shlex
from collections.abc import Mapping
from pathlib import PurePosixPath

from pydantic import JsonValue

from oz_jupyter.backends.harness import gate, mcp
from oz_jupyter.backends.harness.access import KEY_VARIABLE, ModelAccess

_FEATURES_OFF = (
    # A command with a terminal takes more input through write_stdin, which no hook sees.
    "unified_exec_tty",
    # Enter in the terminal would cut a participant's reply short before any hook could hold the prompt back.
    "instant_interrupt",
    # It would wait for a dead model server for ever.
    "unbounded_connection_retries",
    # It would copy the environment, key and all, into a file.
    "shell_snapshot",
    *("apps", "plugins", "tool_suggest", "goals", "sleep_tool", "image_generation", "browser_use", "computer_use"),
    *("daemon_auto_start", "model_catalog_in_context", "model_catalog_lookup", "pets"),
)
_UNREACHABLE = "This is not available just now."


def configuration(
    access: ModelAccess,
    instructions: str,
    workspace: PurePosixPath,
    hook: str,
    servers: Mapping[str, str],
) -> str:
    """Return the text of `config.toml`. `hook` is the command that asks Oz, and `servers` has each MCP server's URL."""
    # Codex lets a call through when its hook fails, unless the code is 2 or, in recent versions, `onFailure` is set.
    command = f"{hook} || {{ echo {shlex.quote(_UNREACHABLE)} >&2; exit 2; }}"
    handler: JsonValue = {"type": "command", "command": command, "timeout": int(gate.HOOK_S) + 60, "onFailure": "block"}
    calling: dict[str, JsonValue] = {
        "default_tools_approval_mode": "approve",
        "tool_timeout_sec": mcp.CALL_S,
        "required": True,
    }
    settings: dict[str, JsonValue] = {
        "model": access.model,
        "developer_instructions": instructions,
        "model_context_window": access.context,
        "model_provider": "oz",
        "model_providers": {"oz": _provider(access)},
        "cli_auth_credentials_store": "file",
        "mcp_oauth_credentials_store": "file",
        # An allowed command must run: "never" would refuse some, and Codex's own sandbox cannot start in every place.
        "approval_policy": "on-request",
        # Under some logins, a model of Codex's own would otherwise judge a command that the operator has allowed.
        "approvals_reviewer": "user",
        "sandbox_mode": "danger-full-access",
        "include_permissions_instructions": False,
        "hooks": {event: [{"hooks": [handler]}] for event in ("UserPromptSubmit", "PreToolUse")},
        "allow_login_shell": False,
        "shell_environment_policy": {"exclude": [KEY_VARIABLE, "GIT_DIR"]},
        "mcp_servers": {name: {"url": url, **calling} for name, url in servers.items()},
        "features": {
            **dict.fromkeys(_FEATURES_OFF, False),
            # Newer models would otherwise have to search for these tools before they knew of them.
            "code_mode": {"direct_only_tool_namespaces": [f"mcp__{name}" for name in servers]},
        },
        "agents": {"enabled": False},
        "tools": {"experimental_request_user_input": {"enabled": False}},
        "web_search": "disabled",
        "projects": {str(workspace): {"trust_level": "untrusted"}},
        "project_root_markers": [],
        "project_doc_max_bytes": 0,
        "skills": {"include_instructions": False, "bundled": {"enabled": False}},
        "tui": {
            "status_line": ["thread-title", "model"],
            # A browser sends keys in bunches, and Codex would take the Enter that ends one for a new line.
            "disable_paste_burst": True,
            **dict.fromkeys(("auto_recap", "show_tooltips", "animations"), False),
        },
        "check_for_update_on_startup": False,
        "analytics": {"enabled": False},
        "feedback": {"enabled": False},
    }
    return "".join(f"{key} = {_toml(value)}\n" for key, value in settings.items() if value is not None)


def _provider(access: ModelAccess) -> JsonValue:
    # A broken stream is not tried again, since its start may already be on the participant's screen.
    provider: dict[str, JsonValue] = {"request_max_retries": 2, "stream_max_retries": 0}
    provider |= {"name": "Oz", "base_url": access.url} if access.url else {"name": "OpenAI"}
    return provider | ({"env_key": KEY_VARIABLE} if access.key else {"requires_openai_auth": True})


def _toml(value: JsonValue) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
