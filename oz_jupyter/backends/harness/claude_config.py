"""Claude Code's settings, arguments and variables: no first-run dialog, and nothing of the user's."""

import json
from pathlib import Path

from oz_jupyter.backends.harness.access import KEY_VARIABLE, Access
from oz_jupyter.backends.harness.claude_hooks import HookListener
from oz_jupyter.backends.harness.login import login_folder
from oz_jupyter.backends.harness.releases import CLAUDE
from oz_jupyter.files.home import write_private

_SWITCHED_OFF = ("NONESSENTIAL_TRAFFIC", "CLAUDE_MDS", "AUTO_MEMORY", "ATTACHMENTS", "AGENT_VIEW", "BACKGROUND_TASKS")
# These open an editor or a picker that, left open, would take a participant's message in place of the input box.
_UNBOUND = ("ctrl+g", "ctrl+x ctrl+e", "meta+p", "meta+o", "meta+t")
_PLAN_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"


def write(config: Path, workspace: Path, access: Access, listener: HookListener, ready_file: Path) -> Path:
    """Returns the settings file."""
    state = {"hasCompletedOnboarding": True, "projects": {str(workspace): {"hasTrustDialogAccepted": True}}}
    write_private(config / ".claude.json", json.dumps(state))
    keys = {"bindings": [{"context": "Chat", "bindings": dict.fromkeys(_UNBOUND)}]}
    write_private(config / "keybindings.json", json.dumps(keys))
    # SessionStart takes no HTTP hook.
    touch = {"type": "command", "command": "/bin/sh", "args": ["-c", ': > "$0"', str(ready_file)]}
    settings: dict[str, object] = {
        "hooks": {"SessionStart": [{"hooks": [touch]}], **listener.settings()},
        "disableDeepLinkRegistration": "disable",
        "promptSuggestionEnabled": False,
        "awaySummaryEnabled": False,
        "includeGitInstructions": False,
        "attribution": {"commit": "", "pr": ""},
    }
    if access.key and not _is_plan_token(access):
        # Unlike ANTHROPIC_API_KEY, this raises no dialog, and serves gateways as well as the vendor.
        settings["apiKeyHelper"] = f'printf %s "${KEY_VARIABLE}"'
    write_private(config / "oz-settings.json", json.dumps(settings))
    return config / "oz-settings.json"


def arguments(settings: Path, instructions: Path, access: Access) -> list[str]:
    return [
        *("--setting-sources", "", "--settings", str(settings), "--strict-mcp-config", "--disable-slash-commands"),
        # Behind the gate, a second line: no dialog ever opens, and file tools keep to the workspace.
        *("--permission-mode", "dontAsk", "--restricted", "--tools", "Read,Write,Edit,Glob,Grep,Bash"),
        # With a name, it makes no extra call to the model for a title.
        *("--name", "oz", "--append-system-prompt-file", str(instructions)),
        *([f"--model={access.model}"] if access.model else []),
    ]


def variables(config: Path, runtime: Path, access: Access) -> dict[str, str]:
    chosen = {f"CLAUDE_CODE_DISABLE_{feature}": "1" for feature in _SWITCHED_OFF} | {
        "CLAUDE_CONFIG_DIR": str(config),
        "CLAUDE_CODE_TMPDIR": str(config.parent / "tmp"),
        "XDG_RUNTIME_DIR": str(runtime),
        # A participant is waiting, so the operator should hear of a failure within seconds.
        "CLAUDE_CODE_MAX_RETRIES": "2",
        # Shell mode passes no hook. A "!" typed just as a message is pasted must not turn the message into a command.
        "CLAUDE_CODE_SHELL_PREFIX": "/usr/bin/false",
    }
    if access.url:
        chosen["ANTHROPIC_BASE_URL"] = access.url.removesuffix("/v1")
    if access.key is None:
        # The login itself, not a copy, so that agents share a renewed token while their transcripts stay apart.
        chosen["CLAUDE_SECURESTORAGE_CONFIG_DIR"] = str(login_folder(CLAUDE))
    else:
        chosen[_PLAN_TOKEN if _is_plan_token(access) else KEY_VARIABLE] = access.key
    return chosen


def _is_plan_token(access: Access) -> bool:
    return access.key_env == _PLAN_TOKEN or (access.key or "").startswith("sk-ant-oat")
