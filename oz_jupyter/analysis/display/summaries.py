"""The HTML that a notebook shows for a study, a session and a turn."""

from collections import Counter
from collections.abc import Iterable
from statistics import median

from oz_jupyter.analysis.display.markup import events, said, view, words
from oz_jupyter.core.columns import between
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.procedure.design.study import design_of
from oz_jupyter.features.procedure.inclusion import Inclusion
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.waits.split import added_s, split_wait


def of_study(name: str, state: State) -> str:
    procedure, sessions = design_of(state).procedure, Inclusion().sessions(state)
    conditions = [f"{', '.join(names)} ({how})" for how in ("within", "between") if (names := getattr(procedure, how))]
    rows = [
        ("Sessions", _counts(session.status for session in sessions) or "none yet"),
        ("Of those, pilots", str(sum(session.purpose == "pilot" for session in sessions) or "")),
        ("Left out", _counts(Inclusion().left_out(state).values())),
        ("Conditions", "; ".join(conditions)),
        ("Design", state.design.version),
        *_of_turns([turn for _, turn in Inclusion().turns(state)]),
    ]
    return _summary(f"Study {name}", rows)


def of_session(session: SessionState) -> str:
    """Return a session's summary as HTML."""
    course, settings = progress_of(session), session.settings
    rows = [
        ("Status", ", ".join(filter(None, [session.status, session.purpose, "excluded" * course.excluded]))),
        ("Step", f"{course.step.label} ({course.index + 1} of {len(course.steps)})" if course.step else ""),
        ("Condition", (course.block and course.block.condition) or course.group or ""),
        ("Assistant", "" if session.start.imported else f"{settings.backend.label} at {settings.level}"),
        ("Imported from", session.start.imported or ""),
        *_of_turns(list(session.turns.values())),
    ]
    return _summary(f"Session {session.id}", rows)


def of_turn(session: SessionState, turn: TurnState) -> str:
    """Return a turn's summary as HTML."""
    waits, waited = split_wait(turn), between(turn.asked_at, turn.reply.answered_at)
    shares = {"queue": waits.queue_s, "generation": waits.generation_s, "permission": turn.review.permission_s}
    shares |= {"review": waits.review_s, "added": added_s(turn)}
    spent = ", ".join(f"{name} {seconds:.1f}" for name, seconds in shares.items() if seconds and seconds >= 0.05)
    rows = [
        ("Message", said(turn.prompt or (), typed=True)),
        ("Draft", said(turn.draft, typed=False) if turn.draft and turn.draft != turn.reply.shown else ""),
        ("Reply", said(turn.reply.shown, typed=False)),
        ("Status", words(", ".join(filter(None, [turn.status, turn.reply.decision, turn.reply.source])))),
        ("Wait", "" if waited is None else f"{waited:.1f} s{f' ({spent})' if spent else ''}"),
    ]
    return view(f"<b>{words(f'Turn {turn.number} of {session.id}')}</b>{events(rows)}")


def _of_turns(turns: list[TurnState]) -> list[tuple[str, str]]:
    waits = [wait for turn in turns if (wait := between(turn.asked_at, turn.reply.answered_at)) is not None]
    return [
        ("Turns", _counts(turn.status for turn in turns)),
        ("Replies", _counts(turn.reply.decision for turn in turns if turn.reply.decision)),
        ("Median wait", f"{median(waits):.1f} s, of {len(waits):,} answered messages" if waits else ""),
    ]


def _counts(values: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {value}" for value, count in Counter(values).most_common())


def _summary(title: str, rows: list[tuple[str, str]]) -> str:
    return view(f"<b>{words(title)}</b>{events((name, value and words(value)) for name, value in rows)}")
