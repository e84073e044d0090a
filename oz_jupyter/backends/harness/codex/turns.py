"""Follows Codex's conversation, and matches each of its turns to a draft."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict, JsonValue
from pydantic.alias_generators import to_camel

from oz_jupyter.backends.contract import AgentNotice, TypedPrompt, Usage
from oz_jupyter.backends.harness.draft_builder import DraftBuilder


class CodexRecord(BaseModel):
    """The base of the messages from Codex's server, whose keys are in camel case."""

    model_config = ConfigDict(alias_generator=to_camel)


class _TurnError(CodexRecord):
    message: str = ""
    additional_details: str | None = None
    codex_error_info: JsonValue = None

    def __str__(self) -> str:
        # For this one status, Codex puts words of its own in place of the server's.
        status = "status 500" if self.codex_error_info == "internalServerError" else None
        return ": ".join(filter(None, [status, self.message, self.additional_details]))


class CodexTurn(CodexRecord):
    """A turn, as Codex's server describes it."""

    id: str
    status: str = ""
    error: _TurnError | None = None


class Thread(CodexRecord):
    """A conversation, as Codex's server describes it."""

    id: str
    ephemeral: bool = False


class _TurnItem(CodexRecord):
    type: str
    id: str
    text: str = ""
    phase: str | None = None
    delivery: JsonValue = None
    status: JsonValue = None
    source: JsonValue = None
    command: str = ""
    aggregated_output: str | None = None


class _Tokens(CodexRecord):
    input_tokens: int = 0
    output_tokens: int = 0
    cached_input_tokens: int | None = None
    reasoning_output_tokens: int | None = None


class _Spent(CodexRecord):
    total: _Tokens
    last: _Tokens


class _Settings(CodexRecord):
    model: str


class _Notice(CodexRecord):
    thread_id: str | None = None
    turn_id: str | None = None
    thread: Thread | None = None
    turn: CodexTurn | None = None
    item: _TurnItem | None = None
    delta: str = ""
    token_usage: _Spent | None = None
    thread_settings: _Settings | None = None
    to_model: str | None = None


@dataclass
class TurnProgress:
    """One of Codex's turns: its draft, and what else has happened in it."""

    builder: DraftBuilder
    answered: bool = False
    """The last thing that the model did was to speak, and not on its way to a tool."""
    final: bool = False
    """The model called those words its final answer, as OpenAI's do."""
    held_back: bool = False
    shell_used: bool = False
    rerouted: str | None = None
    allowed: set[str] = field(default_factory=set)


class TurnTracker:
    """Follows the server's notices, and passes each to its turn's draft.

    `call_soon` sends the server a request about this thread, without waiting for the answer.
    """

    def __init__(
        self, notify: Callable[[AgentNotice], None], call_soon: Callable[..., None], reset: Callable[[], None]
    ):
        self._notify = notify
        self._call_soon = call_soon
        self._reset = reset
        self.thread: str | None = None
        self.model: str | None = None
        self.active: str | None = None
        self.idle = asyncio.Event()
        self.idle.set()
        self.tidying = False
        """The active turn's draft is done, and Codex is saving it."""
        self.last: str | None = None
        self.settled = asyncio.Event()
        """Since it was cleared, a prompt has entered the conversation or a turn has ended."""
        self.progress_by_turn: dict[str | None, TurnProgress] = {}
        self._to_continue: DraftBuilder | None = None
        self._total = _Tokens()

    def begin(self, turn: str) -> None:
        self.active, self.tidying = turn, False
        self.idle.clear()
        if self._to_continue:
            self.progress_by_turn[turn], self._to_continue = TurnProgress(self._to_continue), None

    def take(self, method: str, params: JsonValue) -> None:
        if not method.startswith(("thread/", "turn/", "item/", "model/")):
            return
        notice = _Notice.model_validate(params)
        if method == "thread/started" and notice.thread and self.thread not in (None, notice.thread.id):
            if not notice.thread.ephemeral:
                self._reset()
        elif notice.thread_id != self.thread:
            return
        elif method in ("thread/archived", "thread/deleted", "thread/closed", "thread/reverted"):
            self._reset()
        elif notice.thread_settings:
            self.model = notice.thread_settings.model
        elif method == "turn/started" and notice.turn:
            self.begin(notice.turn.id)
        elif method == "turn/completed" and notice.turn:
            self._complete(notice.turn)
        else:
            self._follow(method, notice, self.progress_by_turn.get(notice.turn_id))

    def _follow(self, method: str, notice: _Notice, progress: TurnProgress | None) -> None:
        item, spent = notice.item, notice.token_usage
        if item and item.source == "userShell" and method == "item/started":
            self._notify(TypedPrompt(f"!{item.command}"))
            if progress:
                progress.shell_used = True
        elif item and item.type == "userMessage" and progress:
            self.settled.set()
        elif spent and spent.total != self._total:
            self._total = spent.total
            if progress:
                self._spend(progress, spent.last)
        elif progress and progress.builder.running:
            progress.rerouted = notice.to_model or progress.rerouted
            if method == "item/agentMessage/delta":
                progress.builder.add(notice.delta)
            elif item and item.type == "agentMessage" and method == "item/started":
                progress.builder.begin_message()
            elif item and method == "item/completed":
                _finish(progress, item)

    def _spend(self, progress: TurnProgress, tokens: _Tokens) -> None:
        """Report the tokens of a finished call to the model, and end the draft if that call completed it."""
        details = tokens.cached_input_tokens, tokens.reasoning_output_tokens
        progress.builder.report(
            Usage(tokens.input_tokens, tokens.output_tokens, progress.rerouted or self.model, *details)
        )
        if progress.shell_used and progress.answered and progress.builder.running:
            # Codex would go on to remark on the output of the operator's command, as part of the same reply.
            progress.builder.end()
            self._call_soon("turn/interrupt", turnId=self.active)
        elif progress.final and progress.answered and progress.builder.running:
            progress.builder.end()  # The participant need not wait while Codex saves the turn.
            self.tidying = True

    def _complete(self, turn: CodexTurn) -> None:
        progress, self.last = self.progress_by_turn.pop(turn.id, None), turn.id
        if turn.status == "interrupted":
            self._call_soon("thread/backgroundTerminals/clean")  # Or its commands would go on running.
        if progress and (builder := progress.builder).running:
            if turn.status == "completed" and progress.held_back and not progress.answered and not builder.abandoned:
                # A prompt that is held back ends Codex's turn where it is, even between a tool and the answer.
                self._to_continue = builder
                self._call_soon("turn/start", input=[])
                return
            builder.interrupted = turn.status == "interrupted"
            builder.failure = str(turn.error or "no reason given") if turn.status == "failed" else None
            builder.end()
        if self.active == turn.id:
            self.active = None
            self.idle.set()
        self.settled.set()


def _finish(progress: TurnProgress, item: _TurnItem) -> None:
    builder = progress.builder
    if item.type == "agentMessage":
        if item.text.startswith(builder.message):
            builder.add(item.text[len(builder.message) :])
        builder.begin_message()
        progress.answered = item.phase in (None, "final_answer") and not item.delivery
        progress.final = item.phase == "final_answer"
    builder.end_tool(item.id, "ok" if item.status in (None, "completed") else "error", item.aggregated_output or "")
