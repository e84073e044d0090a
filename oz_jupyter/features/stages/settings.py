"""The `stages` setting."""

from collections.abc import Collection
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue, StrictBool, TypeAdapter

from oz_jupyter.core.errors import OzError, at
from oz_jupyter.core.events.drafts import AttemptRole
from oz_jupyter.core.settings.backend import Backend, NamedBackend
from oz_jupyter.core.settings.settings import AgentSlot, KeyTrait, Settings
from oz_jupyter.core.written import Reading, Table, listed, looked_up, one_or_more
from oz_jupyter.features.checks.feature import Check, CheckSettings

_MOST_CANDIDATES = 6
_KEYS = {
    "generate": ("backend", "candidates", "persona"),
    "review": ("backend", "persona", "rounds", "otherwise"),
    "check": (*Check.model_fields, "rounds", "otherwise"),
}


class Stage(Table):
    """One step in making a reply: generating it, reviewing it or checking it."""

    role: AttemptRole = "generate"
    """What the stage does: the first one generates, and each later one reviews or checks."""
    backends: tuple[Backend, ...] = ()
    """One for each candidate."""
    check: Check | None = None
    persona: str = ""
    """More instructions, for the backend of this stage alone."""
    rounds: Annotated[int, Field(ge=0, le=10)] = 1
    """How often a review or check may send the draft back, with its notes."""
    hold: StrictBool = False
    """Whether to wait for the operator after this stage, at any level."""
    otherwise: Literal["hold", "continue"] = "hold"
    """What a review or check does when its rounds are used up: "hold" for the operator, or "continue"."""

    @property
    def by_hand(self) -> bool:
        return any(backend.kind == "human" for backend in self.backends)

    @property
    def label(self) -> str:
        return " ".join(self.check.command) if self.check else " | ".join(backend.label for backend in self.backends)


class StageTable(Stage, Check):
    """A stage as it is written, with the keys of its check among its own."""

    set_by_oz: ClassVar = {"backends": (), "check": None}

    backend: Annotated[tuple[NamedBackend, ...], one_or_more(NamedBackend)] = ()
    """The backend that generates or reviews, or for the first stage a list of them.

    `"human"` gives the stage to the operator.
    """
    candidates: int = 1
    """How many drafts each backend of the first stage writes at once, up to six in all.

    At `review` the operator picks one. At `veto` and `auto`, the first to finish with no leak goes on.
    """

    def check_written(self) -> None:
        """Leave the checks to `stage`, which knows the stage's number."""

    def stage(self, number: int) -> Stage:
        """Return the stage as it is stored, given its number from 1."""
        if (self.role == "generate") != (number == 1):
            raise OzError(
                f'The first stage generates, and each later one needs role = "review" or "check". See stage {number}.'
            )
        self.check_keys(f"A {self.role} stage", ("role", "hold", *_KEYS[self.role]))
        if self.role == "check":
            Check.check_written(self)
            return Stage(**dict(self) | {"check": Check(**dict(self))})
        if not self.backend:
            raise OzError(f"Stage {number} needs a backend.")
        if not 1 <= self.candidates * len(self.backend) <= (_MOST_CANDIDATES if number == 1 else 1):
            raise OzError(f"The first stage takes 1 to {_MOST_CANDIDATES} candidates, and a review one backend.")
        stage = Stage(**dict(self) | {"backends": self.backend * self.candidates})
        if stage.by_hand and len(stage.backends) > 1:
            raise OzError("A human is no candidate beside others: the operator can always write their own reply.")
        return stage


def _stages(given: JsonValue, reading: Reading) -> list[Stage]:
    stages = []
    for index, table in enumerate(TypeAdapter(list[StageTable]).validate_python(listed(given), context=reading)):
        with at(str(index)):
            stages.append(table.stage(index + 1))
    return stages


_Stages = Annotated[tuple[Stage, ...], looked_up(_stages, list[StageTable] | StageTable)]
CHECK = Backend(name="check", kind="check")


def stage_slot(stage: int, candidate: int) -> AgentSlot:
    """Return the slot of one candidate of a stage."""
    return f"stage:{stage}:{candidate}"


class StageSettings(CheckSettings):
    """Lists the stages that take the place of one backend."""

    stages: Annotated[_Stages, KeyTrait.NAMES_BACKENDS, KeyTrait.ROUTES, KeyTrait.REPLACES_BACKEND] = ()
    """Several agents that write and judge a draft in turn, in place of one backend, such as [{backend = "coder"}].

    See [Several agents in a row](stages.md).
    """

    @property
    def staffing(self) -> dict[AgentSlot, tuple[Stage, Backend]]:
        """The stage and the backend of each slot."""
        return {
            stage_slot(number, at): (stage, backend)
            for number, stage in enumerate(self.stages)
            for at, backend in enumerate(stage.backends or [CHECK])
        }

    @property
    def slots(self) -> dict[AgentSlot, Backend]:
        return super().slots | {slot: backend for slot, (_, backend) in self.staffing.items()}

    @property
    def pipeline_slots(self) -> Collection[AgentSlot]:
        return self.staffing.keys()

    @property
    def checks(self) -> list[Check]:
        return [*super().checks, *(stage.check for stage in self.stages if stage.check)]


def stages_of(settings: Settings) -> tuple[Stage, ...]:
    """Return the stages that these settings ask for."""
    return StageSettings.of(settings).stages
