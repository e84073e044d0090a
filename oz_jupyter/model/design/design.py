"""What `study.toml` says, with the files that it names."""

from pydantic import Field, JsonValue

from oz_jupyter.model.design.forms import Form
from oz_jupyter.model.design.procedure import Procedure
from oz_jupyter.model.design.tasks import Task
from oz_jupyter.model.record import Record
from oz_jupyter.model.settings.backend import Backend


class Design(Record):
    seed: int | None = None
    assistant: dict[str, JsonValue] = Field(default_factory=dict)
    backends: dict[str, Backend] = Field(default_factory=dict)
    conditions: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    tasks: dict[str, Task] = Field(default_factory=dict)
    forms: dict[str, Form] = Field(default_factory=dict)
    """With the wording of the built-in ones that it uses."""
    procedure: Procedure = Procedure()
    added_kinds: tuple[str, ...] = ()
    """Those that other packages bring."""
    files: dict[str, str] = Field(default_factory=dict)
    """A hash of each file or folder that its settings name."""
    version: str = ""
    """A hash of what it means, so that comments and layout do not count. Empty for no design."""

    def layers(self, group: str | None, condition: str | None) -> list[dict[str, JsonValue]]:
        """The settings of a block's conditions, the later winning."""
        return [self.conditions[name] for name in dict.fromkeys((group, condition)) if name in self.conditions]

    @property
    def arms(self) -> list[tuple[str | None, str | None]]:
        """Each group and condition that a block can have."""
        between, within = self.procedure.between, self.procedure.within
        return [(group, condition) for group in between or [None] for condition in within or [group]]


def arm_name(group: str | None, condition: str | None) -> str:
    return " and ".join(dict.fromkeys(filter(None, (group, condition))))
