"""Stores each large value of a session's content once, under its hash. A notebook then costs only what changed."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from oz_jupyter.files.atomic import atomic_write
from oz_jupyter.log.format import dump

PIECE_LINE = b'{"piece":"'
_HASH = slice(len(PIECE_LINE), len(PIECE_LINE) + 32)
_SMALLEST_PIECE = 128
_SMALLEST_FILE = 32_768


class Packer:
    """Replaces large values by references, and gathers the lines of the pieces that are new."""

    def __init__(self, files: Path, lines: Iterable[bytes]) -> None:
        """`lines` are those that the session's content has already."""
        self._files = files
        self._known = {line[_HASH].decode() for line in lines if line.startswith(PIECE_LINE)}
        self.new_lines: list[str] = []

    def pack(self, content: dict[str, Any]) -> dict[str, Any]:
        """Return the content with references. A key that begins with `$` gets a second, so that none is mistaken."""
        return {f"${key}" if key.startswith("$") else key: self._value(value) for key, value in content.items()}

    def _value(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = self.pack(value)
        elif isinstance(value, list):
            value = [self._value(item) for item in value]
        elif not isinstance(value, str) or len(value) < _SMALLEST_PIECE:
            return value
        elif len(value) >= _SMALLEST_FILE:
            return {"$file": self._file(value.encode())}
        if len(text := dump(value)) < _SMALLEST_PIECE:
            return value
        if (name := _piece_name(text.encode())) not in self._known:
            self._known.add(name)
            self.new_lines.append(f'{{"piece":"{name}","value":{text}}}\n')
        return {"$piece": name}

    def _file(self, content: bytes) -> str:
        if not (path := self._files / hashlib.sha256(content).hexdigest()).exists():
            self._files.mkdir(exist_ok=True)
            with atomic_write(path) as temporary:
                temporary.write_bytes(content)
        return path.name


class Unpacker:
    """Puts values back in place of their references. Raises `ValueError` for one that is missing or damaged."""

    def __init__(self, files: Path, lines: Iterable[bytes]) -> None:
        self._files = files
        self._lines = {line[_HASH]: line for line in lines if line.startswith(PIECE_LINE)}
        self._read: dict[str, Any] = {}
        self._flat: dict[str, dict[str, Any]] = {}
        """Whole values of the pieces that hold no list or dict, such as cells, which are quick to copy."""

    def unpack(self, value: Any) -> Any:
        """Return the value whole. It shares no list or dict with another, so a caller may change it."""
        if type(value) is list:
            return [self.unpack(item) for item in value]
        if type(value) is not dict:
            return value
        if name := value.get("$piece"):
            if flat := self._flat.get(name):
                return flat.copy()
            whole = self.unpack(self._read.get(name) or self._piece(name))
            if type(whole) is dict and not any(type(item) in (dict, list) for item in whole.values()):
                self._flat[name] = whole.copy()
            return whole
        if "$file" in value:
            return self._read.get(name := value["$file"]) or self._file(name)
        return {
            key.removeprefix("$"): self.unpack(item) if type(item) in (dict, list) else item
            for key, item in value.items()
        }

    def _piece(self, name: str) -> Any:
        text = self._lines.get(name.encode(), b"")[_HASH.stop + len('","value":') : -1]
        if _piece_name(text) != name:
            raise ValueError(f"the piece {name} is missing or damaged")
        return self._read.setdefault(name, from_json(text))

    def _file(self, name: str) -> Any:
        path = self._files / name
        content = path.read_bytes() if re.fullmatch("[0-9a-f]{64}", name) and path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != name:
            raise ValueError(f"the file {name} is missing or damaged")
        return self._read.setdefault(name, content.decode())


def _piece_name(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:32]
