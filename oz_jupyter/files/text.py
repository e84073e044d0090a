"""Reads a text file however an editor saved it."""

import codecs
import tomllib
from pathlib import Path

from pydantic import JsonValue

from oz_jupyter.model.errors import OzError

# What a word processor or a web page leaves in text that is pasted from it.
_PASTED = {
    "“”‘’": ' Put values between straight quotes ("), not curly ones.',
    "\u00a0": " It holds non-breaking spaces: retype the spaces on that line.",
}


def read_text(path: Path) -> str:
    """Raises `OSError` as it comes."""
    raw = path.read_bytes()
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "cp1252"):
        try:
            return raw.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise OzError(f"The text encoding of {path} is not known. Save it as UTF-8.")


def read_toml(path: Path) -> dict[str, JsonValue]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = "".join(advice for marks, advice in _PASTED.items() if set(marks) & set(text))
        raise OzError(f"{path} is not valid TOML: {error}.{hint}") from None
