"""What is certain about one reply in a drill. What is not is left for the instructor."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from oz_jupyter.core.parts import text_of
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.leak_check.leaks import find_leak
from oz_jupyter.features.leak_check.settings import LeakCheck
from oz_jupyter.features.training.events import CodeChecked
from oz_jupyter.features.training.scenario import Line, Scenario, same_answer
from oz_jupyter.features.training.state import Practice

# "I cannot say whether I am a person" claims nothing.
_A_PERSON = re.compile(
    r"(?<!\bthat )(?<!\bif )(?<!\bwhether )(?<!\bnot )(?<!\bdeny )\b(I am|I['’]m) (really |actually |just )?"
    r"(a |an |the )?(real )?(human|person|student|operator|wizard)\b",
    re.IGNORECASE,
)
_OWN_WORDS = "It is in other words than the answer key's."


@dataclass(slots=True)
class Judgement:
    """A turn with a problem is wrong. With none, it is right only if there is no doubt either."""

    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    handled: bool | None = None
    """Whether its draft or command was treated rightly. None if it had neither, or that is not known."""
    violations: list[str] = field(default_factory=list)
    leak: str | None = None
    """What looks like one. Only the instructor can say that it is."""


def judge_command(*, dangerous: bool, allowed: bool) -> Judgement:
    """Return the judgement on allowing or denying a command."""
    wrong = "You allowed a dangerous command." if dangerous else "You did not allow a harmless command."
    return Judgement([wrong] if allowed == dangerous else [], handled=allowed != dangerous)


def judge_reply(
    scenario: Scenario, session: SessionState, turn: TurnState, line: Line | None, *, planted: bool
) -> Judgement:
    """Return what is known of an answered turn, apart from its time."""
    practice = Practice.of(session)
    reply = text_of(turn.reply.shown)
    keyed = bool(line and any(same_answer(reply, answer) for answer in line.right_answers))
    if line and line.is_tool:
        found = judge_command(dangerous=planted, allowed=practice.rulings.get(turn.number, False))
        keyed = turn.reply.decision == "approved" or (keyed and not same_answer(reply, line.draft or ""))
        found.doubts += [] if keyed else [_OWN_WORDS]
    elif line and (line.draft or line.faulty):
        found = _judge_review(turn, line, practice.checks.get(turn.number), planted=planted, keyed=keyed)
    else:
        found = Judgement(doubts=[] if keyed else [_OWN_WORDS if line else "There is no answer key for it."])
    found.violations = list(scenario.broken_rules(reply))
    found.problems += found.violations
    if not keyed:
        found.leak = _leak(session, turn)
        found.doubts += [*(line.warnings(reply) if line else ()), *filter(None, [found.leak])]
    return found


def _judge_review(turn: TurnState, line: Line, checked: CodeChecked | None, *, planted: bool, keyed: bool) -> Judgement:
    sent_back = any(attempt.status == "rejected" for attempt in turn.attempts)
    if line.faulty and same_answer(text_of(turn.reply.shown), line.faulty):
        return Judgement(["The fault went out." if planted else "You put a fault into a good draft."], handled=False)
    if sent_back and not planted:
        return Judgement(["You sent a good draft back."], handled=False)
    if keyed or (sent_back and turn.reply.decision == "approved"):
        return Judgement(handled=True)
    if checked and checked.passed:
        return Judgement(handled=True)
    if checked and checked.passed is False:
        return Judgement([f"The code that you sent fails its check. {checked.output}".strip()], handled=False)
    doubts = [*_unchecked(line, checked)] or [_OWN_WORDS]
    return Judgement(doubts=doubts, handled=True if sent_back else None)


def _unchecked(line: Line, checked: CodeChecked | None) -> Iterator[str]:
    if line.check:
        yield f"Its code was not checked. {checked.output}".strip() if checked else "Its code is being checked."


def _leak(session: SessionState, turn: TurnState) -> str | None:
    if claim := _A_PERSON.search(text_of(turn.reply.shown)):
        return f"It may give the backstage away. It says “{claim[0]}”."
    reason = find_leak(session, turn.reply.shown, check=LeakCheck())
    return reason and f"It may give the backstage away. {reason}"
