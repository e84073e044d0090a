"""Sums up a conversation for a product that is about to drop it, with no model: it keeps the words themselves."""

import json
import re
from collections.abc import Iterator

from oz_jupyter.model_api.api import ApiRequest
from oz_jupyter.model_api.words import is_note

OPENING = "The conversation so far, with long parts shortened:"
_CLOSING = "[End of the conversation so far]"
_ROOM = 24_000
"""Characters. The summary must be far smaller than a model's context, or the product would ask again at once."""
_LONGEST_OF_A_TOOL = 400
_SHORTEST = 200
_QUOTED = re.compile(r"<(previous-summary|conversation)>\n(.*?)\n</\1>", re.DOTALL)
_QUOTED_TURN = re.compile(r"\n\n(?=\[(?:User|Assistant|Assistant tool calls|Tool result)\]: )")
_TAGS = re.compile(r"<(/?(?:summary|analysis))>")


def summary_of(request: ApiRequest) -> str:
    """Return the conversation as a transcript. The longest parts are cut first, and then the middle."""
    entries = list(_entries(request))
    longest = _ROOM
    while longest > _SHORTEST and sum(min(len(entry), longest) for entry in entries) > _ROOM:
        longest = longest * 3 // 4
    text = _cut("\n\n".join(_cut(entry, longest) for entry in entries), _ROOM + 2 * len(entries[:1000]))
    text = _TAGS.sub(r"<\1 >", text)  # Claude Code keeps only what is between such tags.
    text = f"{OPENING}\n\n{text}\n\n{_CLOSING}"
    return f"<summary>\n{text}\n</summary>" if "<summary>" in request.messages[-1].text else text


def is_summary(text: str) -> bool:
    """Return whether a user's message is the product handing a summary back."""
    return OPENING in text


def last_words(summary: str) -> str | None:
    """Return the participant's last message in a summary."""
    entries = _QUOTED_TURN.split(summary.partition(OPENING)[2].partition(_CLOSING)[0].rstrip())
    return next((entry.removeprefix("[User]: ") for entry in reversed(entries) if entry.startswith("[User]: ")), None)


def _entries(request: ApiRequest) -> Iterator[str]:
    *earlier, last = request.messages
    # pi quotes the conversation in its one message. The others put their instruction after it.
    quoted = sorted(_QUOTED.findall(last.text) if not earlier else (), reverse=True)
    for _, text in quoted:
        for entry in _QUOTED_TURN.split(text.replace(OPENING, "").replace(_CLOSING, "").strip()):
            yield _cut(entry, _LONGEST_OF_A_TOOL) if entry.startswith(("[Tool", "[Assistant tool")) else entry
    for message in request.messages if not quoted else ():
        texts = message.texts[:-1] if message is last and message.role == "user" and earlier else message.texts
        if message.role == "tool":
            yield _cut(f"[Tool result]: {message.text}", _LONGEST_OF_A_TOOL)
            continue
        for text in (text for text in texts if text.strip() and not is_note(text)):
            if is_summary(text):
                yield from _QUOTED_TURN.split(text.partition(OPENING)[2].partition(_CLOSING)[0].strip())
            else:
                yield f"[{message.role.title()}]: {text}"
        for call in message.calls:
            arguments = json.dumps(call.input, ensure_ascii=False)
            yield _cut(f"[Assistant tool calls]: {call.name} {arguments}", _LONGEST_OF_A_TOOL)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]} […] {text[-(longest // 2 - 5) :]}"
