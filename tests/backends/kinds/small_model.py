"""llama.cpp and a GGUF of SmolLM2-135M-Instruct, kept in .cache. `make test-full` runs this first."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

CACHE = Path(__file__).resolve().parents[3] / ".cache"
LLAMA = CACHE / "llama"
GGUF = CACHE / "SmolLM2-135M-Instruct.gguf"
SOURCE = "HuggingFaceTB/SmolLM2-135M-Instruct"


def install_llama():
    if shutil.which("llama-server") or (LLAMA / "bin" / "llama-server").exists():
        return
    manager = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
    if manager is None:
        sys.exit("The full tests need llama-server on PATH, or micromamba or conda to fetch it from conda-forge.")
    subprocess.run(
        [manager, "create", "-y", "-q", "-p", LLAMA, "--override-channels", "-c", "conda-forge", "llama.cpp"],
        check=True,
    )


def weights(source, config):
    """Each tensor under llama.cpp's name for it, in the order of rows that its rotary embedding expects."""
    import gguf
    import numpy as np
    from safetensors import deserialize

    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in deserialize((source / "model.safetensors").read_bytes()):
        halves = np.frombuffer(tensor["data"], np.uint16)  # A bfloat16 is the upper half of a float32.
        values = np.stack([np.zeros_like(halves), halves], axis=1).view(np.float32).reshape(tensor["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = values.reshape(-1, 2, head // 2, values.shape[1]).transpose(0, 2, 1, 3).reshape(values.shape)
        yield (
            names[name.removesuffix(".weight")] + ".weight",
            values.astype(np.float16 if values.ndim > 1 else np.float32),
        )


def convert():
    """The model's makers publish no GGUF of it, and conda-forge's converter needs PyTorch."""
    import gguf
    from huggingface_hub import snapshot_download

    source = Path(snapshot_download(SOURCE, allow_patterns=["*.json", "merges.txt", "model.safetensors"], token=False))
    config = json.loads((source / "config.json").read_text())
    unfinished = GGUF.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    for field, key in {
        "block_count": "num_hidden_layers",
        "context_length": "max_position_embeddings",
        "embedding_length": "hidden_size",
        "feed_forward_length": "intermediate_size",
        "head_count": "num_attention_heads",
        "head_count_kv": "num_key_value_heads",
        "layer_norm_rms_eps": "rms_norm_eps",
        "rope_freq_base": "rope_theta",
    }.items():
        getattr(writer, f"add_{field}")(config[key])
    tokens = [text.decode() if isinstance(text, bytes) else text for text, _, _ in gguf.BpeVocab(source).all_tokens()]
    marks = {each["content"] for each in json.loads((source / "tokenizer.json").read_text())["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in marks else gguf.TokenType.NORMAL for each in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)
    for name, values in weights(source, config):
        writer.add_tensor(name, values)
    for step in (writer.write_header_to_file, writer.write_kv_data_to_file, writer.write_tensors_to_file, writer.close):
        step()
    unfinished.rename(GGUF)


if __name__ == "__main__":
    install_llama()
    if not GGUF.exists():
        convert()
