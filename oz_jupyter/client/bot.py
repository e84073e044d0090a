"""A scripted participant, and a scripted operator who does only what each level asks of one."""

import time
from contextlib import suppress
from random import Random

from oz_jupyter.analysis.report.preflight import Finding
from oz_jupyter.backends.rehearsal.structured import example
from oz_jupyter.client.bot_answers import BotRole, answers_for
from oz_jupyter.client.session import Session
from oz_jupyter.client.turn import Turn
from oz_jupyter.core.commands import Permit
from oz_jupyter.core.errors import OzError, OzTimeoutError
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.rules.permission_requests import needs_operator
from oz_jupyter.core.rules.waiting import holdup
from oz_jupyter.core.settings.levels import BY_HAND
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.views.work import request_ref
from oz_jupyter.features.activity.commands import AnswerRequest
from oz_jupyter.features.canned.settings import CannedSettings
from oz_jupyter.features.canned.state import CannedReplies
from oz_jupyter.features.pacing.feature import TurnPace
from oz_jupyter.features.procedure.asking import questions
from oz_jupyter.features.procedure.commands import Proceed
from oz_jupyter.features.procedure.design.study import arm_name
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.stages.state import flow_of

_OPENING = "Hello! What can you help me with?"
_LOOK_S = 0.05
_START_S = 120
_SCREEN_S = 45
"""After this, a harness that has not started is taken to be asking something, and not just slow."""


class Bot:
    """Plays one session of a rehearsal, as both participant and operator."""

    def __init__(self, session: Session, role: BotRole) -> None:
        self._role = role
        self._session = session
        self._follower = session._study._follower
        self._random = Random(session._id)
        self._found: list[Finding] = []
        self._where = "the chat"

    def play(self) -> list[Finding]:
        while True:
            with self._follower.now() as state:
                course = progress_of(state.sessions[self._session._id])
                step, block, group, ending = course.step, course.block, course.group, course.ending
            if step and step.kind == "end":
                if ending != self._role.ending:
                    self._where = f"form {self._role.fails}" if self._role.fails else "design"
                    self._note("warning", f"A bot that aimed at {self._role.ending!r} ended as {ending or 'left'!r}.")
                return self._found
            if step and step.form:
                self._fill_in(step.form)
                continue
            if step and step.kind == "consent" and self._role.ending == "declined":
                self._session._request(Proceed, page=None, action="decline")
                continue
            task = block and block.task
            if course.chatting:
                arm = arm_name(group, block.condition) if block and block.number else ""
                self._where = f"condition {arm}" if arm else step.label if step else "the chat"
                self._talk(f"Please help me with this task.\n\n{task.prompt}" if task and task.prompt else _OPENING)
            if step is None:
                self._session.end()
                return self._found
            code = (task.solution or task.code) if task and task.notebook else None
            with self._follower.now():
                moved = course.block is not block
            if moved:
                self._note("warning", "The block's time ran out before the first reply.")
            else:
                if task and task.solution_files:
                    self._session.edit(task.solution_files)
                self._session.proceed(code=code)

    def _talk(self, text: str) -> None:
        turn, began = self._session.send(text), time.monotonic()
        while True:
            try:
                with suppress(OzTimeoutError):
                    turn.wait_reply(_LOOK_S)
                    break
            except OzError:  # The block's time ran out.
                return
            with self._follower.now() as state:
                session = state.sessions[self._session._id]
                known = session.turns[turn._number]
                drafting_s = session.settings.deadline_s * (len(known.attempts) + 1)
                patience_s = _START_S + (TurnPace.of(known).target_s or 0) + drafting_s
                if any(agent.status == "waiting" and agent.terminal for agent in session.pool.agents.values()):
                    patience_s = _SCREEN_S
                stuck = holdup(session, known) if time.monotonic() - began > patience_s else None
                if stuck or not self._operate(session, known, turn):
                    self._note("broken", f"No reply came. {stuck or holdup(session, known)}")
                    turn.stop()
                    return
        with self._follower.now() as state:
            for attempt in state.sessions[self._session._id].turns[turn._number].attempts:
                if attempt.status == "failed":
                    self._note("broken", f"The backend {attempt.backend} failed: {attempt.reason}")

    def _operate(self, session: SessionState, known: TurnState, turn: Turn) -> bool:
        """Do what the turn needs from an operator. Return False if the turn cannot go on."""
        level, draft = level_of(session, known), known.attempt("ready")
        unattended = level == "auto"
        if known not in session.waiting:
            return True
        for number, pending in list(session.requests.pending.items()):
            if unattended and needs_operator(session, pending):
                self._note("warning", f"The agent called {pending.asked.name}, which waited for a human at auto.")
            with suppress(OzError):  # Its wait ran out meanwhile.
                if pending.asked.decider == "participant":  # It is isolated, so the rehearsal can see it through.
                    self._session._request(AnswerRequest, request=request_ref(session, number), allow=True)
                else:
                    self._session._request(Permit, request=number, allow=False)
        if level in BY_HAND:
            # At shadow the backend gets its try first, so that a broken one shows.
            if level == "manual" or (known.attempts and not known.attempt("drafting")):
                self._write(session)
        elif known.attempt("failed") and not session.work:
            return False
        elif known.held and not draft:
            self._write(session)
        elif draft and (not unattended or not known.releasable):
            if unattended:
                self._note("warning", f"A turn waited for a human at auto. {holdup(session, known)}")
            with suppress(OzError):  # A veto ran out meanwhile.
                if (flow := flow_of(known)) and flow.held == "hold":
                    turn.steer("continue")
                else:
                    turn.approve()
        return True

    def _write(self, session: SessionState) -> None:
        settings, text = session.settings, "This is the scripted operator's reply."
        if CannedSettings.of(settings).canned_only:
            usable = [reply.text for reply in CannedReplies.of(session).loaded if reply.is_for(settings.task)]
            if not usable:
                raise OzError(f"With canned_only, the operator has no reply for the task {settings.task}.")
            text = usable[0]
        shape = settings.reply_schema
        self._session.reply(text, example(shape, shape, "reply", 0) if shape else None)

    def _fill_in(self, form: str) -> None:
        with self._follower.now() as state:
            session = state.sessions[self._session._id]
            offered = questions(session, progress_of(session).index)
        self._session.proceed(answers_for(form, offered, self._role, self._random))

    def _note(self, severity: str, what: str) -> None:
        self._found.append(Finding(severity, self._where, what))
