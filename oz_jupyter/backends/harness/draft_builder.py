"""Builds one draft from what a harness reports."""

import asyncio
from collections.abc import Callable, Sequence

from pydantic import JsonValue

from oz_jupyter.backends.contract import (
    AgentNotice,
    Progress,
    Report,
    Text,
    ToolEnd,
    ToolStart,
    TypedReply,
    Unseen,
    Usage,
)
from oz_jupyter.backends.envelope import seal
from oz_jupyter.backends.harness.attachments import PromptImage
from oz_jupyter.backends.harness.mcp import PREFIX
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.tools import Outcome


class DraftBuilder:
    """Collects the text and tool calls of one draft, and reports them as they come."""

    def __init__(self, prompt: Prompt, report: Report, images: Sequence[PromptImage] = ()) -> None:
        self._prompt = prompt
        self.images = images
        self.line = seal(prompt)
        """What is pasted, and so what the harness must acknowledge."""
        self.report = report
        self.judged = asyncio.Event()
        """The paste has been submitted. Unless it was also accepted, it must be made again."""
        self.accepted = False
        self.ended = asyncio.Event()
        self.failure: str | None = None
        """What the harness said of a failed call to the model."""
        self.interrupted = False
        self.abandoned = False
        """Nobody is waiting for it any more."""
        self.text = ""
        self.message = ""
        """As much of the model's current message as has come."""
        self._open_calls: set[str] = set()
        self.calls: set[str] = set()
        self.asking: set[asyncio.Task[str | None]] = set()
        """Requests for permission, which go with the turn."""

    @property
    def running(self) -> bool:
        return self.accepted and not self.ended.is_set()

    def is_paste(self, submitted: str) -> bool:
        """Return whether this holds the paste, perhaps changed by the input box or joined to somebody's typing."""
        return not self.accepted and self.line.split()[0] in submitted

    def accept(self, submitted: str) -> bool:
        """Accept a submitted prompt if it is exactly the paste, and return whether it was."""
        if not self.is_paste(submitted):
            return False
        self.accepted = submitted == self.line
        if self.line not in submitted:
            # The input box acts on something that the envelope does not know of.
            self.line = seal(self._prompt, strict=True)
        self.judged.set()
        return self.accepted

    def begin_message(self) -> None:
        self.message = ""

    def report_blind(self) -> None:
        """Tell the operator that the model does not get the message's images."""
        if unseen := tuple(file for file in self._prompt.attachments if file.kind == "image"):
            self.report(Unseen(unseen))

    def add(self, delta: str) -> None:
        if not delta:
            return
        joined = "\n\n" + delta if self.text and not self.message else delta
        self.message += delta
        self.text += joined
        self._tell(Text(joined))

    def start_tool(self, call: str, name: str, arguments: JsonValue) -> None:
        if call not in self.calls and not name.startswith(PREFIX):
            self.calls.add(call)
            self._open_calls.add(call)
            self._tell(ToolStart(call, name, arguments))

    def end_tool(self, call: str, outcome: Outcome, output: str) -> None:
        """Report a call's end. Only the first report counts, so a denial is not repeated as an error."""
        if call in self._open_calls:
            self._open_calls.remove(call)
            self._tell(ToolEnd(call, outcome, output))

    def abandon(self) -> None:
        self.abandoned = True
        self._withdraw()

    def end(self) -> None:
        self._withdraw()
        for call in sorted(self._open_calls):
            self.end_tool(call, "error", "The turn ended before the tool did.")
        self.ended.set()

    def _withdraw(self) -> None:
        for request in self.asking:
            request.cancel()

    def _tell(self, progress: Text | ToolStart | ToolEnd) -> None:
        if not self.abandoned:
            self.report(progress)


class TypedTurn(DraftBuilder):
    """The agent's work on a prompt that the operator typed. None of it is a draft."""

    def __init__(self, notify: Callable[[AgentNotice], None]) -> None:
        def report(progress: Progress) -> None:
            if isinstance(progress, ToolStart | ToolEnd | Usage):
                notify(progress)

        super().__init__(Prompt(""), report)
        self._notify = notify
        self.accepted = True

    def end(self) -> None:
        was_running = self.running
        super().end()
        if was_running and self.text:
            self._notify(TypedReply(self.text))
