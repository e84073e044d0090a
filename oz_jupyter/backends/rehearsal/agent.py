"""The `rehearsal` kind: the script with no harness, server or process around it."""

from dataclasses import replace
from itertools import count

from oz_jupyter.backends.contract import BackendError, Report, Setup, Text, ToolEnd, ToolStart, Usage
from oz_jupyter.backends.rehearsal.script import Request, answer, count_tokens, default_script
from oz_jupyter.model.backend import REHEARSAL
from oz_jupyter.model.handover import Prompt

_NO_TOOL = "Nothing was run."


class RehearsalAgent:
    def __init__(self, setup: Setup) -> None:
        self._persona = setup.persona
        self._calls = count(1)

    async def start(self) -> str | None:
        return None

    async def draft(self, prompt: Prompt, report: Report) -> str:
        request = Request(prompt.text, self._persona, prompt.rejected, prompt.shown)
        draft = ""
        while True:
            given = answer(default_script, request)
            if given.status != 200:
                raise BackendError(f"The rehearsal model was told to fail, with status {given.status}.")
            gap = "\n\n" if draft else ""
            async for piece in given.stream():
                report(Text(gap + piece))
                draft, gap = draft + gap + piece, ""
            report(Usage(count_tokens(request.system + request.message), count_tokens(given.text), REHEARSAL))
            if given.call is None:
                return draft
            # The call is for the operator and the log to see. Only a harness has tools that act.
            call = f"call-{next(self._calls)}"
            report(ToolStart(call, given.call.name, given.call.input))
            report(ToolEnd(call, "ok", _NO_TOOL))
            request = replace(request, results=(_NO_TOOL,))

    async def interrupt(self) -> bool:
        return True

    async def close(self) -> None:
        """There is nothing to end."""
