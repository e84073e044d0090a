"""Plays an agent's tool calls, and records what the participant is sent."""

from oz_jupyter.core.events.agents import PermissionAsked, ToolCalled, ToolFinished
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.features.activity.commands import AnswerRequest
from tests.core.play import PARTICIPANT, Play

SANDBOXED = {"kind": "pi", "runs_in": "sandbox"}
ASKING = {"ask": "participant"}


class Working(Play):
    def __init__(self, design=None, /, **settings):
        self.frames = []
        super().__init__(design, **{"activity": "full", "backend": SANDBOXED} | settings)

    def commit(self, events):
        super().commit(events)
        position = self.frames[-1]["position"] if self.frames else 0
        if not self.frames or position != self.session.cursor.position:
            self.frames.append(curtain(self.session, position, self.now).model_dump(mode="json"))

    def _by_agent(self, kind, **fields):
        work = self.session.work
        self.commit([PendingEvent(kind(attempt=work.attempt.number, **fields), work.turn.number, "backend")])

    def begin(self, name, **arguments):
        call = f"call{len(self.events)}"
        self._by_agent(ToolCalled, call=call, name=name, input=arguments)
        return call

    def end(self, call, output="", outcome="ok"):
        self._by_agent(ToolFinished, call=call, outcome=outcome, output=output)

    def call(self, name, output="", outcome="ok", **arguments):
        self.end(self.begin(name, **arguments), output, outcome)

    def plan(self, steps, done=0):
        plan = [{"step": text, "status": "completed" if at < done else "pending"} for at, text in enumerate(steps)]
        self.call("update_plan", plan=plan)

    def request(self, command, decider="participant"):
        call, number = self.begin("bash", command=command), len(self.session.requests.verdicts) + 1
        asked = {"action": "shell", "name": "bash", "input": {"command": command}, "subjects": (command,)}
        self._by_agent(PermissionAsked, request=number, isolated=True, wait_s=60, decider=decider, **asked)
        self.wait(0)
        return call

    def answer(self, allow, request=None):
        self.do(AnswerRequest, PARTICIPANT, request=request or self.asking, allow=allow)

    @property
    def messages(self):
        return [each for each in curtain(self.session, 0, self.now).messages if each.author == "assistant"]

    @property
    def asking(self):
        return next((card.request for each in self.messages for card in each.cards if card.request), None)

    def cards(self, *fields):
        fields = fields or ("kind", "subject", "status")
        return [tuple(getattr(card, name) for name in fields) for each in self.messages for card in each.cards]

    def steps(self):
        return [(step.text, step.done) for each in self.messages for step in each.plan]
