"""Makes pydantic-ai's model for an endpoint, and turns a backend's `options` into that model's settings."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import urlsplit

import httpx2
import openai
from pydantic import JsonValue
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings

from oz_jupyter.backends.api.chat import ChatModel
from oz_jupyter.backends.prices import provider_at

RETRIES = 2
LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
SAMPLING = ("temperature", "top_p", "top_k")
"""pydantic-ai leaves these out for a model that refuses them."""
_ANTHROPIC_MAX_TOKENS = 8192
# The Responses API has none of these, so a backend that sets one stays on chat completions.
_CHAT_ONLY = {
    *("frequency_penalty", "presence_penalty", "logit_bias", "logprobs", "n", "prediction", "response_format"),
    *("seed", "stop", "web_search_options"),
}
_RESPONSES_SETTINGS = {
    **dict.fromkeys(LIMITS, "max_tokens"),
    "reasoning_effort": "openai_reasoning_effort",
    "verbosity": "openai_text_verbosity",
    "store": "openai_store",
}

ModelOptions = Mapping[str, JsonValue]


@dataclass(frozen=True)
class Endpoint:
    """A model's address, name and key."""

    url: str
    model: str
    key: str = field(repr=False)


def anthropic_model(endpoint: Endpoint, http: httpx2.AsyncClient, options: ModelOptions) -> Model:
    import anthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    url = endpoint.url.removesuffix("/v1")
    # Later versions of the API take no sampling options.
    headers = {"anthropic-version": "2023-06-01"} if options.keys() & set(SAMPLING) else None
    client = anthropic.AsyncAnthropic(
        api_key=endpoint.key, base_url=url, max_retries=RETRIES, http_client=http, default_headers=headers
    )
    _ = client.beta.messages  # Imports a great deal, which the first draft should not wait for.
    settings = _settings(options, {"top_k": "top_k"}, max_tokens=_ANTHROPIC_MAX_TOKENS)
    return AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=client), settings=settings)


def openai_model(
    endpoint: Endpoint, http: httpx2.AsyncClient, options: ModelOptions, *, tools: bool, responses: bool = False
) -> Model:
    """Return a model on the Responses API at OpenAI or where tools need it, and else on chat completions."""
    client = openai.AsyncOpenAI(api_key=endpoint.key, base_url=endpoint.url, max_retries=RETRIES, http_client=http)
    known = OpenAIProvider.model_profile(endpoint.model) or {}
    refuses_tools = known.get("openai_chat_function_tools_require_reasoning_off")
    needed = tools and refuses_tools and options.get("reasoning_effort") != "none"
    at_openai = f".{urlsplit(endpoint.url).hostname}".endswith(".api.openai.com")
    if responses or needed or (at_openai and not _CHAT_ONLY & options.keys()):
        _ = client.responses
        # Unlike chat completions, this API keeps every conversation unless it is told not to.
        settings = _settings(options, _RESPONSES_SETTINGS, openai_store=False)
        return OpenAIResponsesModel(endpoint.model, provider=OpenAIProvider(openai_client=client), settings=settings)
    _ = client.chat.completions
    vendor = provider_at(endpoint.url)
    return ChatModel(
        endpoint.model,
        provider=OpenAICompatibleProvider(vendor or "server", openai_client=client, profile=_profiles(vendor)),
        profile=OpenAIModelProfile(openai_chat_streaming_repeats_usage_totals=True),
        settings=_settings(options, {"reasoning_effort": "openai_reasoning_effort"}),
    )


def _profiles(vendor: str | None) -> Callable[[str], ModelProfile | None] | None:
    """Return what pydantic-ai knows of a vendor's models, if it reaches that vendor by this API."""
    with suppress(ValueError, ImportError):
        provider = infer_provider_class(vendor or "")
        if "openai_client" in inspect.signature(provider).parameters:
            return provider.model_profile
    return None


def _settings(options: ModelOptions, names: Mapping[str, str], **defaults: object) -> ModelSettings:
    """Return pydantic-ai's settings. Options in `names` are renamed, and the rest go into the request unchanged."""
    names = {**{name: name for name in ("temperature", "top_p")}, **names}
    settings: dict[str, Any] = defaults | {names[key]: value for key, value in options.items() if key in names}
    settings["extra_body"] = {key: value for key, value in options.items() if key not in names}
    return cast(ModelSettings, settings)
