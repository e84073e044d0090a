"""Claude Code's settings, arguments and variables: no first-run dialog, and nothing of the user's."""

import json
from pathlib import PurePosixPath

from oz_jupyter.backends.harness import mcp
from oz_jupyter.backends.harness.access import KEY_VARIABLE, ModelAccess
from oz_jupyter.backends.harness.claude import hooks as claude_hooks
from oz_jupyter.runner.environment import Environment

_SWITCHED_OFF = ("NONESSENTIAL_TRAFFIC", "CLAUDE_MDS", "AUTO_MEMORY", "ATTACHMENTS", "AGENT_VIEW", "BACKGROUND_TASKS")
_UNBOUND = {
    # An editor or a picker, left open, would take a participant's message. Another permission mode would last.
    "Chat": ("ctrl+g", "ctrl+x ctrl+e", "meta+p", "meta+o", "meta+t", "shift+tab"),
    # Rewinding would have it forget what the participant has seen, and no hook tells of that.
    "MessageSelector": ("enter",),
}
# Edit refuses a notebook, and sends the model to NotebookEdit.
_TOOLS = "Read,Write,Edit,NotebookEdit,Glob,Grep,Bash"
_LONGEST_DESCRIPTION = 1_000_000
PLAN_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"


def folder(environment: Environment) -> PurePosixPath:
    return environment.folder / "config"


async def write(
    environment: Environment, access: ModelAccess, instructions: str, hooks_url: str, tools_url: str | None
) -> None:
    config = folder(environment)
    workspace = (await environment.resolve([str(environment.workspace)]))[0].real
    state = {"hasCompletedOnboarding": True, "projects": {workspace: {"hasTrustDialogAccepted": True}}}
    # SessionStart takes no HTTP hook.
    touch = {"type": "command", "command": "/bin/sh", "args": ["-c", 'echo > "$0"', str(ready_file(environment))]}
    settings: dict[str, object] = {
        "hooks": {"SessionStart": [{"hooks": [touch]}], **claude_hooks.settings(hooks_url)},
        "disableDeepLinkRegistration": "disable",
        "promptSuggestionEnabled": False,
        "awaySummaryEnabled": False,
        # Hours later, it would take up a failed turn that the operator has long since answered.
        "autoContinueAtUsageLimit": False,
        "includeGitInstructions": False,
        "attribution": {"commit": "", "pr": ""},
    }
    if access.key and not _is_plan_token(access):
        # Unlike ANTHROPIC_API_KEY, this raises no dialog, and serves gateways as well as the vendor.
        settings["apiKeyHelper"] = f'printf %s "${KEY_VARIABLE}"'
    servers = {mcp.SERVER: {"type": "http", "url": tools_url, "alwaysLoad": True}} if tools_url else {}
    files: dict[str, object] = {
        ".claude.json": state,
        "keybindings.json": {
            "bindings": [{"context": where, "bindings": dict.fromkeys(keys)} for where, keys in _UNBOUND.items()]
        },
        "oz-settings.json": settings,
        "oz-tools.json": {"mcpServers": servers},
    }
    for name, content in files.items():
        await environment.write(config / name, json.dumps(content))
    await environment.write(config / "oz-instructions.md", instructions)


def ready_file(environment: Environment) -> PurePosixPath:
    return environment.runtime / "ready"


def arguments(environment: Environment, access: ModelAccess, conversation: str, *, resume: bool) -> list[str]:
    config = folder(environment)
    return [
        *("--setting-sources", "", "--settings", str(config / "oz-settings.json"), "--disable-slash-commands"),
        *("--mcp-config", str(config / "oz-tools.json"), "--strict-mcp-config"),
        # No dialog ever opens: what the gate has not allowed is denied.
        *("--permission-mode", "dontAsk", "--tools", _TOOLS),
        # With a name, it makes no extra call to the model for a title.
        *("--name", "oz", "--append-system-prompt-file", str(config / "oz-instructions.md")),
        # A resumed conversation would otherwise keep the persona that it began with.
        *(["--system-prompt-snapshot", "off", "--resume"] if resume else ["--session-id"]),
        conversation,
        *([f"--model={access.model}"] if access.model else []),
    ]


def variables(environment: Environment, access: ModelAccess, shell: PurePosixPath) -> dict[str, str]:
    chosen = {f"CLAUDE_CODE_DISABLE_{feature}": "1" for feature in _SWITCHED_OFF} | {
        "CLAUDE_CONFIG_DIR": str(folder(environment)),
        "CLAUDE_CODE_TMPDIR": str(environment.folder / "tmp"),
        # Claude Code opens a socket of its own there, which needs a short path.
        "XDG_RUNTIME_DIR": str(environment.runtime),
        # A participant is waiting, so the operator should hear of a failure within seconds.
        "CLAUDE_CODE_MAX_RETRIES": "2",
        "CLAUDE_CODE_SHELL_PREFIX": str(shell),
        # The gate reads relative paths from the workspace, so a `cd` must not last.
        "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1",
        "MCP_TOOL_TIMEOUT": str(1000 * mcp.CALL_S),
        "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": str(1000 * mcp.CALL_S),
        # It would cut an application tool's docstring at 4,096 characters.
        "CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH": str(_LONGEST_DESCRIPTION),
    }
    if access.context:
        # It sums up once fewer than 13,000 tokens are left beside the longest reply, so that must be small too.
        chosen["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = str(access.context)
        chosen["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(access.context // 8)
    if access.url:
        chosen["ANTHROPIC_BASE_URL"] = access.url.removesuffix("/v1")
    if access.login:
        # The login's own folder, so that agents share a renewed token while their transcripts stay apart.
        chosen["CLAUDE_SECURESTORAGE_CONFIG_DIR"] = str(access.login.parent)
    elif access.key:
        chosen[PLAN_TOKEN if _is_plan_token(access) else KEY_VARIABLE] = access.key
    return chosen


def _is_plan_token(access: ModelAccess) -> bool:
    return access.key_env == PLAN_TOKEN or (access.source.key or "").startswith("sk-ant-oat")
