"""One draft in the making, put together from what a harness reports."""

import asyncio
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.backends.contract import Report, Text, ToolEnd, ToolStart
from oz_jupyter.backends.envelope import seal
from oz_jupyter.model.handover import Prompt


class Drafting:
    def __init__(self, prompt: Prompt, report: Report) -> None:
        self._prompt = prompt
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

    @property
    def running(self) -> bool:
        return self.accepted and not self.ended.is_set()

    def accept(self, submitted: str) -> bool:
        """Whether this is the paste, with nothing added or changed."""
        if self.accepted or self.line.split()[0] not in submitted:
            return False
        self.accepted = submitted == self.line
        if self.line not in submitted:
            # The input box acts on something that the envelope does not know of.
            self.line = seal(self._prompt, strict=True)
        self.judged.set()
        return self.accepted

    def begin_message(self) -> None:
        self.message = ""

    def add(self, delta: str) -> None:
        if not delta:
            return
        joined = "\n\n" + delta if self.text and not self.message else delta
        self.message += delta
        self.text += joined
        self._tell(Text(joined))

    def start_tool(self, call: str, name: str, arguments: JsonValue) -> None:
        if call not in self.calls:
            self.calls.add(call)
            self._open_calls.add(call)
            self._tell(ToolStart(call, name, arguments))

    def end_tool(self, call: str, outcome: Literal["ok", "error", "denied"], output: str) -> None:
        """The first word on a call counts, so a denial is not reported again as an error."""
        if call in self._open_calls:
            self._open_calls.remove(call)
            self._tell(ToolEnd(call, outcome, output))

    def end(self) -> None:
        for call in sorted(self._open_calls):
            self.end_tool(call, "error", "The turn ended before the tool did.")
        self.ended.set()

    def _tell(self, progress: Text | ToolStart | ToolEnd) -> None:
        if not self.abandoned:
            self.report(progress)
