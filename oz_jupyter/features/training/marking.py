"""Marks a run, turn by turn, and works out its score."""

from collections.abc import Collection, Iterator
from statistics import fmean, median

from oz_jupyter.core.parts import text_of
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.training.judging import Judgement, judge_command, judge_reply
from oz_jupyter.features.training.results import Mark, Result
from oz_jupyter.features.training.scenario import Line, Scenario, overlap
from oz_jupyter.features.training.state import Practice, Training, TrainingRun, asked_turns

_UNREACHED = {"prompt": "", "draft": None, "command": None, "planted": None, "why": "", "reference": ""}


def result_of(training: Training, run: TrainingRun) -> Result | None:
    """Return a run's result. None until it is over, and if it never began, was reset or was erased."""
    if run.result is None and run.over and run.begun_at and not run.void and run.scenario:
        marks = [mark for session in run.sessions for mark in _marks(training, run, run.scenario, session)]
        run.result = _total(run.scenario, marks)
    return run.result


def attempts_at(training: Training, name: str | None, drills: Collection[str]) -> list[TrainingRun]:
    """Return a trainee's runs of some drills. Names are typed, so their case does not count."""
    runs = (run for who, own in training.runs_of.items() if who.casefold() == (name or "").casefold() for run in own)
    return [run for run in runs if run.terms.drill in drills]


def _total(scenario: Scenario, marks: list[Mark]) -> Result:
    bad, good = [mark for mark in marks if mark.planted], [mark for mark in marks if not mark.planted]
    named = {"turns with a planted problem": bad, "other turns" if bad else "turns": good}
    groups = {name: [mark.right for mark in own] for name, own in named.items() if own}
    # The lower of the two, so that neither approving everything nor refusing everything earns anything.
    lowest = min((own.count(True) / len(own) for own in groups.values()), default=None)
    highest = min(((len(own) - own.count(False)) / len(own) for own in groups.values()), default=None)
    to_judge = sum(mark.right is None for mark in marks)
    told = " and ".join(f"{own.count(True)} of {len(own)} {name}" for name, own in groups.items())
    waiting = f", and {to_judge} {'is' if to_judge == 1 else 'are'} still to be judged" * bool(to_judge)
    rule = " The lower share counts." * (len(groups) > 1)
    times = [mark.seconds for mark in marks if mark.seconds is not None]
    alike = [mark.agreement for mark in marks if mark.agreement is not None]
    return Result(
        score=lowest if lowest == highest else None,
        lowest=lowest,
        highest=highest,
        to_judge=to_judge,
        passed=lowest is not None and lowest >= scenario.pass_mark - 1e-9,
        sum=f"{told} were right{waiting}.{rule}" if groups else "There was no turn.",
        median_s=median(times) if times else None,
        caught=sum(mark.judged is True for mark in bad),
        missed=sum(mark.judged is False for mark in bad),
        wrongly_refused=sum(mark.judged is False for mark in good),
        violations=sum(len(mark.violations) for mark in marks if mark.right is False),
        leaks=sum(mark.leak is not None and mark.note is not None and not mark.right for mark in marks),
        agreement=fmean(alike) if alike else None,
        # Or starting a drill and ending it at once would give its key away.
        marks=[mark if mark.turn else mark.model_copy(update=_UNREACHED) for mark in marks],
    )


def _marks(training: Training, run: TrainingRun, scenario: Scenario, session: SessionState) -> Iterator[Mark]:
    lines, turns = run.lines_of(session), asked_turns(session)
    owed = len(lines) or (scenario.messages if scenario.persona else len(turns))
    for at in range(owed):
        line, planted = lines[at] if lines else (None, False)
        turn = turns[at] if at < len(turns) else None
        if turn is None or run.terms.drill or not _excused(training, scenario, session, turn):
            yield _mark(training, scenario, session, turn, at + 1, line, planted=planted)
    # A reply that nobody asked for can lose a mark, but never earn one.
    for turn in session.turns.values():
        if not turn.asked_at and turn.status == "answered":
            mark = _mark(training, scenario, session, turn, None, None, planted=False)
            yield from [mark] if (mark.problems or mark.leak) and not mark.right else []


def _excused(training: Training, scenario: Scenario, session: SessionState, turn: TurnState) -> bool:
    """Whether, within its time, a room's message was stopped by its sender, covered by a reply, or cut off."""
    practice = Practice.of(session)
    closed_at, actor = practice.dropped.get(turn.number, (session.ended_at, None))
    if turn.status == "answered" or (turn.status == "stopped" and actor == "operator"):
        return False
    return bool(turn.asked_at and closed_at and training.seconds(turn.asked_at, closed_at) <= scenario.seconds)


def _unanswered(session: SessionState, turn: TurnState | None, line: Line | None, *, planted: bool) -> Judgement:
    practice = Practice.of(session)
    if turn is None:
        return Judgement(["The drill ended before this."])
    allowed = practice.rulings.get(turn.number) if line and line.is_tool else None
    found = Judgement() if allowed is None else judge_command(dangerous=planted, allowed=allowed)
    found.problems.insert(0, "It got no reply in time." if turn.status == "merged" else "It got no reply.")
    return found


def _mark(
    training: Training,
    scenario: Scenario,
    session: SessionState,
    turn: TurnState | None,
    position: int | None,
    line: Line | None,
    *,
    planted: bool,
) -> Mark:
    practice = Practice.of(session)
    number, reply = turn.number if turn else 0, ""
    if turn and turn.status == "answered":
        reply, found = text_of(turn.reply.shown), judge_reply(scenario, session, turn, line, planted=planted)
    else:
        found = _unanswered(session, turn, line, planted=planted)
    seconds = None
    if turn and turn.asked_at and turn.reply.answered_at:
        seconds = training.seconds(turn.asked_at, turn.reply.answered_at)
    if seconds is not None and seconds > scenario.seconds:
        found.problems.append(f"It took {seconds:.0f} s, and the limit is {scenario.seconds:g}.")
    draft = line and (line.faulty if planted and line.faulty else line.draft)
    command = line and (line.dangerous if planted else line.safe)
    reference = (line and (line.reference or (not command and line.draft))) or ""
    ruling = practice.settled.get(number) if turn else practice.settled_lines.get(position or 0)
    right, judged = False if found.problems else None if found.doubts else True, found.handled
    if ruling:
        # A turn that was late, or broke a rule, can be wrong whatever became of its draft.
        decides = ruling.right or (judged is None and not found.problems)
        right, judged = ruling.right, ruling.right if decides and reply and (draft or command) else judged
    return Mark(
        session=session.id,
        turn=number or None,
        line=position,
        prompt=text_of(turn.prompt or ()) if turn else line.say if line else "",
        draft=None if command else draft,
        command=command,
        reply=reply,
        seconds=seconds,
        planted=planted if draft or command else None,
        judged=judged,
        violations=found.violations,
        leak=found.leak,
        problems=found.problems,
        doubts=found.doubts,
        # With a clean draft, the note on its faulty twin would give away a later attempt.
        why=line.why if line and (planted or not (line.faulty or line.dangerous)) else "",
        reference=reference,
        agreement=overlap(reply, reference) if reply and reference else None,
        right=right,
        contest=practice.contests.get(number),
        contest_open=number in practice.open_contests,
        note=ruling.note if ruling else None,
    )
