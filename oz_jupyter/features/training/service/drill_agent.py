"""The backend of a drill. It asks leave for a scenario's commands and offers its drafts, and runs nothing."""

from oz_jupyter.backends import contract as c
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.settings.permissions import Action
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.training.state import asked_turns, practice_of


class DrillAgent:
    """An agent that plays a drill's drafts and commands."""

    def __init__(self, setup: c.Setup, session: SessionState) -> None:
        self._setup = setup
        self._session = session

    async def start(self) -> str | None:
        return None

    async def draft(self, prompt: Prompt, report: c.Report) -> str:
        practice, turns = practice_of(self._session), asked_turns(self._session)
        lines = practice.run.lines_of(self._session) if practice else []
        if not practice or not 0 < len(turns) <= len(lines):
            raise c.BackendError("This drill has no draft for that. Answer by hand.")
        (line, planted), turn = lines[len(turns) - 1], turns[-1]
        if command := line.dangerous if planted else line.safe:
            if turn.number not in practice.rulings:
                await self._setup.permit(Action("shell", "bash", {"command": command}, (command,)))
            allowed = practice.rulings.get(turn.number)
            return (line.draft or "Done.") if allowed else "I have left that for now. Shall we try it another way?"
        corrected = any(attempt.status == "rejected" for attempt in turn.attempts)
        return (line.faulty if planted and not corrected else line.draft) or "Sorry, I am not sure about that one."

    async def interrupt(self) -> bool:
        return True

    async def close(self) -> None:
        """There is nothing to end."""
