"""The messages for a model API. They are built afresh for each draft, from what the participant really saw."""

from dataclasses import replace

from pydantic import JsonValue
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model

from oz_jupyter.backends import envelope
from oz_jupyter.backends.api.attachments import SentAttachments
from oz_jupyter.core.parts import AttachmentPart
from oz_jupyter.core.prompt import PastCall, Prompt

# Many chat templates insist that the two sides take turns, and that the user begins.
_NO_REPLY = "[No reply was shown.]"
_NO_PROMPT = "[The chat was opened.]"
# Gemini refuses a call without its signature. Google documents this one for a call that the model did not just make.
_UNSIGNED: dict[str, JsonValue] = {
    "extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}
}


def conversation(
    prompt: Prompt, persona: str, tools: set[str], model: Model, sent: SentAttachments | None = None
) -> list[ModelMessage]:
    """Return the messages. An ordinary one goes as it was typed, under the persona alone."""
    messages: list[ModelMessage] = []
    details = _UNSIGNED if "gemini" in model.model_name.lower() else None

    def said(words: str, files: tuple[AttachmentPart, ...]) -> ModelRequest:
        attached = (sent or SentAttachments()).content(files)
        return ModelRequest([UserPromptPart([*attached, *filter(str.strip, [words])] if attached else words)])

    def recount(calls: tuple[PastCall, ...]) -> None:
        for call in (earlier for earlier in calls if earlier.name in tools):
            name = f"call{len(messages):05}"  # Some providers take nine characters only.
            given = call.input if isinstance(call.input, dict) else {}
            use = ToolCallPart(call.name, given, name, provider_name=model.system, provider_details=details)
            messages.append(ModelResponse([use], provider_name=model.system))
            messages.append(ModelRequest([ToolReturnPart(call.name, call.output, name)]))

    for exchange in prompt.history:
        if exchange.prompt is None and messages and isinstance(last := messages[-1], ModelResponse):
            messages[-1] = _reply(f"{last.text}\n\n{exchange.reply}".removeprefix(_NO_REPLY).strip())
            continue
        asked = _words(Prompt(exchange.prompt or "")) if (exchange.prompt or "").strip() else _NO_PROMPT
        messages.append(said(asked, exchange.attachments))
        recount(exchange.calls)
        messages.append(_reply(exchange.reply))
    words = _words(replace(prompt, missed=(), calls=(), attachments=()))
    messages.append(said(words, prompt.attachments))
    recount(prompt.calls)
    system = persona if words == prompt.text else f"{envelope.GUIDE}\n\n{persona}".strip()
    return [ModelRequest([SystemPromptPart(system)]), *messages] if system else messages


def _reply(text: str) -> ModelResponse:
    return ModelResponse([TextPart(text if text.strip() else _NO_REPLY)])


def _words(prompt: Prompt) -> str:
    sealed = envelope.seal(prompt)
    has_background = bool(envelope.unseal(sealed)[1])
    passes_for_one = envelope.unseal(prompt.text.lstrip()) != (prompt.text.lstrip(), {})
    return sealed if has_background or passes_for_one else prompt.text
