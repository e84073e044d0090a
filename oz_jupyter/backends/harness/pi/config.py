"""pi's settings, arguments and variables: nothing of the user's, and Oz's extension."""

import json
from pathlib import Path, PurePosixPath

from oz_jupyter.backends.harness import mcp
from oz_jupyter.backends.harness.access import KEY_VARIABLE, ModelAccess
from oz_jupyter.runner.environment import Environment

_HERE = Path(__file__).parent
_SETTINGS = {
    "quietStartup": True,
    "doubleEscapeAction": "none",
    "cacheWarming": "off",
    # A participant is waiting, so the operator should hear of a failure within seconds.
    "retry": {"maxRetries": 2, "baseDelayMs": 500},
}
_KEYS = {"tui.select.cancel": ["escape", "ctrl+c", "f9"], "app.suspend": []}
_NOTHING_OF_THE_USERS = (
    *("--offline", "--no-approve", "--no-extensions", "--no-skills", "--no-prompt-templates", "--no-themes"),
    "--no-context-files",
)


def transcripts(environment: Environment) -> PurePosixPath:
    return environment.folder / "transcripts"


async def write(
    environment: Environment,
    access: ModelAccess,
    instructions: str,
    conversation: str,
    socket: PurePosixPath,
    tools: str | None,
) -> tuple[list[str], dict[str, str]]:
    config = environment.folder / "config"
    keys = _key_variables(access)
    hidden = " ".join(["OZ_SOCKET", "OZ_TOOLS_URL", "OZ_MODEL_URL", "OZ_MODEL_SOURCE", "GIT_DIR", *keys])
    settings = _SETTINGS | {"shellCommandPrefix": f"unset {hidden}"}
    if access.context:
        # By default pi keeps more tokens than a small model leaves it, and so would sum up again after every turn.
        settings["compaction"] = dict.fromkeys(("reserveTokens", "keepRecentTokens"), access.context // 4)
    await environment.write(config / "settings.json", json.dumps(settings))
    await environment.write(config / "keybindings.json", json.dumps(_KEYS))
    await environment.write(environment.folder / "oz.js", (_HERE / "extension.js").read_text("utf-8"))
    await environment.write(environment.folder / "model.js", (_HERE / "model.js").read_text("utf-8"))
    await environment.write(environment.folder / "instructions.md", instructions)
    if access.login:
        # pi locks the file behind a link and rewrites it in place, so agents share a renewed token.
        await environment.symlink(config / "auth.json", access.login)
    else:
        await environment.remove(config, "auth.json")
    arguments = [*_NOTHING_OF_THE_USERS, "--extension", str(environment.folder / "model.js")]
    arguments += ["--extension", str(environment.folder / "oz.js")]
    # grep and find are left out, since pi would have to download a program for each.
    arguments += ["--tools", "read,write,edit,ls,bash" + (f",{mcp.PREFIX}*" if tools else "")]
    arguments += ["--append-system-prompt", str(environment.folder / "instructions.md")]
    arguments += ["--session-dir", str(transcripts(environment)), "--session-id", conversation]
    variables = keys | {"PI_CODING_AGENT_DIR": str(config), "PI_TELEMETRY": "0", "OZ_SOCKET": str(socket)}
    if not environment.found:
        variables["NODE_COMPILE_CACHE"] = str(PurePosixPath(environment.command[0]).with_name("compile-cache"))
    if tools:
        arguments += ["--extension", "builtin:mcp"]
        variables |= {"OZ_TOOLS_URL": tools, "OZ_TOOLS_S": str(mcp.CALL_S)}
    if access.url:
        variables |= {
            "OZ_MODEL_URL": access.url,
            "OZ_MODEL_SOURCE": access.source.url or "",
            "OZ_MODEL": access.model or "",
            "OZ_CONTEXT": str(access.context or 0),
        }
    elif access.model:
        arguments += ["--model", access.model]
    return arguments, variables


def _key_variables(access: ModelAccess) -> dict[str, str]:
    if access.key is None:
        return {}
    if access.url:
        return {KEY_VARIABLE: access.key}
    if access.model and "/" in access.model:
        return {KEY_VARIABLE: access.key, "OZ_PROVIDER": access.model.partition("/")[0]}
    return {str(access.key_env): access.key}
