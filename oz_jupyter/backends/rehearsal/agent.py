"""The `rehearsal` kind: the script with no harness, server or process around it."""

from dataclasses import replace
from itertools import count

from oz_jupyter.backends.contract import BackendError, Report, Setup, Text, ToolEnd, ToolStart, Usage
from oz_jupyter.backends.rehearsal.script import RehearsalRequest, answer, default_script
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.settings.backend import REHEARSAL
from oz_jupyter.model_api.api import count_tokens

_NO_TOOL = "Nothing was run."


class RehearsalAgent:
    """An agent that answers from the rehearsal script, inside the engine's process."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._calls = count(1)

    async def start(self) -> str | None:
        return None

    async def draft(self, prompt: Prompt, report: Report) -> str:
        request = RehearsalRequest(
            prompt.text, self._setup.persona, prompt.rejected, prompt.shown, texts=(prompt.note or "",)
        )
        request = replace(request, asked=prompt.text, tools=tuple(tool.name for tool in self._setup.tools))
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
            if given.call.name in [tool.name for tool in self._setup.tools]:
                result = (await self._setup.call_tool(given.call.name, given.call.input)).output
            else:
                # The call is for the operator and the log to see. Only a harness has tools of its own.
                call, result = f"call-{next(self._calls)}", _NO_TOOL
                report(ToolStart(call, given.call.name, given.call.input))
                report(ToolEnd(call, "ok", result))
            request = replace(request, results=(result,), all_results=(*request.all_results, result))

    async def interrupt(self) -> bool:
        return True

    async def close(self) -> None:
        """Do nothing, since no process was started."""
