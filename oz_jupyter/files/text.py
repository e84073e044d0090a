"""Reads a text file however an editor saved it."""

import tomllib
from pathlib import Path

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.storable import check_storable
from oz_jupyter.files.toml_lines import locate

# What editors and spreadsheets write: Unicode and the code pages of Windows. With Mac Roman, Zoé becomes ZoÈ.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "ascii"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "cp949", "gb18030", "big5hkscs"),
)
# How far ahead chardet's first guess must be. Nearer than this, it took Núñez for Núńez, and Věra for Vìra.
_LEAD, _WESTERN_LEAD = 1.2, 1.07
# What a word processor or a web page leaves in text that is pasted from it.
_PASTED = {
    "“”‘’": ' Put values between straight quotes ("), not curly ones.',
    "\u00a0": " It holds non-breaking spaces: retype the spaces on that line.",
}


def read_text(path: Path) -> str:
    """Return a file's text, with plain line ends. Raises `OSError` as it comes."""
    raw = path.read_bytes()
    import chardet  # Only now, since it is large and the file may be missing.

    best, *rivals = chardet.detect_all(
        raw, ignore_threshold=True, include_encodings=_ENCODINGS, max_bytes=len(raw) or 1, no_match_encoding=None
    )
    _check_undamaged(path, raw, best["encoding"])
    try:
        text = raw.decode(best["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise OzError(f"{path} is not text in a known encoding. Save it as UTF-8.") from None
    lead = _WESTERN_LEAD if best["encoding"] == "Windows-1252" else _LEAD
    for rival in rivals:
        if rival["confidence"] * lead > best["confidence"] and raw.decode(rival["encoding"] or "", "replace") != text:
            raise OzError(f"{path} could be in {best['encoding']} or in {rival['encoding']}. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def likely_text(raw: bytes) -> str | None:
    """Return a file's text by the best guess, or None if it is no text. It is for files whose owner cannot be asked."""
    import chardet

    encoding = chardet.detect(raw, include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"]
    # Only the start is looked at, and what is ASCII there may be UTF-8 further on.
    unicode = encoding == "ascii" or _is_damaged(raw, encoding)
    return encoding and raw.decode("utf-8" if unicode else encoding, "replace")


def _is_damaged(raw: bytes, encoding: str | None) -> bool:
    """Whether it is UTF-8 with a stray byte. chardet takes that for an older encoding, which garbles every accent."""
    if encoding and encoding.lower().startswith(("utf-16", "utf-32")):
        return False
    stray = len(raw) - len((text := raw.decode(errors="ignore")).encode())
    return 0 < stray <= len(text) - len(text.encode("ascii", "ignore"))


def _check_undamaged(path: Path, raw: bytes, encoding: str | None) -> None:
    if _is_damaged(raw, encoding):
        line = raw.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise OzError(f"Line {line} of {path} has a byte that is not UTF-8. Retype that line, and save it as UTF-8.")


def read_toml(path: Path) -> dict[str, JsonValue]:
    """Return the contents of a TOML file, or raise `OzError` with the line of a mistake."""
    text = read_text(path)
    try:
        written = tomllib.loads(text)
        check_storable(written)
    except tomllib.TOMLDecodeError as error:
        hint = "".join(advice for marks, advice in _PASTED.items() if set(marks) & set(text))
        raise OzError(f"{path} is not valid TOML: {error}.{hint}") from None
    except OzError as error:
        where = locate(text, error._place)
        raise OzError(f"{path}{where}: Bad {'.'.join(error._place[-2:])}. {error}") from None
    except RecursionError:
        raise OzError(f"{path} is nested too deeply to be read. Look for brackets that do not close.") from None
    except ValueError:
        raise OzError(f"{path} has a number that is too long to be read. Put it between quotes.") from None
    return written
