"""Where a harness runs: the `runs_in` of a backend."""

from typing import Literal, get_args

from pydantic import JsonValue, StrictBool

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.record import Record, build

PlaceKind = Literal["local", "sandbox", "podman", "docker", "ssh", "wrapper"]

_KEYS: dict[str, tuple[str, ...]] = {
    "local": (),
    "sandbox": ("options",),
    "podman": ("image", "options"),
    "docker": ("image", "options"),
    "ssh": ("host", "options", "isolates"),
    "wrapper": ("command", "isolates"),
}
_NEEDS = {"ssh": ("host", '"me@lab-server"'), "wrapper": ("command", '["nice", "-n", "5"]')}


class Place(Record):
    kind: PlaceKind = "local"
    image: str | None = None
    host: str | None = None
    command: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """More arguments for bwrap, `podman run`, `docker run` or ssh."""
    isolates: StrictBool = False
    """The owner's word that nothing of value is within reach there, which Oz cannot know of a host or a wrapper."""

    @property
    def isolated(self) -> bool:
        return self.isolates or self.kind in ("sandbox", "podman", "docker")


def define_place(written: JsonValue) -> Place:
    if isinstance(written, list):
        written = {"kind": "wrapper", "command": written}
    table = written if isinstance(written, dict) else {"kind": written}
    kind = table.get("kind")
    if not isinstance(kind, str) or kind not in _KEYS:
        raise unknown("runs_in", kind, get_args(PlaceKind))
    for key in table.keys() - {"kind", *_KEYS[kind]}:
        raise unknown(f"key of runs_in {kind!r}:", key, _KEYS[kind])
    if kind in _NEEDS and not table.get(key := _NEEDS[kind][0]):
        raise OzError(f'That needs a {key}. Write: runs_in = {{kind = "{kind}", {key} = {_NEEDS[kind][1]}}}')
    for key in table.keys() & {"command", "options"}:
        if isinstance(table[key], str):
            raise OzError(f'In runs_in, {key} is a list with one word in each item, such as ["-p", "2222"].')
    place = build(Place, table)
    if (place.host or place.image or "").startswith("-"):
        raise OzError("In runs_in, a host or an image cannot start with a hyphen. Put flags in options.")
    return place
