"""The `stages` setting."""

from collections.abc import Collection, Mapping
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import Field, JsonValue, StrictBool

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.events.drafts import AttemptRole
from oz_jupyter.core.record import Record, build, listed, table
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.settings.settings import AgentSlot, FindBackend, KeyTrait, Parser, Settings
from oz_jupyter.features.checks.settings import Check, CheckSettings, define_check

_MOST_CANDIDATES = 6


class Stage(Record):
    role: AttemptRole = "generate"
    backends: tuple[Backend, ...] = ()
    """One for each candidate."""
    check: Check | None = None
    persona: str = ""
    rounds: Annotated[int, Field(ge=0, le=10)] = 1
    """How often it may send the draft back."""
    hold: StrictBool = False
    otherwise: Literal["hold", "continue"] = "hold"

    @property
    def by_hand(self) -> bool:
        return any(backend.kind == "human" for backend in self.backends)

    @property
    def label(self) -> str:
        return " ".join(self.check.command) if self.check else " | ".join(each.label for each in self.backends)


def define_stages(given: JsonValue, find: FindBackend) -> tuple[Stage, ...]:
    return tuple(_stage(number, each, find) for number, each in enumerate(listed(given), 1))


def _stage(number: int, given: JsonValue, find: FindBackend) -> Stage:
    role = given.get("role", "generate") if isinstance(given, dict) else "generate"
    if role not in get_args(AttemptRole):
        raise unknown("role", role, get_args(AttemptRole))
    if (role == "generate") != (number == 1):
        raise OzError(
            f'The first stage generates, and each later one needs role = "review" or "check". See stage {number}.'
        )
    judging = ["rounds", "otherwise"]
    keys = {"generate": ["backend", "candidates", "persona"], "review": ["backend", "persona", *judging]}.get(
        str(role), [*Check.model_fields, *judging]
    )
    written = table(f"a {role} stage", given, ["role", "hold", *keys], '{backend = "coder"}')
    if role == "check":
        return build(Stage, {**written, "check": define_check(written)})
    copies = written.get("candidates", 1)
    backends = [find(each) for each in listed(written.get("backend"))]
    if not backends:
        raise OzError(f"Stage {number} needs a backend.")
    if not isinstance(copies, int) or not 1 <= copies * len(backends) <= (_MOST_CANDIDATES if number == 1 else 1):
        raise OzError(f"The first stage takes 1 to {_MOST_CANDIDATES} candidates, and a review one backend.")
    stage = build(Stage, {**written, "backends": backends * copies})
    if stage.by_hand and len(stage.backends) > 1:
        raise OzError("A human is no candidate beside others: the operator can always write their own reply.")
    return stage


CHECK = Backend(name="check", kind="check")


def stage_slot(stage: int, candidate: int) -> AgentSlot:
    return f"stage:{stage}:{candidate}"


class StageSettings(CheckSettings):
    """Lists the stages that take the place of one backend."""

    stages: Annotated[tuple[Stage, ...], KeyTrait.NAMES_BACKENDS, KeyTrait.ROUTES, KeyTrait.REPLACES_BACKEND] = ()

    parsers: ClassVar[Mapping[str, Parser]] = {"stages": define_stages}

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
