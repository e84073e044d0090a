"""Tells a person's words from what their program puts beside them."""

import re
from itertools import takewhile

from oz_jupyter.model_api.api import ApiMessage, ApiRequest

_NOTES = re.compile(
    r"""
      <(system-reminder|command-name|command-message|local-command-\w+|bash-(input|stdout))>   # Claude Code
    | \[Request\ interrupted\ by\ user | \[Image[:\ ][^\n]*\]\Z | \[Your\ previous\ response\ (had|reached)
    | <(environment_context|turn_aborted|user_shell_command|user_instructions|skill)>          # Codex
    | \#\ AGENTS\.md\ instructions | </?image\b[^\n]*>\Z
    | Attached\ image\(s\)\ from\ tool\ result:                                                # pi
    | Called\ the\ Read\ tool\ with\ the\ following\ input | <path>[^\n]*</path>               # opencode
    """,
    re.VERBOSE,
)
_SHORTEST_REMINDER = 200


def is_note(text: str) -> bool:
    """Return whether a text in a user's message is the program's own."""
    return bool(_NOTES.match(text))


def asks_again(request: ApiRequest) -> bool:
    """Return whether Claude Code is asking once more by itself, since the last answer was empty."""
    texts = [text for message in since_model_spoke(request) if message.role == "user" for text in message.texts]
    return bool(texts) and is_note(texts[-1]) and "[Your previous response had no visible output" in texts[-1]


def since_model_spoke(request: ApiRequest) -> list[ApiMessage]:
    """Return the messages that the model has not answered. A last one that starts its answer for it is left out."""
    messages = list(request.messages)
    while messages and messages[-1].role == "assistant":
        messages.pop()
    spoke = max((at for at, message in enumerate(messages) if message.role == "assistant"), default=-1)
    return messages[spoke + 1 :]


def words_in(request: ApiRequest, messages: list[ApiMessage]) -> str | None:
    """Return a best guess at the last thing that the person typed in these messages, or None if they typed nothing."""
    # Claude Code ends a text with a line break when it puts another after it.
    own = (message.texts for message in messages if message.role == "user")
    texts = (text for many in own for text in (*(text.removesuffix("\n") for text in many[:-1]), *many[-1:]))
    typed = [text for text in texts if text.strip() and not is_note(text)]
    return _without_reminder(typed[-1], request.system) if typed else None


def _without_reminder(text: str, system: tuple[str, ...]) -> str:
    """aider repeats the end of its system prompt after the person's words."""
    ends = zip(reversed(text.rstrip()), reversed(system[0].rstrip() if system else ""), strict=False)
    repeated = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], ends))
    return text.rstrip()[:-repeated].rstrip() or text if repeated >= _SHORTEST_REMINDER else text
