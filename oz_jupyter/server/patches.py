"""Sends a large frame as its difference from the last one like it, so that a streamed reply costs only what is new."""

from typing import Any, Literal

from pydantic import JsonValue

from oz_jupyter.core.record import Record

_SMALL = 2000
"""A frame of fewer characters goes as it is."""


class Patch(Record):
    """A frame, as its difference from an earlier one."""

    type: Literal["patch"] = "patch"
    of: str
    """Names the earlier frame, which the result then replaces."""
    change: JsonValue
    """`["=", value]`, `["+", more text]`, or a table of the changes to some members."""


class Patches:
    """For one connection. A `fresh` frame goes whole, and both ends then forget the earlier ones."""

    def __init__(self) -> None:
        self._last: dict[str, dict[str, Any]] = {}

    def encode(self, frame: Record) -> str:
        """Return the frame, or a patch that comes to it, as JSON."""
        if getattr(frame, "fresh", False):
            self._last.clear()
            return frame.model_dump_json()
        if len(whole := frame.model_dump_json()) < _SMALL:
            return whole
        fields = frame.model_dump(mode="json")
        # News of other sessions has no turns, and must not displace the frame that has the streaming one.
        name = " ".join([fields["type"], *(key for key, value in fields.items() if value and isinstance(value, list))])
        change, self._last[name] = _change(self._last.get(name), fields), fields
        return Patch.model_construct(of=name, change=change).model_dump_json()


def _change(old: object, new: Any) -> Any:
    if isinstance(old, str) and isinstance(new, str) and new.startswith(old):
        return ["+", new[len(old) :]]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    elif not (isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new)):
        return ["=", new]
    return {str(key): _change(old[key], value) for key, value in new.items() if not _same(old[key], value)}


def _same(old: object, new: object) -> bool:
    """Unlike `==`, this tells 1 from True."""
    if isinstance(old, dict) and isinstance(new, dict):
        return list(old) == list(new) and all(map(_same, old.values(), new.values()))
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    return type(old) is type(new) and old == new
