"""Finds a model server that is running already."""

import json
import urllib.request
from contextlib import suppress
from http.client import HTTPException

from oz_jupyter.backends.contract import BackendError
from oz_jupyter.backends.local.gguf import RECOMMENDED

USUAL_URLS = {
    "Ollama": "http://127.0.0.1:11434/v1",
    "LM Studio": "http://127.0.0.1:1234/v1",
    "vLLM": "http://127.0.0.1:8000/v1",
}


def list_models(url: str, key: str | None) -> list[str] | None:
    """The chat models that a server offers, or None if none answers there. Blocks."""
    request = urllib.request.Request(f"{url}/models")
    if key:
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError, HTTPException, ValueError, KeyError, TypeError), opener.open(request, timeout=3) as answer:
        names = [str(each["id"]) for each in json.load(answer)["data"] or []]
        return [name for name in names if "embed" not in name.lower()]
    return None


def find_running(model: str | None) -> tuple[str, str] | None:
    """The URL of a server that has the model, or with None any model, and its name there. Blocks."""
    for url in USUAL_URLS.values():
        for name in list_models(url, None) or []:
            if model in (None, name, name.removesuffix(":latest")):
                return url, name
    return None


def not_found(model: str | None) -> BackendError:
    offers = {server: list_models(url, None) for server, url in USUAL_URLS.items()}
    found = [
        f"{server} has: {', '.join(names) or 'no model'}." for server, names in offers.items() if names is not None
    ]
    said = " ".join(found) or f"None of {', '.join(USUAL_URLS)} answers at its usual port."
    return BackendError(
        f"No local server has {repr(model) if model else 'a model'}. {said} Start one or give its url, "
        f'or have Oz run llama.cpp: set model to a .gguf file or to a hub id, such as "{RECOMMENDED}".'
    )
