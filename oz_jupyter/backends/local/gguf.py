"""Finds the GGUF file that a backend's `model` names, and downloads it from the Hugging Face Hub if need be."""
# `llama-server -hf` (build 9222) is unfit for a study: it loads BF16 when asked for F16, swaps the weights when the
# repository changes, and reports the repository's name, so the log would not say which file answered.

import re
from pathlib import Path

from oz_jupyter.backends.contract import BackendError
from oz_jupyter.files.paths import path_in

RECOMMENDED = "unsloth/Qwen3-4B-Instruct-2507-GGUF"
_HUB_ID = re.compile(r"(?P<repository>\w[\w.-]*/[\w.-]+)(?::(?P<choice>[\w.-]+))?")
# The usual balance of size and quality first.
_QUANTISATIONS = ("Q4_K_M", "Q4_0", "Q5_K_M", "Q8_0")
_WHOLE = r"(?!\w)"
_SHARD = re.compile(r"-\d{5}-of-(\d{5})\.gguf$")


def is_file(model: str) -> bool:
    return model.lower().endswith(".gguf") and ":" not in model[2:]


def is_hub_id(model: str) -> bool:
    return not is_file(model) and bool(_HUB_ID.fullmatch(model))


def find_gguf(model: str, study: Path) -> Path:
    """Return the path of the model's file. Blocks for as long as a download takes."""
    path = path_in(study, model) if is_file(model) else _download(model)
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise BackendError(f"Cannot read the model {path}: {error.strerror}. Check the backend's model.") from None
    if magic != b"GGUF":
        raise BackendError(f"{path} is not a GGUF file. If it was downloaded, download it again.")
    return path


def _download(model: str) -> Path:
    try:
        from huggingface_hub import hf_hub_download, list_repo_files, snapshot_download
    except ImportError:
        raise BackendError(
            'Fetching a model needs one more package. Run in Oz\'s folder: pip install ".[local]"'
        ) from None
    repository, _, choice = model.partition(":")
    try:
        # A model that is here already must start with no network, and must not change in the middle of a study.
        cached = Path(snapshot_download(repository, local_files_only=True, allow_patterns="*.gguf", token=False))
        if wanted := _choose([str(path.relative_to(cached)) for path in cached.rglob("*.gguf")], choice):
            return cached / wanted[0]
    except (OSError, ValueError):  # A name that the hub's client refuses is refused again below, in words.
        pass
    try:
        files = list_repo_files(repository, token=False)
        wanted = _choose(files, choice)
        paths = [Path(hf_hub_download(repository, name, token=False)) for name in reversed(wanted)]
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        cause = str(error).strip().partition("\n")[0][:200]
        raise BackendError(
            f"Could not fetch {repository} from the Hugging Face Hub: {cause}\n"
            "Check the name and the network, or download a GGUF file and give its path as model."
        ) from None
    if not paths:
        raise BackendError(
            f"{repository} has no GGUF file{f' for {choice}' if choice else ''}, which is what llama.cpp runs. "
            f"Look for a repository whose name ends in -GGUF, such as {RECOMMENDED}."
        )
    return paths[-1]


def _choose(files: list[str], choice: str) -> list[str]:
    """Return the files of the one model to use: a single file, or all its shards in order. Empty if none fits."""
    models = sorted(name for name in files if name.endswith(".gguf") and "mmproj" not in name.lower())
    whole = [parts for name in models if set(parts := _parts(name)) <= set(models)]
    for wanted in [choice] if choice else [*_QUANTISATIONS, ""]:
        # BF16 is not F16, IQ4 and TQ1 are no kinds of Q4 and Q1, and Q6_K_L is not Q6_K.
        named = re.compile(rf"(?<![\W_][bit]){re.escape(wanted)}{_WHOLE if wanted else ''}", re.IGNORECASE)
        if found := next((parts for parts in whole if any(named.search(f"/{name}") for name in parts)), None):
            return found
    return []


def _parts(name: str) -> list[str]:
    """Return all the files of the model that this file belongs to. A download that broke off leaves only some."""
    if not (shard := _SHARD.search(name)):
        return [name]
    return [f"{name[: shard.start()]}-{number:05}-of-{shard[1]}.gguf" for number in range(1, int(shard[1]) + 1)]
