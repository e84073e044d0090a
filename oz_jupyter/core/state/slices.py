"""State that forgets on a withdrawal, and the slices of it that features own."""

from dataclasses import MISSING, dataclass, fields
from typing import ClassVar, Protocol, Self, cast


@dataclass(slots=True, eq=False)
class Erasable:
    """State whose fields go back to their defaults on a withdrawal, unless `kept` names them.

    So a field that is added later is forgotten without anybody remembering to say so.
    """

    kept: ClassVar[tuple[str, ...]] = ()
    """The fields that hold nobody's words. A field with no default is kept too."""

    def forget(self) -> None:
        """Drop from memory what erasure drops from the log."""
        for declared in fields(self):
            if isinstance(value := getattr(self, declared.name), Erasable) and declared.name not in self.kept:
                value.forget()
            elif declared.name in self.kept:
                continue
            elif declared.default_factory is not MISSING:
                setattr(self, declared.name, declared.default_factory())
            elif declared.default is not MISSING:
                setattr(self, declared.name, declared.default)


class HasSlices(Protocol):
    """The state of a study, a session or a turn."""

    slices: dict[type["Slice"], "Slice"]


@dataclass(slots=True, eq=False)
class Slice(Erasable):
    """One feature's part of the state of a study, a session or a turn."""

    @classmethod
    def of(cls, owner: HasSlices) -> Self:
        """Return the owner's slice of this class, which is made on first use."""
        if (found := owner.slices.get(cls)) is None:
            found = owner.slices[cls] = cls()
        return cast(Self, found)
