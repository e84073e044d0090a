"""Finds the public calls of the Python API, and reads their docstrings."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import docstring_parser

import oz_jupyter as oz
from oz_jupyter.client.callbacks import Subscription
from oz_jupyter.client.classroom import Classroom
from oz_jupyter.client.endpoint import ProductEndpoint
from oz_jupyter.client.joined import Joined
from oz_jupyter.client.link import Link
from oz_jupyter.client.permission import Permission
from oz_jupyter.client.reader import Reader


@dataclass(frozen=True)
class Call:
    """A public function, class, method or property, under the name that a user types."""

    name: str
    member: Any

    @property
    def is_property(self) -> bool:
        return isinstance(self.member, property)

    @property
    def docstring(self) -> docstring_parser.Docstring:
        return docstring_parser.parse(inspect.unwrap(self.member).__doc__ or "", docstring_parser.Style.GOOGLE)

    @property
    def parameters(self) -> list[inspect.Parameter]:
        """The parameters as the source has them, so with `**settings` in place of each setting."""
        found = inspect.signature(inspect.unwrap(self.member)).parameters.values()
        return [parameter for parameter in found if parameter.name != "self"]

    @property
    def example(self) -> str:
        return "\n".join(example.description or "" for example in self.docstring.examples)


def _functions(module: Any, prefix: str) -> list[Call]:
    members = ((name, getattr(module, name)) for name in module.__all__)
    return [Call(f"{prefix}.{name}", member) for name, member in members if inspect.isfunction(member)]


def _members(kind: type, variable: str, apart_from: type = object) -> Iterator[Call]:
    for base in kind.__mro__:
        if base.__module__.startswith("oz_jupyter") and base not in apart_from.__mro__:
            yield from (Call(f"{variable}.{name}", member) for name, member in vars(base).items() if name[0] != "_")


SECTIONS: dict[str, list[Call]] = {
    "Opening a study": [Call("oz.Study", oz.Study), *_functions(oz, "oz")],
    "Running a study": [*_members(oz.Study, "study", apart_from=Reader)],
    "A session": [*_members(oz.Session, "session")],
    "A turn": [*_members(oz.Turn, "turn")],
    "A request for permission": [*_members(Permission, "permission")],
    "Links and callbacks": [*_members(Link, "link"), *_members(Subscription, "subscription")],
    "An endpoint": [*_members(ProductEndpoint, "endpoint")],
    "Data and analysis": sorted(_members(Reader, "study"), key=lambda call: call.name),
    "Statistics with no study": _functions(oz.analysis, "oz.analysis"),
    "A class": [*_members(Classroom, "classroom")],
    "A study that runs elsewhere": [*_members(Joined, "oz.join(link)")],
}
"""The calls under each heading of the reference."""
CALLS = [call for calls in SECTIONS.values() for call in calls]
