"""Finds a study's folder, and reads its `study.toml` however an editor saved it."""

import codecs
import tomllib
from os import PathLike
from pathlib import Path

from oz_jupyter.files.kinds import added_kinds
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.settings import Design, parse_design

STUDY_FILE = "study.toml"
# What a word processor or a web page leaves in text that is pasted from it.
_PASTED = {
    "“”‘’": ' Put values between straight quotes ("), not curly ones.',
    "\u00a0": " It holds non-breaking spaces: retype the spaces on that line.",
}


def folder_path(folder: object) -> Path:
    """A study's real path, from what a user gave."""
    if not isinstance(folder, str | PathLike) or folder == "":
        raise OzError(f'A study is a folder, such as "pilot", and {folder!r} does not name one.')
    try:
        return Path(folder).expanduser().resolve()
    except (RuntimeError, ValueError) as error:  # An unknown ~user, a loop of links, or a NUL.
        raise OzError(f"Cannot find the folder {str(folder)!r}: {error}") from None


def read_design(folder: Path) -> Design:
    """The folder's design, or an empty one if it has no study file."""
    path = folder / STUDY_FILE
    try:
        text = _decode(path.read_bytes())
        return parse_design(tomllib.loads(text), tuple(added_kinds()))
    except FileNotFoundError:
        if path.with_suffix(".toml.txt").exists():
            raise OzError(f"{path}.txt is not read. Rename it to {STUDY_FILE}.") from None
        return Design(added_kinds=tuple(added_kinds()))
    except OSError as error:
        raise OzError(f"Cannot read {path}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        hint = "".join(advice for marks, advice in _PASTED.items() if set(marks) & set(text))
        raise OzError(f"{path} is not valid TOML: {error}.{hint}") from None
    except OzError as error:
        raise OzError(f"{path}: {error}") from None


def _decode(raw: bytes) -> str:
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "cp1252"):
        try:
            return raw.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise OzError("Its text encoding is not known. Save it as UTF-8.")
