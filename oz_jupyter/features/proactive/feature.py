"""Lets the assistant speak first, on a cue."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field

from oz_jupyter.core.columns import Column, TurnColumns, TurnSubject
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body, Event, PendingEvent
from oz_jupyter.core.events.drafts import DraftReady, DraftStarted
from oz_jupyter.core.events.turns import TurnOpened
from oz_jupyter.core.feature import Feature, TurnViewPart
from oz_jupyter.core.parts import ContextPart, parts_of
from oz_jupyter.core.prompt import Prompt, with_instruction
from oz_jupyter.core.rules.levels import first_backend
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.core.written import Table, one_or_more

folds = Folds()
_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]


class Cue(Table):
    """A rule on which the assistant speaks first."""

    on: Literal["error", "idle"]
    """What the assistant reacts to: an "error" in a cell, or an "idle" participant.

    `"error"` needs a `context`. `"idle"` acts once for each stretch with no typing, running or message.
    """
    after_s: _Seconds | None = None
    """The seconds to wait before speaking.

    By default it is 0 after an error, and 60 for idling. After an error, a run that succeeds meanwhile calls it off.
    """
    say: str | None = None
    """Fixed words to say."""
    ask: str | None = None
    """What to tell the backend, in place of fixed words.

    With neither `say` nor `ask`, the backend is asked to offer help.
    """
    gap_s: _Seconds = 60.0
    """The least time between two turns of this rule, in seconds."""

    @property
    def delay_s(self) -> float:
        return (60.0 if self.on == "idle" else 0.0) if self.after_s is None else self.after_s

    def check_written(self) -> None:
        if self.say and self.ask:
            raise OzError("A rule in speak_first has either say, for fixed words, or ask, for the backend. Remove one.")


class ProactiveSettings(Settings):
    """Lists the rules on which the assistant speaks first."""

    speak_first: Annotated[tuple[Cue, ...], one_or_more(Cue)] = ()
    """When the assistant speaks without being asked, such as [{on = "idle", say = "Stuck?"}].

    See [Speaking first](assistant.md#speaking-first).
    """

    def check(self) -> None:
        if any(cue.on == "error" for cue in self.speak_first):
            self.require_cell("speak_first", ' with on = "error"')
        super().check()


@dataclass(slots=True)
class TurnCue(Slice):
    """The rule that opened a turn, and what that asks of the backend."""

    kept = ("cue",)

    cue: str | None = None
    instruction: str | None = None


@folds.on(TurnOpened)
def _opened(session: SessionState, body: TurnOpened, event: Event) -> None:
    turn_of(session, event).slices[TurnCue] = TurnCue(body.cue, body.instruction)


_CUES = {"error": "A cell of theirs has just failed", "idle": "They have done nothing for a while"}


def cued(session: SessionState, cue: Cue, shared: ContextPart | None) -> list[PendingEvent]:
    """Open a turn on a rule, unless one is open. Fixed words are its draft, and so pass the level like any other."""
    if session.status != "open" or session.open_turns or cue not in ProactiveSettings.of(session.settings).speak_first:
        return []
    if not session.phase.working or session.phase.paused_at:
        return []
    settings, number = session.settings, session.last_turn + 1
    opened = TurnOpened(
        level=settings.level,
        backend=first_backend(session).name,
        task=settings.task,
        cue=cue.on,
        instruction=f"They sent no message. {_CUES[cue.on]}, so speak first. {cue.ask or 'Offer help, briefly.'}",
        shared=(shared,) if shared else (),
    )
    bodies: list[Body] = [opened]
    if cue.say:
        bodies.append(DraftStarted(attempt=1, backend="rule", rehearsal=False))
        bodies.append(DraftReady(attempt=1, parts=parts_of(cue.say)))
    return [PendingEvent(body, number) for body in bodies]


class CueTurnView(TurnViewPart):
    cue: str | None

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        return cls(cue=TurnCue.of(turn).cue)


_CUE = Column[TurnSubject](
    "cue", "text", "`error` or `idle`, if a rule had the assistant speak first", lambda r: TurnCue.of(r.turn).cue
)


class ProactiveFeature(Feature):
    settings = ProactiveSettings
    folds = folds
    turn_view = CueTurnView
    turn_columns = (TurnColumns("counted", _CUE),)
    service = "oz_jupyter.features.proactive.service:ProactiveService"

    def amend_prompt(self, session: SessionState, work: Work, prompt: Prompt) -> Prompt:
        if work.attempt.role == "generate":
            return with_instruction(prompt, TurnCue.of(work.turn).instruction, ahead=True)
        return prompt
