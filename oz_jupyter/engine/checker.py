"""Runs a command on a reply's code: for a check stage, and to learn whether a planted bug really fails."""

import asyncio
import re
from contextlib import suppress

from oz_jupyter.engine import examiner
from oz_jupyter.engine.capped import NOT_FOUND, Job, run_capped
from oz_jupyter.engine.examiner.cells import without_ipython
from oz_jupyter.engine.file_versions import note_files
from oz_jupyter.engine.watch import UnwantedError, Watch
from oz_jupyter.engine.wings import Wings
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, FaultTested
from oz_jupyter.model.parts import EditPart, Parts, only, text_of
from oz_jupyter.model.rules import drafting
from oz_jupyter.model.settings.automation import Check
from oz_jupyter.model.state.session import Work
from oz_jupyter.model.state.turn import TurnState

_MEMORY_MB = 2048
_TOLD = 3000
_NO_MODULE = re.compile(r"(?m)^.*No module named.*")
_BROKEN = re.compile(
    r"(?m)^.*(No module named|can't open file|file or directory not found|(Syntax|Indentation)Error).*"
)


def code_of(parts: Parts) -> str:
    """Its Python blocks, or if it has none its unlabelled ones, and its edits of code cells."""
    from markdown_it import MarkdownIt

    fences = [
        (each.info.strip().lower(), each.content)
        for each in MarkdownIt().parse(text_of(parts).lstrip())
        if each.type == "fence"
    ]
    blocks = [code for label, code in fences if label.startswith(("py", "ipy"))] or [
        code for label, code in fences if not label
    ]
    return "\n".join([*blocks, *(edit.new for edit in only(EditPart, parts) if edit.cell_type == "code")])


class Checker:
    def __init__(self, wings: Wings) -> None:
        self._wings = wings
        self._watch = Watch()
        self._task: asyncio.Task[None] | None = None

    def notice(self) -> None:
        """After each change of state."""
        self._watch.check()
        if (
            not self._wings.closing
            and (self._task is None or self._task.done())
            and (self._work or self._wings.session.untested)
        ):
            self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        self._watch.check()
        if self._task:
            await self._task

    @property
    def _work(self) -> Work | None:
        return next((work for work in self._wings.session.works.values() if work.attempt.role == "check"), None)

    async def _run(self) -> None:
        session = self._wings.session
        while not self._wings.closing and (self._work or session.untested):
            with suppress(UnwantedError):
                await (self._check(work) if (work := self._work) else self._test(session.untested[0]))

    async def _check(self, work: Work) -> None:
        wings, session, flow = self._wings, self._wings.session, work.turn.flow
        check = flow and flow.stages[work.attempt.stage].check
        if not (flow and flow.carry and check):
            await wings.record(lambda: drafting.failed(session, work, "There is no draft to check."))
            return
        try:
            run = self._judge(check, flow.carry.draft or ())
            passed, output = await self._watch.run(lambda: session.doing(work) and not wings.closing, run)
        except (OzError, OSError) as error:
            reason = f"The check could not be run: {error}"
            await wings.record(lambda: drafting.failed(session, work, reason))
            return
        notes = f"`{' '.join(check.command)}` fails on its code:\n{output[-_TOLD:]}" if passed is False else ""
        await wings.record(lambda: drafting.judged(session, work, output, passed=passed is not False, notes=notes))

    async def _test(self, turn: TurnState) -> None:
        assert turn.fault and turn.fault.check
        wings = self._wings
        reply = wings.session.turns[turn.merged_into or turn.number].shown
        try:
            # A session that has just ended still gets its answer, which takes seconds at most.
            passed, output = await self._watch.run(
                lambda: turn in wings.session.untested, self._judge(turn.fault.check, reply)
            )
        except (OzError, OSError) as error:
            passed, output = None, f"The check could not be run: {error}"
        if passed is False and _NO_MODULE.search(output):  # The code never got as far as its bug.
            passed = None
        tested = FaultTested(fails=None if passed is None else not passed, output=output)
        await wings.record(lambda: [Fact(tested, turn.number)])

    async def _judge(self, check: Check, parts: Parts) -> tuple[bool | None, str]:
        """None if there is no code to judge."""
        if not (code := code_of(parts)).strip():
            return None, "There is no code to check."
        hook = f"from oz_examiner.draft_import import install\ninstall({check.seconds / 4})\n"
        own = {f"{examiner.FOLDER}/reply.txt": code, f"{examiner.FOLDER}/sitecustomize.py": hook}
        files = {"draft.py": without_ipython(code), **own, **examiner.program_files()}
        caps = (check.seconds, _MEMORY_MB)
        job = Job(check.runs_in, check.files, files, check.command, *caps, packages=True, python_path=[examiner.FOLDER])
        await note_files(self._wings, check.files)
        status, output = await run_capped(self._wings.study, self._wings.session.id, job)
        if status == NOT_FOUND and not output:
            raise OzError(f"{check.command[0]} is not in that place. See runs_in's options, to bring a program in.")
        output = self._wings.scrub.text(output)
        if status and "draft.py" not in output and (broken := _BROKEN.search(output)):
            raise OzError(broken[0].strip())  # The check's own trouble says nothing about the draft.
        return status == 0, output
