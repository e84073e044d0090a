"""OpenAI's whisper-tiny in the form that faster-whisper loads, kept in .cache. `make test-full` runs this first."""

import json
import shutil
from pathlib import Path

WHISPER = Path(__file__).resolve().parents[3] / ".cache" / "whisper-tiny"


def fill(spec, weights):
    """Puts each of the checkpoint's tensors in its place in CTranslate2's description of the model."""
    import numpy as np

    def norm(target, name):
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def linear(target, *names):
        """Several projections are stacked into one. The keys' has no bias."""
        stack = [weights[f"{name}.weight"] for name in names]
        biases = [
            weights.get(f"{name}.bias", np.zeros(len(one), one.dtype)) for name, one in zip(names, stack, strict=True)
        ]
        target.weight, target.bias = np.concatenate(stack), np.concatenate(biases)

    def attention(target, name, groups):
        for projection, letters in zip(target.linear, groups, strict=True):
            linear(projection, *(f"{name}.{letter}_proj" for letter in letters))
        norm(target.layer_norm, f"{name}_layer_norm")

    for side in ("encoder", "decoder"):
        half = getattr(spec, side)
        half.position_encodings.encodings = weights[f"model.{side}.embed_positions.weight"]
        norm(half.layer_norm, f"model.{side}.layer_norm")
        for number, layer in enumerate(half.layer):
            name = f"model.{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", ["qkv", ["out"]])
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ["q", "kv", ["out"]])
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    for name in ("conv1", "conv2"):
        linear(getattr(spec.encoder, name), f"model.encoder.{name}")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]


def convert():
    """CTranslate2's own converter needs PyTorch."""
    from ctranslate2.specs import WhisperSpec
    from huggingface_hub import snapshot_download
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    source = Path(snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "model.safetensors"], token=False))
    shape, decoding = (json.loads((source / f"{name}.json").read_text()) for name in ("config", "generation_config"))
    spec = WhisperSpec(
        *(shape[f"{side}_{key}"] for side in ("encoder", "decoder") for key in ("layers", "attention_heads"))
    )
    fill(spec, load_file(source / "model.safetensors"))
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    first_time = tokenizer.token_to_id("<|notimestamps|>") + 1
    times = [f"<|{step / 50:.2f}|>" for step in range(shape["vocab_size"] - first_time)]
    spec.register_vocabulary([*map(tokenizer.id_to_token, range(first_time)), *times])
    spec.config.suppress_ids, spec.config.suppress_ids_begin = (
        decoding["suppress_tokens"],
        decoding["begin_suppress_tokens"],
    )
    spec.config.alignment_heads, spec.config.lang_ids = (
        decoding["alignment_heads"],
        sorted(decoding["lang_to_id"].values()),
    )
    spec.validate()
    spec.optimize(quantization="int8")
    (unfinished := WHISPER.with_suffix(".part")).mkdir(exist_ok=True)
    spec.save(str(unfinished))
    shutil.copyfile(source / "tokenizer.json", unfinished / "tokenizer.json")
    unfinished.rename(WHISPER)


if __name__ == "__main__" and not WHISPER.exists():
    convert()
