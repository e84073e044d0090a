"""The one function that decides what a participant's seat is sent. Its frames are built from nothing."""

from collections.abc import Iterator
from datetime import datetime
from itertools import count
from typing import Literal

from pydantic import Field

from oz_jupyter.core.feature import Feature, Fields
from oz_jupyter.core.feature_list import features_of
from oz_jupyter.core.parts import CallPart, Parts, PlanStep, only, text_of
from oz_jupyter.core.record import Record
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.views.page import ProjectPage, Surround
from oz_jupyter.core.views.profile import Profile, profile
from oz_jupyter.core.views.work import Card, shown_cards, shown_plan

EditStatus = Literal["applied", "accepted", "rejected", "undone", "conflict"]
FileStatus = Literal["applied", "accepted", "declined", "undone", "conflict"]


class Message(Record):
    """One message in the chat."""

    id: int
    """Unique in the session, and the order to show them in."""
    author: Literal["you", "assistant"]
    parts: Parts
    done: bool
    ref: str | None
    """The id of the `send` that made it."""
    rating: Literal["up", "down"] | None = None
    edits: dict[str, EditStatus] = Field(default_factory=dict)
    """What has become of those of its edits that are settled."""
    files: dict[str, FileStatus] = Field(default_factory=dict)
    """The same for the files of its change, by their paths."""
    plan: tuple[PlanStep, ...] = ()
    cards: list[Card] = Field(default_factory=list)


class Step(Record):
    """A step of the work on a reply."""

    text: str
    percent: float | None


class Completion(Record):
    """An inline completion for the request with that `ref`."""

    ref: str
    text: str


class Chat(Record):
    """The messages that are new or changed. With `fresh` they replace all that the client holds."""

    type: Literal["chat"] = "chat"
    position: int
    fresh: bool
    name: str
    working: bool
    ended: bool
    messages: list[Message]
    steps: list[Step]
    completion: Completion | None
    project: ProjectPage | None
    erased: bool
    """After a withdrawal, the browser should drop whatever it has not sent."""
    erased_folders: list[str]
    """After a withdrawal, the folders that a side panel should delete."""
    profile: Profile | None
    """If it has changed."""
    surround: Surround | None
    """If it has changed. With `fresh`, None is none at all."""


class ProductReply(Record):
    """As much of one round of a reply as the participant's own product is owed."""

    text: str
    calls: dict[str, CallPart]
    """By their ids."""
    done: bool


def product_reply(session: SessionState, turn: TurnState, number: int) -> ProductReply:
    """Return a round of a turn's reply, counted from 0. The one after the last that was sent is still under way."""
    if number >= len(turn.reply.rounds):
        return ProductReply(text=text_of(turn.reply.shown), calls={}, done=turn.status != "open")
    parts = turn.reply.rounds[number].parts
    ids = (session.token(f"call {turn.number} {number} {at}")[:24] for at in count())
    return ProductReply(text=text_of(parts), calls=dict(zip(ids, only(CallPart, parts), strict=False)), done=True)


def curtain(session: SessionState, position: int, now: datetime) -> Chat:
    """Return what a participant who has everything up to `position` is still owed."""
    cursor = session.cursor
    fresh = position == 0 or not cursor.cleared_at <= position <= cursor.position
    turns = cursor.turns.since(cursor.cleared_at if fresh else position)
    messages = [message for number in turns for message in _messages(session, session.turns[number])]
    waiting = [turn for turn in session.open_turns.values() if turn.visible]
    values: Fields = {
        "position": cursor.position,
        "fresh": fresh,
        "name": session.settings.name,
        "working": bool(waiting),
        "ended": session.status != "open",
        "messages": sorted(messages, key=lambda message: message.id),
        "steps": [
            Step(text=text, percent=percent) for turn in waiting for text, percent in turn.on_screen.steps.items()
        ],
        "profile": profile(session) if fresh or position < cursor.profile_at else None,
        "completion": None,
        "project": None,
        "erased": session.status == "withdrawn",
        "erased_folders": list(session.erasure.task_folders),
        "surround": None,
    }
    for feature in features_of(session).having(Feature.chat_fields):
        values |= feature.chat_fields(session, now, new_page=fresh or position < cursor.page_at)
    return Chat.model_validate(values)


def _messages(session: SessionState, turn: TurnState) -> Iterator[Message]:
    screen = turn.on_screen
    if screen.prompt_place is not None:
        yield Message(id=screen.prompt_place, author="you", parts=turn.prompt or (), done=True, ref=screen.sent_as)
    if screen.reply_place is not None:
        values: Fields = {"id": screen.reply_place, "author": "assistant", "parts": turn.reply.whole, "ref": None}
        values |= {"plan": shown_plan(turn), "cards": shown_cards(session, turn)}
        for feature in features_of(session).having(Feature.message_fields):
            values |= feature.message_fields(session, turn)
        yield Message.model_validate(values | {"done": turn.status != "open"})
