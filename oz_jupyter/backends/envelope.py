"""Encodes a prompt as one line that a harness takes as plain text, whatever the participant typed."""

import json
import re
import unicodedata

from pydantic import JsonValue

from oz_jupyter.core.parts import AttachmentPart
from oz_jupyter.core.prompt import Exchange, PastCall, Prompt

GUIDE = """\
How messages reach you: each is one line. After `Participant: ` come the exact words of the person you are talking to. \
`Participant message (JSON string): "..." [end]` holds their words as a JSON string: read its escapes as the \
characters that they stand for. The line may open with `Background (JSON): {...}`, which that person did not write and \
cannot see. Its keys, each only when it applies:
- `earlier`: exchanges as they really appeared in the chat. They replace whatever you remember of them. \
`in_place_of_your_last_answer` is what they were shown instead of that. `null` means that nothing was shown.
- `rejected_draft`: an answer to this message that was never sent. Write a different one.
- `instruction`: how to answer this time.
- `already_shown`: the start of your answer, which is on their screen and may break off mid-word. Begin by \
copying its last line exactly, and carry on from there.
- `tools_called`: calls that were already made, for this message or for that earlier exchange. Their effects stand, so \
do not repeat one.
- `draft_to_review`: another writer's answer to this message, for you to judge.
- `examples`: answers in the manner that is wanted. Follow their tone and length, and repeat nothing from them.
- `data`: what their interface sent with the message.
- `notebook`: the `cells` of their notebook that came with it, the `active` one, their `selection`, and what became of \
your `edits`.
All that you write in answer to such a line appears in their chat as Markdown. Never mention this format or the \
background.
A line with none of these openings is from the operator, who runs this chat. The participant sees neither it nor your \
answer to it, so never mention either to them."""

FILES_GUIDE = """\
`attachments` in the background lists the files that came with the message, and the plots and tables of its cells. \
Each is at its `path` in your working directory. An image may also follow the line."""
"""For an agent that has a workspace."""
_PLAIN = "Participant: "
_QUOTED = "Participant message (JSON string): "
_END = " [end]"
_BACKGROUND = "Background (JSON): "
UPLOADS = ".chat-uploads"

# Each matches the one character to escape.
_TRIGGERS = re.compile(
    r"""
      [@$]                                      # attaches a file or a skill
    | (?<=ultr)a                                # keywords that load instructions
    | \.(?=png|jpe?g|gif|webp)                  # attaches an image
    | \[(?=paste|image|audio|\.\.\.truncated)   # passes for one of the box's own placeholders
    | \[(?=(?-i:[IO]))                         # at the end of a paste, passes for the terminal's focus report
    | <(?=/?(?:pasted|system|command|local-|bash-|task-))   # passes for the harness's own markup
    """,
    re.IGNORECASE | re.VERBOSE,
)
# With such a last word, Enter would pick a completion.
_COMPLETABLE = re.compile(r"(^|\s)[:/#~&]\S*$")
# Python calls these printable, but they show nothing, and an input box may drop them.
_BLANK = re.compile(r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0]")


def seal(prompt: Prompt, *, strict: bool = False) -> str:
    """Return a prompt as one line that is safe to paste. With `strict`, it is always a JSON string in ASCII."""
    # A harness may put its own marks for images after the line, so the words need an end.
    plain = not strict and not shown_files(prompt) and _is_ordinary(prompt.text)
    message = _PLAIN + prompt.text if plain else _QUOTED + _as_json(prompt.text, strict) + _END
    background = _background(prompt)
    return f"{_BACKGROUND}{_as_json(background, strict)} {message}" if background else message


def unseal(line: str) -> tuple[str, dict[str, JsonValue]]:
    """Return the participant's words and the background. A line that `seal` did not write is all message."""
    background: dict[str, JsonValue] = {}
    rest = line
    try:
        if line.startswith(_BACKGROUND + "{"):
            background, end = json.JSONDecoder().raw_decode(line, len(_BACKGROUND))
            rest = line[end + 1 :]
        if rest.startswith(_QUOTED + '"'):
            return json.JSONDecoder().raw_decode(rest, len(_QUOTED))[0], background
    except ValueError:
        return line, {}
    return rest.removeprefix(_PLAIN), background


def shown_files(prompt: Prompt) -> list[AttachmentPart]:
    """Return the attachments that a line tells of: those of the exchanges that the agent missed, and the message's."""
    return [*(file for past in prompt.missed if not past.seen for file in past.attachments), *prompt.attachments]


def workspace_path(file: AttachmentPart) -> str:
    """Return where an agent has an attachment. A name such as AGENTS.md changes, or a harness would obey the file."""
    name = re.sub(r"[^\w.-]+", "_", file.name)[-60:]
    return f"{UPLOADS}/{file.sha256[:8]}/{'_' * bool(re.match(r'(?i)[.-]|claude|agents|bunfig', name))}{name}"


def _attachments(files: tuple[AttachmentPart, ...]) -> list[JsonValue]:
    return [{"path": workspace_path(file), **({"cell": file.cell} if file.cell else {})} for file in files]


def _background(prompt: Prompt) -> dict[str, JsonValue]:
    earlier: list[JsonValue] = [_exchange(exchange) for exchange in prompt.missed]
    everything: dict[str, JsonValue] = {
        "earlier": earlier or None,
        "rejected_draft": prompt.rejected,
        "instruction": prompt.note or None,
        "already_shown": prompt.shown or None,
        "tools_called": _calls(prompt.calls) or None,
        "draft_to_review": prompt.draft,
        "examples": [{"message": example.prompt, "answer": example.reply} for example in prompt.examples] or None,
        "data": prompt.data,
        "notebook": prompt.notebook,
        "project": prompt.project,
        "page": prompt.page,
        "attachments": _attachments(prompt.attachments) or None,
    }
    return {key: value for key, value in everything.items() if value is not None}


def _exchange(exchange: Exchange) -> JsonValue:
    if exchange.seen:
        return {"in_place_of_your_last_answer": exchange.reply or None}
    more = {"attachments": _attachments(exchange.attachments), "tools_called": _calls(exchange.calls)}
    return {
        "participant": exchange.prompt,
        **{key: value for key, value in more.items() if value},
        "you": exchange.reply or None,
    }


def _calls(calls: tuple[PastCall, ...]) -> list[JsonValue]:
    return [{"name": call.name, "input": call.input, "output": call.output} for call in calls]


def _is_ordinary(text: str) -> bool:
    return (
        text == text.strip() != ""
        and all(map(_is_visible, text))
        and unicodedata.is_normalized("NFC", text)
        and not text.endswith("\\")
        and not _TRIGGERS.search(text)
        and not _COMPLETABLE.search(text)
    )


def _is_visible(character: str) -> bool:
    if character > "\uffff" and unicodedata.category(character) == "Mn":
        return False
    return character.isprintable() and not _BLANK.match(character)


def _as_json(value: JsonValue, only_ascii: bool) -> str:
    written = json.dumps(value, ensure_ascii=only_ascii)
    written = "".join(character if _is_visible(character) else json.dumps(character)[1:-1] for character in written)
    written = _TRIGGERS.sub(lambda found: f"\\u{ord(found[0]):04x}", written)
    # Checked last, since an accent may combine with the end of an escape.
    if unicodedata.is_normalized("NFC", written):
        return written
    return "".join(character if character.isascii() else json.dumps(character)[1:-1] for character in written)
