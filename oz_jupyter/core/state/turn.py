"""One turn: a message, the attempts at a draft, and the reply."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from oz_jupyter.core.events.turns import OTHER, Decision, ReplyDecided, TurnRouted
from oz_jupyter.core.parts import Parts, SpeechPart, extras_of, only, parts_of, text_of
from oz_jupyter.core.settings.levels import Level
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.attempt import Attempt, AttemptStatus, Pipeline, ToolCall
from oz_jupyter.core.state.slices import Erasable, Slice
from oz_jupyter.core.state.tokens import Tally, total
from oz_jupyter.core.state.work import TurnWork

TurnStatus = Literal["open", "answered", "merged", "stopped", "unanswered"]


@dataclass(slots=True)
class Outgoing:
    """A reply that is settled, and is on its way."""

    decided: ReplyDecided
    starts_at: datetime
    piece_at: datetime | None = None
    piece_size: int = 0
    uncovered: set[int] = field(default_factory=set)
    """Turns that it was to cover, which have been stopped since."""


@dataclass(slots=True)
class Round(Erasable):
    """A piece of a reply that ended in calls of the product's tools."""

    kept = ("returned_at",)

    decision: Decision
    source: str
    picked: Attempt | None
    attempts: int
    """How many attempts the turn had by then."""
    sent_at: datetime
    held_s: float
    """How long Oz held it back, once it was settled."""
    parts: Parts = ()
    returned_at: datetime | None = None


@dataclass(slots=True)
class ReplyState(Erasable):
    """A turn's reply, from its first piece to its last."""

    kept = (
        *("streamed_by", "picked", "decided_at", "answered_at", "decision", "source", "operator", "merged_into"),
        "rounds",
    )

    shown: Parts = ()
    """As much as the participant has, after the rounds."""
    rounds: list[Round] = field(default_factory=list)
    streamed_by: Attempt | None = None
    picked: Attempt | None = None
    outgoing: Outgoing | None = None
    covered: bool = False
    """A later turn's reply answers this one too, and is on its way."""
    decided_at: datetime | None = None
    answered_at: datetime | None = None
    decision: Decision | None = None
    source: str | None = None
    operator: str | None = None
    merged_into: int | None = None
    work: TurnWork = field(default_factory=TurnWork)
    """The plan and the cards above it."""

    @property
    def whole(self) -> Parts:
        """What is shown, after the text of every round."""
        if not self.rounds:
            return self.shown
        texts = [*(text_of(sent.parts) for sent in self.rounds), text_of(self.shown)]
        return (*parts_of("\n\n".join(filter(None, texts))), *extras_of(self.shown))

    @property
    def with_product(self) -> bool:
        """Whether the product has yet to come back from the last round."""
        return bool(self.rounds) and self.rounds[-1].returned_at is None

    @property
    def product_s(self) -> float:
        """How long the product took over the rounds that it has come back from."""
        return sum((sent.returned_at - sent.sent_at).total_seconds() for sent in self.rounds if sent.returned_at)


@dataclass(slots=True)
class Review(Erasable):
    """What the operator has done about a turn's drafts."""

    kept = ("asked_again", "halted", "stepped_in", "shadowed", "moved_at", "permission_s")

    asked_again: int = 0
    """How many attempts there were when the operator last asked for another."""
    by_operator: bool = False
    """The operator opened the turn, to speak unprompted."""
    gist: str | None = None
    halted: bool = False
    stepped_in: bool = False
    shadowed: bool = False
    """It was answered at shadow, so its draft may still be written."""
    moved_at: datetime | None = None
    """When its route or its pipeline last moved, which starts a veto's clock again."""
    permission_s: float = 0.0


@dataclass(slots=True)
class OnScreen(Erasable):
    """Where a turn is in the participant's chat."""

    kept = ("sent_as",)

    sent_as: str | None = None
    """The id of the command that asked it."""
    prompt_place: int | None = None
    reply_place: int | None = None
    """The position of the participant's cursor at which each first appeared."""
    steps: dict[str, float | None] = field(default_factory=dict)
    holding: str | None = None
    """The one of the steps that only asks them to wait."""


@dataclass(slots=True, eq=False)
class TurnState(Erasable):
    """One turn. What a feature knows about it is in `slices`."""

    kept = ("status", "asked_at", "route", "attempts", "model", "slices")

    number: int
    seq: int
    chat: int
    level: Level
    backend: str
    task: str | None
    settings: Settings
    """As they were when it opened."""
    status: TurnStatus = "open"
    prompt: Parts | None = None
    shared: Parts = ()
    """What a turn with no prompt may see of the notebook."""
    asked_at: datetime | None = None
    route: TurnRouted | None = None
    attempts: list[Attempt] = field(default_factory=list)
    pipeline: Pipeline | None = None
    calls: list[ToolCall] = field(default_factory=list)
    """Every call of an application tool for it, whoever made it."""
    model: str | None = None
    review: Review = field(default_factory=Review)
    reply: ReplyState = field(default_factory=ReplyState)
    on_screen: OnScreen = field(default_factory=OnScreen)
    slices: dict[type[Slice], Slice] = field(default_factory=dict)

    def forget(self) -> None:
        Erasable.forget(self)
        self.settings = type(self.settings)()
        for part in (*self.attempts, *self.reply.rounds, *self.slices.values()):
            part.forget()

    @property
    def kind(self) -> str:
        """The kind of request."""
        return self.route.request if self.route else OTHER

    @property
    def awaits_words(self) -> bool:
        """Whether its message was spoken, and is still being written down."""
        return any(part.status == "pending" for part in only(SpeechPart, self.prompt or ()))

    @property
    def rehearsal(self) -> bool:
        """Whether the scripted rehearsal model worked on it."""
        return any(attempt.rehearsal for attempt in self.attempts)

    @property
    def usage(self) -> Tally | None:
        """The tokens of every attempt, or None if none called a model."""
        return total(attempt.usage for attempt in self.attempts)

    @property
    def visible(self) -> bool:
        """Whether the participant knows of it. One with no prompt stays backstage until it says something."""
        screen = self.on_screen
        return screen.prompt_place is not None or screen.reply_place is not None or bool(screen.steps)

    @property
    def held(self) -> bool:
        """Whether its pipeline waits for the operator."""
        return self.pipeline is not None and self.pipeline.waiting

    @property
    def due_since(self) -> datetime | None:
        """When the participant began to wait for what comes next: as they asked, or after the last round."""
        return self.reply.rounds[-1].returned_at if self.reply.rounds else self.asked_at

    @property
    def since_round(self) -> list[Attempt]:
        """The attempts at what is still to be sent."""
        return self.attempts[self.reply.rounds[-1].attempts :] if self.reply.rounds else self.attempts

    @property
    def tried(self) -> list[Attempt]:
        """The attempts of its pipeline's present step, or with no pipeline the last one."""
        return self.attempts[self.pipeline.entered :] if self.pipeline else self.since_round[-1:]

    @property
    def candidates(self) -> list[Attempt]:
        """The drafts that the operator could send now."""
        drafts = [attempt for attempt in self.tried if attempt.status == "ready" and attempt.role == "generate"]
        return sorted(self.pipeline.candidates(drafts) if self.pipeline else drafts, key=lambda draft: draft.slot)

    @property
    def offered(self) -> Attempt | None:
        """The first of the candidates."""
        return next(iter(self.candidates), None)

    @property
    def releasable(self) -> bool:
        """Whether its draft may go out with no person's word, if the level allows that."""
        through = self.pipeline is None or (self.pipeline.finished and not self.held)
        return through and not self.review.halted and (draft := self.offered) is not None and not draft.leak

    def attempt(self, status: AttemptStatus) -> Attempt | None:
        """Return the attempt that stands for the turn, if it has that status."""
        if status == "ready":
            return self.offered if self.pipeline is None or self.held or self.pipeline.finished else None
        tried = self.tried
        if status == "failed" and any(attempt.status in ("drafting", "ready") for attempt in tried):
            return None
        return next((attempt for attempt in reversed(tried) if attempt.status == status), None)

    @property
    def draft(self) -> Parts | None:
        """The last draft that a backend finished, whatever became of it; or of several at once, the one picked."""
        drafts = (attempt for attempt in self.attempts if attempt.role == "generate" and not attempt.operator)
        written, picked = [attempt for attempt in drafts if attempt.draft is not None], self.reply.picked
        return picked.draft if picked and picked in written else written[-1].draft if written else None
