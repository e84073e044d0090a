"""What the rehearsal model makes of a request: the participant's words, and the results of its tools."""

from pydantic import JsonValue

from oz_jupyter.backends.envelope import unseal
from oz_jupyter.backends.rehearsal.script import RehearsalRequest
from oz_jupyter.model_api.api import ApiRequest
from oz_jupyter.model_api.words import is_note


def heard_in(request: ApiRequest, body: JsonValue, key: str | None) -> RehearsalRequest:
    """Return what a conversation has told the model since it last spoke, and since the user last did."""
    texts, results, all_results, asked = list[str](), list[str](), list[str](), ""
    for message in request.messages:
        if message.role == "assistant":
            texts, results = [], []
        elif message.role == "tool":
            results.append(message.text)
            all_results.append(message.text)
        else:
            texts += message.texts
            for text in (text for text in message.texts if not is_note(text)):
                asked, all_results = text, []
    said = [text for text in texts if not is_note(text)]
    words, background = unseal(said[-1] if said else "")
    rejected = background.get("rejected_draft")
    return RehearsalRequest(
        message=words,
        system="\n".join(request.system),
        rejected=None if rejected is None else str(rejected),
        shown=str(background.get("already_shown", "")),
        # A new message after a stopped tool call is not that call's result.
        results=() if said else tuple(results),
        tools=tuple(request.tools),
        texts=tuple(texts),
        asked=unseal(asked)[0],
        all_results=tuple(all_results),
        body=body,
        key=key,
    )
