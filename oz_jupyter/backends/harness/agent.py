"""What every harness agent does once it runs: take one message at a time, and ask before each tool."""

import asyncio
from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

from pydantic import JsonValue

from oz_jupyter.backends.contract import (
    AgentGoneError,
    BackendError,
    DraftInterruptedError,
    Progress,
    Report,
    Setup,
    TypedPrompt,
    Usage,
)
from oz_jupyter.backends.harness import gate, mcp
from oz_jupyter.backends.harness.attachments import HarnessAttachments
from oz_jupyter.backends.harness.conversation import ConversationRecord
from oz_jupyter.backends.harness.draft_builder import DraftBuilder, TypedTurn
from oz_jupyter.backends.harness.lifecycle import HALT_S, HarnessLifecycle
from oz_jupyter.backends.media import is_bad_request, refuses_media
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.settings.permissions import Action

ACCEPT_S = 15.0
HELD_BACK = "Oz held this back, since a participant's turn is under way."
_CHARACTERS_PER_S = 2000


class HarnessAgent(HarnessLifecycle):
    """The base of each harness's adapter, which calls `_admit` and `_gate` from the harness's hooks."""

    drops_unanswered: ClassVar[bool] = False
    """Stopped before the model's first word, it takes the prompt back out of its conversation."""
    takes_attachments = True
    takes_images: ClassVar[bool] = True
    """It can be given an image for its model, and not only as a file."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._attachments = HarnessAttachments(setup)
        self._builder: DraftBuilder | None = None
        self._typed: TypedTurn | None = None
        self._delivery: asyncio.Task[None] | None = None

    @abstractmethod
    async def _deliver(self, builder: DraftBuilder) -> None:
        """Halt the harness, paste into its emptied input box, and return once that is accepted."""

    async def _await_end(self, builder: DraftBuilder) -> None:
        """Return once the turn has ended, in whatever way."""
        await builder.ended.wait()

    @property
    def model_name(self) -> str | None:
        return self._access.model

    async def draft(self, prompt: Prompt, report: Report) -> str:
        def renamed(progress: Progress) -> None:
            window = self._access.source.window
            report(replace(progress, model=window.original) if window and isinstance(progress, Usage) else progress)

        with self._call():
            sees = self.takes_images and not self._attachments.blind
            self._builder = self._delivery = None
            images = []
            if files := [*prompt.attachments, *(file for past in prompt.history for file in past.attachments)]:
                images = await self._while_alive(self._attachments.lay_out(self._environment, prompt, images=sees))
            self._builder = builder = DraftBuilder(prompt, renamed, images)
            if not sees:
                builder.report_blind()
            # Shielded, since half a delivery would leave the input box in a state that nobody knows.
            self._delivery = asyncio.create_task(self._deliver(builder))
            try:
                allowed = ACCEPT_S + len(builder.line) / _CHARACTERS_PER_S
                await self._while_alive(asyncio.shield(self._delivery), allowed, "had not taken the message")
                await self._while_alive(self._await_end(builder))
            finally:
                builder.abandon()
            # An agent can also open an image in its workspace by itself.
            pictured, failure = any(file.kind == "image" for file in files), builder.failure or ""
            if (pictured and refuses_media(failure)) or (images and is_bad_request(failure)):
                builder.report_blind()
                raise self._start_without_images(failure)
            if not builder.interrupted:
                self._attachments.note_outcome(answered=builder.failure is None)
            text = self._result(builder)
            self._attachments.note_shown(prompt)
            self._conversation.note(builder.line, text)
            self._conversation.save(self._setup.folder)
            return text

    async def interrupt(self) -> bool:
        with self._call():
            if self._delivery:
                await self._while_alive(asyncio.shield(self._delivery), HALT_S, "had not taken the message")
            await self._while_alive(self._halt(), HALT_S, "had not stopped")
        return self._builder is not None and (not self.drops_unanswered or bool(self._builder.text))

    async def close(self) -> None:
        self._between_calls = False
        for builder in filter(None, (self._builder, self._typed)):
            builder.abandon()
        if self._delivery:
            self._delivery.cancel()
            await asyncio.gather(self._delivery, return_exceptions=True)
        await super().close()

    @property
    def _running(self) -> DraftBuilder | None:
        """The running turn, the participant's or the operator's. Whatever the harness reports belongs to it."""
        return next((builder for builder in (self._builder, self._typed) if builder and builder.running), None)

    def _admit(self, submitted: str) -> str | None:
        """Return why a prompt that was submitted in the terminal may not go to the model, or None if it may."""
        builder = self._builder
        if builder and not builder.ended.is_set():
            pasted = builder.is_paste(submitted)
            if not pasted:
                self._setup.notify(TypedPrompt(submitted, held_back=True))
            elif builder.accept(submitted):
                if self._typed:
                    self._typed.end()
                return None
            return HELD_BACK
        busy = self._running is not None
        self._setup.notify(TypedPrompt(submitted, held_back=busy))
        if busy:
            return "Oz held this back, since the agent is still answering. Press Esc to stop it."
        self._typed = TypedTurn(self._setup.notify)
        return None

    async def _gate(
        self, builder: DraftBuilder | None, call: str, tool: str, arguments: JsonValue, action: Action | None = None
    ) -> str | None:
        """Return why the call may not run, worded for the model, or None if it may. Takes at most `gate.HOOK_S`."""
        if builder is None or builder.abandoned or not builder.running:
            return gate.STOPPED
        if tool.startswith(mcp.PREFIX):
            return None  # `Setup.call_tool` gates these.
        builder.start_tool(call, tool, arguments)
        asking = asyncio.create_task(self._ask(tool, arguments, action))
        builder.asking.add(asking)
        try:
            await asyncio.wait([asking], timeout=gate.ANSWER_S)
        finally:
            asking.cancel()
            builder.asking.discard(asking)
        answered = asking.done() and not asking.cancelled() and not asking.exception()
        refusal = asking.result() if answered and builder.running and not builder.abandoned else gate.STOPPED
        if refusal is not None:
            builder.end_tool(call, "denied", refusal)
        return refusal

    async def _ask(self, tool: str, arguments: JsonValue, action: Action | None) -> str | None:
        return await self._setup.permit(action or await gate.describe(self._environment, tool, arguments))

    def _start_without_images(self, failure: str) -> AgentGoneError:
        """The image is in the harness's conversation now, and would fail every later message too."""
        self._attachments.note_blind()
        ConversationRecord(incomplete=True).save(self._setup.folder)
        return AgentGoneError(
            f"The model behind {self.title} refused a message with an image. Answer by hand, or ask for another draft, "
            f"which will be written without images. It said: {self._access.redact(failure)}"
        )

    def _result(self, builder: DraftBuilder) -> str:
        if builder.interrupted:
            raise DraftInterruptedError(
                "The draft was interrupted in the agent's terminal. Ask for another, or reply by hand."
            )
        if builder.failure is not None:
            raise BackendError(self._access.explain(self._access.redact(builder.failure)))
        if not builder.text.strip():
            raise BackendError("The model ended its turn without a word. Ask for another draft, or reply by hand.")
        return builder.text
