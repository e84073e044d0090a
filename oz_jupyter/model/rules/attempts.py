"""Who makes the next attempt at a turn, within the session's budget."""

from collections.abc import Sequence

from oz_jupyter.model.events import Actor, DraftFailed, DraftRejected, DraftStarted, Fact, StageEntered
from oz_jupyter.model.settings.assistant import Post
from oz_jupyter.model.settings.automation import Role
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.turn import Attempt, TurnState


def next_post(session: SessionState, tried: Sequence[Attempt], posts: Sequence[Post]) -> Post | None:
    """Each of these in turn, once, for as long as they fail."""
    settings = session.settings
    for post in posts:
        last = next((each for each in reversed(tried) if each.post == post and each.status != "cancelled"), None)
        if (
            last is None
            or last.status == "rejected"
            or (last.status == "failed" and last.definition != settings.at(post))
        ):
            return None if settings.at(post).kind == "human" else post
        if last.failure == "budget" and not barred(session, post):
            return post
        if last.status != "failed" or last.failure == "interrupted":
            break
    return None


def start(session: SessionState, turn: TurnState, post: Post, stage: int = 0, role: Role = "generate") -> list[Fact]:
    backend, number = session.settings.at(post), len(turn.attempts) + 1
    started = DraftStarted(
        attempt=number, backend=backend.name, rehearsal=backend.rehearsal, post=post, stage=stage, role=role
    )
    return [Fact(started, turn.number), *([spent(session, turn, number)] if barred(session, post) else [])]


def try_again(turn: TurnState, attempt: Attempt, note: str | None, actor: Actor) -> list[Fact]:
    """Reject an attempt, so that another follows: from the first stage after a draft, or the same after a failure."""
    rejected = Fact(DraftRejected(attempt=attempt.number, note=note), turn.number, actor)
    if turn.flow is None:
        return [rejected]
    failed = attempt.status == "failed"
    carry = turn.flow.carry.number if failed and turn.flow.carry else None
    again = StageEntered(stage=attempt.stage if failed else 0, cause="rerun" if failed else "start", carry=carry)
    return [rejected, Fact(again, turn.number, actor)]


def barred(session: SessionState, post: Post) -> bool:
    backend = session.settings.at(post)
    return session.over_budget and backend.kind != "check" and not (post == "fallback" and backend.free)


def spent(session: SessionState, turn: TurnState, attempt: int) -> Fact:
    used = f"{'an estimated ' if session.estimated_tokens else ''}{session.spent_tokens:,}"
    reason = (
        f"This session has used {used} tokens, and its token_budget is {session.settings.token_budget:,}. "
        "Answer by hand, or raise it with session.set(token_budget=...)."
    )
    return Fact(DraftFailed(attempt=attempt, cause="budget", reason=reason), turn.number)
