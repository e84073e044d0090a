"""The order in which a turn's plan and cards go out. It depends on them alone, never on who made them."""

from collections.abc import Iterable

from oz_jupyter.core.parts import CardPart, Parts, PlanPart, PlanStep, WorkPart, only, work_key
from oz_jupyter.core.state.work import TurnWork


def merged(turn: int, work: TurnWork, parts: Iterable[WorkPart]) -> tuple[WorkPart, ...]:
    """Return the last version of each part, with an id for every card.

    A card with no id finishes a running one of the same kind and subject, if there is one.
    """
    result: dict[str, WorkPart] = {}
    for number, part in enumerate(parts, work.count):
        if isinstance(part, CardPart) and not part.id:
            cards = only(CardPart, tuple((work.shown | work.held | result).values()))
            running = (
                card.id
                for card in cards
                if (card.status, card.kind, card.subject) == ("running", part.kind, part.subject)
            )
            named = part.model_copy(update={"id": next(running, f"hand.{turn}.{number}")})
            result[named.id] = named
        else:
            result[work_key(part)] = part
    return tuple(result.values())


def next_in_paced_reply(work: TurnWork, parts: Parts) -> WorkPart | None:
    """Return what a paced reply shows next: first its plan, and then its cards with the ticks spread among them."""
    cards = only(CardPart, parts)
    left = [card for card in cards if work.is_news(card)]
    for plan in only(PlanPart, parts):
        shown = work.shown.get(plan.type)
        if not isinstance(shown, PlanPart) or [step.text for step in shown.steps] != [step.text for step in plan.steps]:
            return PlanPart(steps=tuple(PlanStep(text=step.text) for step in plan.steps))
        ticks = [at for at, step in enumerate(plan.steps) if step != shown.steps[at]]
        done = sum(step.done for step in plan.steps)
        if ticks and (done - len(ticks) + 1) * len(cards) <= (len(cards) - len(left)) * done:
            return PlanPart(steps=(*plan.steps[: ticks[0] + 1], *shown.steps[ticks[0] + 1 :]))
    return next(iter(left), None)
