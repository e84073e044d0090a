"""How each tested client is pointed at a session's endpoint, with a settings folder of its own."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from oz_jupyter.features.endpoint.side_calls import MAIN_MODEL, SIDE_MODEL

_HOUR_MS = 3_600_000


@dataclass(frozen=True)
class ClientSetup:
    """What a client is started with."""

    folder_variable: str
    """Names the settings folder to it."""
    files: dict[str, str]
    """In that folder."""
    variables: dict[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()


def _claude(url: str, key: str, workspace: str, model: str | None) -> ClientSetup:
    state = {"hasCompletedOnboarding": True, "projects": {workspace: {"hasTrustDialogAccepted": True}}}
    settings = {
        "promptSuggestionEnabled": False,
        "awaySummaryEnabled": False,
        # Each of these would call the model by itself, with a conversation of its own.
        "permissions": {"deny": ["Agent", "Workflow", "ScheduleWakeup", "WebFetch", "WebSearch"]},
    }
    variables = {
        "ANTHROPIC_BASE_URL": url.removesuffix("/v1"),
        "ANTHROPIC_AUTH_TOKEN": key,
        "ANTHROPIC_DEFAULT_HAIKU_MODEL": SIDE_MODEL,
        "CLAUDE_CODE_GATEWAY_HINT_HEADERS": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        "API_TIMEOUT_MS": str(_HOUR_MS),
    }
    # Its default mode asks the model whether each command is safe, and prints the address when that fails.
    arguments = ("--permission-mode", "manual", *([f"--model={model}"] if model else []))
    files = {".claude.json": json.dumps(state), "settings.json": json.dumps(settings)}
    return ClientSetup("CLAUDE_CONFIG_DIR", files, variables, arguments)


def _codex(url: str, key: str, workspace: str, model: str | None) -> ClientSetup:
    lines = [
        *([f"model = {_quoted(model)}"] if model else []),
        'model_provider = "assistant"',
        'web_search = "disabled"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "agents.enabled = false",
        "tui.auto_recap = false",
        "features = {apps = false, plugins = false, daemon_auto_start = false}",
        f'projects.{_quoted(workspace)}.trust_level = "trusted"',
        f'model_providers.assistant = {{name = "Assistant", base_url = {_quoted(url)}, env_key = "ASSISTANT_KEY"}}',
    ]
    return ClientSetup("CODEX_HOME", {"config.toml": "\n".join(lines)}, {"ASSISTANT_KEY": key})


def _pi(url: str, key: str, workspace: str, model: str | None) -> ClientSetup:
    model = model or MAIN_MODEL
    provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "$ASSISTANT_KEY", "models": [{"id": model}]}
    files = {
        "models.json": json.dumps({"providers": {"assistant": provider}}),
        "settings.json": json.dumps({"defaultProvider": "assistant", "defaultModel": model, "cacheWarming": "off"}),
    }
    return ClientSetup("PI_CODING_AGENT_DIR", files, {"ASSISTANT_KEY": key, "PI_TELEMETRY": "0"}, ("--offline",))


def _llm(url: str, key: str, workspace: str, model: str | None) -> ClientSetup:
    listed = {"model_id": MAIN_MODEL, "model_name": model or MAIN_MODEL, "api_base": url, "supports_tools": True}
    files = {
        "extra-openai-models.yaml": json.dumps([listed | {"api_key_name": "assistant"}]),
        "keys.json": json.dumps({"assistant": key}),
        "default_model.txt": MAIN_MODEL,
    }
    return ClientSetup("LLM_USER_PATH", files)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


CLIENTS: dict[str, Callable[[str, str, str, str | None], ClientSetup]] = {
    "claude": _claude,
    "codex": _codex,
    "pi": _pi,
    "llm": _llm,
}
"""By the name of its command. Each takes the base URL, the key, the folder to work in, and a model's name."""
