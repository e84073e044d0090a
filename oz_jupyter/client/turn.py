"""A participant's message, and what becomes of it."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args
from uuid import uuid4

from pydantic import JsonValue

from oz_jupyter.analysis.display.summaries import of_turn
from oz_jupyter.analysis.frames.follower import Follower
from oz_jupyter.client.connection import Connection, LostError, deadline_after
from oz_jupyter.client.permission import Permission
from oz_jupyter.client.project_files import GivenFiles, compose_change
from oz_jupyter.core.columns import text_or_none
from oz_jupyter.core.commands import Approve, Reject, Reply, Request, Send, Stop
from oz_jupyter.core.errors import OzError, OzTimeoutError, unknown
from oz_jupyter.core.parts import extras_of
from oz_jupyter.core.rules.waiting import NOUNS, Awaited, WaitResult, holdup, outcome
from oz_jupyter.features.activity.commands import AskPermission, ShowCard, ShowPlan, TickStep
from oz_jupyter.features.activity.requests import AskedKind, request_by_hand
from oz_jupyter.features.activity.state import TurnActivity
from oz_jupyter.features.endpoint.state import last_calls, latest_request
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
        """The turn's number in its session, counted from 1."""
        return self._number

    @property
    def prompt(self) -> str | None:
        """What the participant wrote, or None for an unprompted reply."""
        with self._follower.now() as state:
            return text_or_none(state.sessions[self._session].turns[self._number].prompt)

    def wait_reply(self, timeout: float | None = None) -> str:
        """Wait for the reply, and return its text as the participant saw it.

        If the turn has ended with no reply, it raises an error at once. A merged turn gets the reply that covered it.

        Args:
            timeout: The seconds to wait before a TimeoutError. With None, there is no limit.

        Example:
            session.set(level="auto")
            reply = turn.wait_reply(60)
        """
        return self._wait("reply", timeout).text

    def wait_draft(self, timeout: float | None = None) -> str:
        """Wait for the backend's finished draft, and return its text. A rejected draft is never returned.

        Args:
            timeout: The seconds to wait before a TimeoutError. With None, there is no limit.

        Example:
            draft = turn.wait_draft(60)
        """
        draft = self._wait("draft", timeout)
        self._seen = draft.attempt
        return draft.text

    def wait_permission(self, timeout: float | None = None) -> Permission:
        """Wait until a tool call of this turn needs permission, and return the oldest such request.

        Args:
            timeout: The seconds to wait before a TimeoutError. With None, there is no limit.

        Example:
            permission = turn.wait_permission(60)
        """
        asked = self._wait("permission", timeout).permission
        assert asked
        return Permission(self._connection, self._follower, self._session, asked)

    def changes(self) -> dict[str, bytes | None]:
        """Return the reply's change to the project, or else the draft's, in the form that `session.edit` takes.

        Example:
            turn.changes()["main.py"].decode()
        """
        with self._follower.now() as state:
            session = state.sessions[self._session]
            turn = session.turns[session.turns[self._number].reply.merged_into or self._number]
            settled = turn.reply.outgoing.decided.parts if turn.reply.outgoing else None
            draft = turn.offered.draft if turn.offered and turn.status == "open" else None
            parts = turn.reply.shown if turn.status == "answered" else settled or draft
            return contents_of(session, change_as_listing(change_in(parts)))

    def approve(self, text: str | None = None, *, files: GivenFiles | None = None) -> None:
        """Send the draft as the operator. It is refused if the draft has changed since `wait_draft` returned it.

        Args:
            text: Your edit, to send in place of the draft's text.
            files: A change to the project, in place of the draft's. To drop a file, give `changes()` without it.

        Example:
            draft = turn.wait_draft(60)
            turn.approve(draft + " Does that help?")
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
        """Accept the reply's change as the participant. Returns the paths that conflict with their own edits.

        Args:
            paths: The files to accept. By default it is all of them.

        Example:
            conflicts = turn.accept()
        """
        self._settle("accept", paths)
        with self._follower.now() as state:
            session = state.sessions[self._session]
            turn = session.turns[session.turns[self._number].reply.merged_into or self._number]
            return [path for path, status in SentChange.of(turn).statuses.items() if status == "conflict"]

    def decline(self, paths: Iterable[str] | None = None) -> None:
        """Decline the reply's change as the participant.

        Args:
            paths: The files to decline. By default it is all of them.

        Example:
            turn.decline(["main.py"])
        """
        self._settle("decline", paths)

    def undo(self, paths: Iterable[str] | None = None) -> None:
        """Take the reply's change out of the project again, as the participant.

        Args:
            paths: The files to restore. By default it is all of them.

        Example:
            turn.accept()
            turn.undo()
        """
        self._settle("undo", paths)

    def reject(self, note: str | None = None) -> None:
        """Ask the backend for another draft, or to try again after a failure.

        Args:
            note: What the backend should do differently. The participant does not see it.

        Example:
            turn.wait_draft(60)
            turn.reject("Make it shorter.")
        """
        self._connection.request(Reject, session=self._session, turn=self._number, note=note)

    def steer(self, action: str, text: str | None = None) -> None:
        """Step in at the current stage, in a session with `stages`.

        Args:
            action: "hold", "continue", "skip", "rerun", "revise" or "edit".
            text: For "revise", notes for the draft's writer. For "edit", the new draft.

        Example:
            turn.steer("edit", "Use `sort_values`.")
        """
        if action not in (actions := get_args(Steer.model_fields["action"].annotation)):
            raise unknown("action", action, actions)
        self._connection.request(Steer, session=self._session, turn=self._number, action=action, text=text)
        if action == "edit":
            self._seen = None

    def stop(self) -> None:
        """End the turn with no reply. What the participant has already seen stays.

        Example:
            turn.stop()
        """
        self._connection.request(Stop, session=self._session, turn=self._number)

    def redirect(self, text: str) -> "Turn":
        """Interrupt the assistant as the participant, and return the new turn.

        Args:
            text: What the assistant should do instead.

        Example:
            turn = turn.redirect("Sort by name instead.")
        """
        number = self._connection.request(Send, session=self._session, text=text, redirect=True).turn
        assert number is not None
        return Turn(self._connection, self._follower, self._session, number)

    def show_plan(self, steps: Sequence[str], done: int = 0) -> None:
        """Show the participant a plan, as the operator. It needs `activity="full"`.

        Args:
            steps: The text of each step.
            done: How many steps are ticked off already.

        Example:
            turn.show_plan(["Read the code", "Run the tests"])
        """
        if isinstance(steps, str):
            raise OzError('A plan is a list of steps, such as ["Read the tests", "Fix the bug"].')
        self._by_hand(ShowPlan, plan={"steps": [{"text": text, "done": at < done} for at, text in enumerate(steps)]})

    def tick(self, step: int | None = None) -> None:
        """Tick off a step of the plan, as the operator.

        Args:
            step: The step's number, counted from 1. By default it is the next one.

        Example:
            turn.show_plan(["Read the code", "Run the tests"])
            turn.tick()
        """
        self._by_hand(TickStep, step=step)

    def show_card(self, kind: str, subject: str, output: str = "", *, status: str = "ok") -> None:
        """Show the participant an action, as the operator. Nothing is run. It needs `activity="full"`.

        Args:
            kind: The kind of action, such as "read", "edit" or "command".
            subject: The file or command.
            output: What the action gave.
            status: "ok", "error", "stopped" or "running". A later card of the same kind and subject ends a running one.

        Example:
            turn.show_card("command", "pytest", "3 passed")
        """
        self._by_hand(ShowCard, kind=kind, subject=subject, output=output, status=status)

    def ask_permission(self, subject: str, kind: AskedKind = "command") -> Permission:
        """Ask the participant to allow an action, as the operator, and return the request. Nothing is run.

        Args:
            subject: The command or file.
            kind: "command", "read" or "edit".

        Example:
            permission = turn.ask_permission("pytest")
        """
        self._by_hand(AskPermission, kind=kind, subject=subject)
        with self._follower.now() as state:
            session = state.sessions[self._session]
            number = TurnActivity.of(session.turns[self._number]).asked_by_hand
            assert number is not None
            asked = request_by_hand(number, kind, subject, session.settings.permissions.wait_s)
        return Permission(self._connection, self._follower, self._session, asked)

    def request(self) -> dict[str, JsonValue]:
        """Return the whole of the latest request that the participant's product sent for this turn.

        Example:
            tools = turn.request()["tools"]
        """
        with self._follower.now() as state:
            session = state.sessions[self._session]
            return latest_request(session, session.turns[self._number]).body

    def call_tool(self, name: str, arguments: Mapping[str, object], text: str = "") -> None:
        """Have the participant's product run one of its own tools, as the operator. The turn stays open.

        Args:
            name: The name of a tool that the product's request offers.
            arguments: The tool's arguments.
            text: What the assistant says before the call.

        Example:
            turn.call_tool("read", {"path": "main.py"}, "Let me look.")
        """
        self._by_hand(Reply, text=text, extras=[{"type": "call", "name": name, "input": arguments}])

    def wait_results(self, timeout: float | None = None) -> list[str]:
        """Wait until the participant's product has run the last tool calls, and return what each gave back.

        Args:
            timeout: The seconds to wait before a TimeoutError. With None, there is no limit.

        Example:
            turn.call_tool("read", {"path": "main.py"})
            [source] = turn.wait_results(60)
        """
        self._wait("results", timeout)
        with self._follower.now() as state:
            session = state.sessions[self._session]
            return [call.output for call in last_calls(session, session.turns[self._number]).values()]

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
