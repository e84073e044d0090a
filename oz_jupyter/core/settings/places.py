"""Where a harness runs: the `runs_in` of a backend."""

from typing import Annotated, Literal

from pydantic import JsonValue, StrictBool

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.written import Table, shorthand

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


class Place(Table):
    """A sandbox, a container, another computer, or this one."""

    kind: PlaceKind = "local"
    """The kind of environment.

    See [Isolation](isolation.md).
    """
    image: str | None = None
    """For podman or docker, the image."""
    host: str | None = None
    """For ssh, the host, such as "me@lab-server"."""
    command: tuple[str, ...] = ()
    """For a wrapper, a list with one word in each item, such as ["nice", "-n", "5"]."""
    options: tuple[str, ...] = ()
    """More arguments for bwrap, `podman run`, `docker run` or ssh, one word in each item, such as ["-p", "2222"]."""
    isolates: StrictBool = False
    """Your word that nothing of value is within reach of a host or a wrapper, which Oz cannot check."""

    @property
    def isolated(self) -> bool:
        return self.isolates or self.kind in ("sandbox", "podman", "docker")

    def check_written(self) -> None:
        kind = self.kind
        self.check_keys(f"runs_in {kind!r}", ("kind", *_KEYS[kind]))
        if kind in _NEEDS and not getattr(self, key := _NEEDS[kind][0]):
            raise OzError(f'That needs a {key}. Write: runs_in = {{kind = "{kind}", {key} = {_NEEDS[kind][1]}}}')
        if (self.host or self.image or "").startswith("-"):
            raise OzError("In runs_in, a host or an image cannot start with a hyphen. Put flags in options.")


def _place_table(given: JsonValue) -> JsonValue:
    if isinstance(given, list):
        return {"kind": "wrapper", "command": given}
    # A table with no kind is refused, since "local" would not isolate.
    return {"kind": None, **given} if isinstance(given, dict) else {"kind": given}


RunsIn = Annotated[Place, shorthand(_place_table, PlaceKind | list[str] | Place)]
