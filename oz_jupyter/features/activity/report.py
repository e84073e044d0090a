"""The sentences on activity, for the method section and the ethics statement."""

from collections.abc import Iterator, Sequence

from oz_jupyter.core.report import Results, ResultTopic, SetupTopic, counted, were
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.features.activity.settings import shows_cards


def describe(topic: SetupTopic, used: Sequence[Settings]) -> Iterator[str]:
    """Yield what participants were shown of the work, and asked about it."""
    asking = [settings.permissions for settings in used if settings.permissions.ask == "participant"]
    if topic == "delivery" and (full := sum(map(shows_cards, used))):
        yield (
            f"{_who(full, used)} saw the assistant's plan and a card for each of its actions, such as a command with "
            "its output, and could interrupt the work to redirect it."
        )
    if topic == "delivery" and asking:
        waits = " or ".join(f"{wait:g}" for wait in sorted({permissions.wait_s for permissions in asking}))
        yield (
            f"{_who(len(asking), used)} allowed or denied the assistant's requests for permission, and a request "
            f"with no answer within {waits} s was denied."
        )
    if topic == "other records" and asking:
        yield "Whether they allow or deny each of the assistant's requests, and how long they take to decide."


def report(topic: ResultTopic, of: Results) -> Iterator[str]:
    """Yield how many cards and requests participants saw, and what they did about them."""
    if topic != "sources":
        return
    cards = [card for shown in of.turns.cards.dropna() for card in shown]
    answers = [card["permission"] for card in cards if card["permission"]]
    sentences = [f"Participants saw {counted(len(cards), 'action card')}."] if cards else []
    if answers:
        sentences.append(
            f"Of {counted(len(answers), 'request')} for permission (less any cut short), they allowed "
            f"{answers.count('allowed')}, denied {answers.count('denied')} and left {answers.count('unanswered')} "
            "unanswered."
        )
    if redirected := int(of.turns.redirected.sum()):
        sentences.append(f"{were(redirected, 'turn')} interrupted and redirected.")
    if sentences:
        yield " ".join(sentences)


def _who(count: int, used: Sequence[Settings]) -> str:
    return "Participants" if count == len(used) else "In some conditions, participants"
