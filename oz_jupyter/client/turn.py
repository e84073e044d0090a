"""A participant's message, and what becomes of it."""

import time
from collections.abc import Iterable, Sequence
from typing import get_args
from uuid import uuid4

from oz_jupyter.analysis.display.summaries import of_turn
from oz_jupyter.analysis.frames.follower import Follower
from oz_jupyter.client.connection import Connection, LostError, deadline_after
from oz_jupyter.client.permission import Permission
from oz_jupyter.client.project_files import GivenFiles, compose_change
from oz_jupyter.core.columns import text_or_none
from oz_jupyter.core.commands import Approve, Reject, Request, Send, Stop
from oz_jupyter.core.errors import OzError, OzTimeoutError, unknown
from oz_jupyter.core.parts import extras_of
from oz_jupyter.core.rules.waiting import NOUNS, Awaited, WaitResult, holdup, outcome
from oz_jupyter.features.activity.commands import AskPermission, ShowCard, ShowPlan, TickStep
from oz_jupyter.features.activity.requests import AskedKind, request_by_hand
from oz_jupyter.features.activity.state import TurnActivity
from oz_jupyter.features.project.changes import contents_of
from oz_jupyter.features.project.commands import SettleChange
from oz_jupyter.features.project.state import SentChange, change_as_listing, change_in
from oz_jupyter.features.stages.commands import Steer
from oz_jupyter.server.protocol import AwaitTurn

LONGEST_WAIT_S = 60
"""Of one request. A longer wait is several."""


class Turn:
    """A participant's message, with its draft and reply. `session.send` returns it."""

    def __init__(self, connection: Connection, follower: Follower, session: str, number: int) -> None:
        self._connection = connection
        self._follower = follower
        self._session = session
        self._number = number
        self._seen: int | None = None

    def __repr__(self) -> str:
        with self._follower.now() as state:
            status = state.sessions[self._session].turns[self._number].status
        return f"<Turn {self._number} of {self._session}: {status}>"

    def _repr_html_(self) -> str:
        with self._follower.now() as state:
            session = state.sessions[self._session]
            return of_turn(session, session.turns[self._number])

    @property
    def number(self) -> int:
        """Counts from 1 through the session."""
        return self._number

    @property
    def prompt(self) -> str | None:
        """What the participant wrote, or None for an unprompted reply."""
        with self._follower.now() as state:
            return text_or_none(state.sessions[self._session].turns[self._number].prompt)

    def wait_reply(self, timeout: float | None = None) -> str:
        """Wait for the reply, and return it as the participant saw it. A merged turn gets the reply that covered it."""
        return self._wait("reply", timeout).text

    def wait_draft(self, timeout: float | None = None) -> str:
        """Wait for the backend's finished draft, and return it. It is never a rejected one."""
        draft = self._wait("draft", timeout)
        self._seen = draft.attempt
        return draft.text

    def wait_permission(self, timeout: float | None = None) -> Permission:
        """Wait for a tool call of this turn that needs permission, and return the oldest."""
        asked = self._wait("permission", timeout).permission
        assert asked
        return Permission(self._connection, self._follower, self._session, asked)

    def changes(self) -> dict[str, bytes | None]:
        """Return the change to the project in the reply, or else in the draft, as `session.edit` takes it."""
        with self._follower.now() as state:
            session = state.sessions[self._session]
            turn = session.turns[session.turns[self._number].reply.merged_into or self._number]
            settled = turn.reply.outgoing.decided.parts if turn.reply.outgoing else None
            draft = turn.offered.draft if turn.offered and turn.status == "open" else None
            parts = turn.reply.shown if turn.status == "answered" else settled or draft
            return contents_of(session, change_as_listing(change_in(parts)))

    def approve(self, text: str | None = None, *, files: GivenFiles | None = None) -> None:
        """Send the draft, or `text` as an edit of it. Refused if the draft that `wait_draft` gave is outdated.

        `files` takes the place of the draft's change. To drop a file, give `changes()` without it.
        """
        seen, extras = self._seen, None
        if files is not None:
            with self._follower.now() as state:
                draft = state.sessions[self._session].turns[self._number].offered
                seen, parts = seen or (draft.number if draft else None), (draft.draft or ()) if draft else ()
            drafted = change_in(parts)
            kept = tuple(file for file in drafted.files if file.path in files) if drafted else ()
            onto = drafted.model_copy(update={"files": kept}) if drafted and kept else None
            change = compose_change(self._connection, self._session, files, onto) if files else None
            extras = [*(part for part in extras_of(parts) if part is not drafted), *([change] if change else [])]
        self._connection.request(
            Approve, session=self._session, turn=self._number, attempt=seen, text=text, extras=extras
        )

    def accept(self, paths: Iterable[str] | None = None) -> list[str]:
        """As the participant, accept the reply's change or some of its files. Returns those that are in conflict."""
        self._settle("accept", paths)
        with self._follower.now() as state:
            session = state.sessions[self._session]
            turn = session.turns[session.turns[self._number].reply.merged_into or self._number]
            return [path for path, status in SentChange.of(turn).statuses.items() if status == "conflict"]

    def decline(self, paths: Iterable[str] | None = None) -> None:
        """As the participant, decline the reply's change or some of its files."""
        self._settle("decline", paths)

    def undo(self, paths: Iterable[str] | None = None) -> None:
        """As the participant, take the reply's change, or some of its files, out of the project again."""
        self._settle("undo", paths)

    def reject(self, note: str | None = None) -> None:
        """Ask the backend for another draft, or to try again after a failure."""
        self._connection.request(Reject, session=self._session, turn=self._number, note=note)

    def steer(self, action: str, text: str | None = None) -> None:
        """Step in at the current stage: "hold", "continue", "skip", "rerun", or with text "revise" or "edit"."""
        if action not in (actions := get_args(Steer.model_fields["action"].annotation)):
            raise unknown("action", action, actions)
        self._connection.request(Steer, session=self._session, turn=self._number, action=action, text=text)
        if action == "edit":
            self._seen = None

    def stop(self) -> None:
        """End the turn without a reply. What the participant has already seen stays."""
        self._connection.request(Stop, session=self._session, turn=self._number)

    def redirect(self, text: str) -> "Turn":
        """As the participant, stop the work under way and say what to do instead. Returns the new turn."""
        number = self._connection.request(Send, session=self._session, text=text, redirect=True).turn
        assert number is not None
        return Turn(self._connection, self._follower, self._session, number)

    def show_plan(self, steps: Sequence[str], done: int = 0) -> None:
        """As the operator, show a plan whose first `done` steps are ticked off."""
        if isinstance(steps, str):
            raise OzError('A plan is a list of steps, such as ["Read the tests", "Fix the bug"].')
        self._by_hand(ShowPlan, plan={"steps": [{"text": text, "done": at < done} for at, text in enumerate(steps)]})

    def tick(self, step: int | None = None) -> None:
        """As the operator, tick off the plan's next step, or the one with that number, counted from 1."""
        self._by_hand(TickStep, step=step)

    def show_card(self, kind: str, subject: str, output: str = "", *, status: str = "ok") -> None:
        """As the operator, show an action such as ("read", "app.py") or ("command", "pytest", "3 passed").

        `status` is "ok", "error", "stopped" or "running". A later card of the same kind and subject ends a running one.
        """
        self._by_hand(ShowCard, kind=kind, subject=subject, output=output, status=status)

    def ask_permission(self, subject: str, kind: AskedKind = "command") -> Permission:
        """As the operator, ask the participant to allow a "command", a "read" or an "edit". Nothing is run."""
        self._by_hand(AskPermission, kind=kind, subject=subject)
        with self._follower.now() as state:
            session = state.sessions[self._session]
            number = TurnActivity.of(session.turns[self._number]).asked_by_hand
            assert number is not None
            asked = request_by_hand(number, kind, subject, session.settings.permissions.wait_s)
        return Permission(self._connection, self._follower, self._session, asked)

    def _by_hand(self, request: type[Request], /, **fields: object) -> None:
        self._connection.request(request, session=self._session, turn=self._number, **fields)

    def _settle(self, action: str, paths: Iterable[str] | None) -> None:
        listed = None if paths is None else [paths] if isinstance(paths, str) else list(paths)
        self._connection.request(SettleChange, session=self._session, turn=self._number, action=action, paths=listed)

    def _wait(self, awaited: Awaited, timeout: float | None) -> WaitResult:
        deadline = deadline_after(timeout)
        lost = None
        try:
            while (left := min(deadline - time.monotonic(), LONGEST_WAIT_S)) > 0:
                wait = AwaitTurn(
                    id=uuid4().hex, seconds=left, session=self._session, turn=self._number, awaited=awaited
                )
                answer = self._connection.attempt(wait, left)
                if answer and answer.text is not None:
                    return WaitResult(answer.text, answer.attempt, answer.permission)
        except LostError as error:
            lost = error
        # The log has the last word, also when there was no time or no engine to ask.
        with self._follower.now() as state:
            session = state.sessions[self._session]
            turn = session.turns[self._number]
            if found := outcome(session, turn, awaited):
                return found
            raise lost or OzTimeoutError(
                f"Turn {turn.number} has no {NOUNS[awaited]} after {timeout:g} s. {holdup(session, turn)}"
            )
