"""Finds a model server that is running already."""

from oz_jupyter.backends.contract import BackendError
from oz_jupyter.backends.local import ollama
from oz_jupyter.backends.local.gguf import RECOMMENDED
from oz_jupyter.backends.network import get_json
from oz_jupyter.core.settings.backend import is_cloud_model

USUAL_URLS = {
    "Ollama": f"http://127.0.0.1:{ollama.PORT}/v1",
    "LM Studio": "http://127.0.0.1:1234/v1",
    "vLLM": "http://127.0.0.1:8000/v1",
}


def list_models(url: str, key: str | None) -> list[str] | None:
    """Return the chat models that a server offers, or None if none answers there. Blocks."""
    match get_json(f"{url}/models", key):
        case {"data": list() | None as listed}:
            names = [str(model["id"]) for model in listed or [] if isinstance(model, dict) and "id" in model]
            return [name for name in names if "embed" not in name.lower() and not name.endswith(ollama.SUFFIX)]
    return None


def first_model(url: str, key: str | None) -> str | None:
    """Return the first chat model that a server runs itself, or None if it lists none. Blocks."""
    names = list_models(url, key)
    if names and not (names := _run_there(names, url, key)):
        raise BackendError(
            f"The server at {url} has only cloud models, which would send participants' words elsewhere. "
            "Pull a model that runs there, or name one in the backend's model."
        )
    return names[0] if names else None


def find_running(model: str | None) -> tuple[str, str] | None:
    """Return the URL of a server that has the model, or with None any local model, and its name there. Blocks."""
    for url in USUAL_URLS.values():
        names = list_models(url, None) or []
        for name in names if model or not names else _run_there(names, url, None):
            if model in (None, name, name.removesuffix(":latest")):
                return url, name
    return None


def _run_there(names: list[str], url: str, key: str | None) -> list[str]:
    remote = ollama.remote_models(url, key)
    return [name for name in names if not is_cloud_model(name) and name not in remote]


def not_found(model: str | None) -> BackendError:
    offers = {server: list_models(url, None) for server, url in USUAL_URLS.items()}
    found = [
        f"{server} has: {', '.join(names) or 'no model'}." for server, names in offers.items() if names is not None
    ]
    said = " ".join(found) or f"None of {', '.join(USUAL_URLS)} answers at its usual port."
    if not model and any(offers.values()):
        said += " Oz never picks a cloud model, which would send participants' words elsewhere."
    return BackendError(
        f"No local server has {repr(model) if model else 'a model'}. {said} Start one or give its url, "
        f'or have Oz run llama.cpp: set model to a .gguf file or to a hub id, such as "{RECOMMENDED}".'
    )
