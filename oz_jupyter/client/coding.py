"""Labels turns from the keyboard. The coder is sent their words, and nothing of who, when or in which condition."""

import hashlib
from collections.abc import Iterable
from typing import Any

import pandas as pd
import traitlets

from oz_jupyter.analysis.display import markup
from oz_jupyter.client.connected_study import ConnectedStudy
from oz_jupyter.client.rerun import chosen_turns
from oz_jupyter.client.widgets import TextWidget
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import build
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.annotation.feature import Label, labels_of
from oz_jupyter.features.procedure.inclusion import ALL_INCLUDED
from oz_jupyter.features.procedure.state import TurnPlacement
from oz_jupyter.features.think_aloud.state import Recordings, SaidAloud
from oz_jupyter.server.addresses import STATIC

_KEYS = "123456789abcdefghijklmnopqrstuvwxyz"


class Coding(TextWidget):
    """The widget that `study.coding` returns, which shows one turn at a time to be labelled."""

    # Turns travel in messages, which a notebook never saves.
    _esm = (STATIC / "widget" / "coding.js").read_text(encoding="utf-8")
    _css = (STATIC / "widget" / "coding.css").read_text(encoding="utf-8")

    labels = traitlets.List(traitlets.Unicode()).tag(sync=True)
    shortcuts = traitlets.Unicode(_KEYS).tag(sync=True)
    title = traitlets.Unicode().tag(sync=True)
    unit = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        study: ConnectedStudy,
        coder: str,
        labels: Iterable[object],
        turns: pd.DataFrame | None,
        scheme: str,
        replies: bool,
    ) -> None:
        names = _names(labels)
        for name in names:
            build(Label, {"id": "-", "turn": 1, "scheme": scheme, "coder": coder, "label": name})
        study._connection.require()
        self._unit = (
            "utterance" if isinstance(turns, pd.DataFrame) and "utterance" in turns and "turn" not in turns else "turn"
        )
        if turns is not None and self._unit == "utterance":
            wanted = turns.filter(["session", "utterance"]).drop_duplicates()
            rows = study.transcript(include=ALL_INCLUDED).merge(wanted)
        else:
            rows = chosen_turns(study, turns).dropna(subset=["prompt", "reply"] if replies else "prompt", how="all")
        if rows.empty:
            raise OzError(f"There is no {self._unit} to label.")
        self._study, self._key, self._replies = study, (scheme, coder), replies
        # In order, they would give the blocks away. Every coder gets the same order, so that their work overlaps.
        self._turns = sorted(
            zip(rows.session, map(int, rows[self._unit]), strict=True),
            key=lambda key: hashlib.sha256(repr((scheme, *key)).encode()).digest(),
        )
        super().__init__(labels=names, title=f"{scheme}, by {coder}", unit=self._unit.capitalize())

    def __repr__(self) -> str:
        return "<coding: run this cell in a notebook>"

    def _answer(self, asked: dict[str, Any]) -> None:
        at, problem = asked["at"] % len(self._turns), None
        if "label" in asked:
            (session, turn), (scheme, coder) = self._turns[at], self._key
            try:
                fields = {self._unit: turn, "scheme": scheme, "coder": coder, "label": asked["label"]}
                self._study._connection.request(Label, session=session, **fields)
            except OzError as error:
                problem = f"That was not saved. {error}".replace(repr(session), "of this turn")
        with self._study._follower.now() as state:
            turns = [(state.sessions[session], number) for session, number in self._turns]
            given = [(labels_of(owner, **{self._unit: number}) or {}).get(self._key) for owner, number in turns]
            done = (label or owner.erasure.done for (owner, _), label in zip(turns, given, strict=True))
            todo = [index for index, labelled in enumerate(done) if not labelled]
            if asked.get("onward") and not problem:
                at = next((index for index in todo if index >= at), next(iter(todo), at))
            shown = {"html": self._html(*turns[at]), "label": given[at]}
        self.send(
            {"view": asked["view"], "at": at, "total": len(turns), "left": len(todo), "problem": problem, **shown}
        )

    def _html(self, session: SessionState, number: int) -> str:
        if session.status == "withdrawn":
            return markup.view(f"<p>This {self._unit} has been erased.</p>")
        if self._unit == "utterance":
            return _utterance(Recordings.of(session).said, number)
        turn = session.turns[number]
        before = session.turns.get(turn.number - 1)
        earlier = ""
        if before and before.chat == turn.chat and TurnPlacement.of(before).block == TurnPlacement.of(turn).block:
            earlier = f"<details><summary>The turn before</summary>{self._cards(before)}</details>"
        return markup.view(earlier + self._cards(turn))

    def _cards(self, turn: TurnState) -> str:
        asked = markup.card(markup.said(turn.prompt, typed=True), "asked") if turn.prompt else ""
        replied = turn.reply.whole and self._replies
        return asked + (markup.card(markup.said(turn.reply.whole, typed=False)) if replied else "")


def _utterance(said: list[SaidAloud], number: int) -> str:
    own = said[number - 1]
    earlier = (other for other in said if other.take.entry == own.take.entry and other.started_at < own.started_at)
    before = sorted(earlier, key=lambda other: other.started_at)[-3:]
    context = "".join(markup.card(markup.words(other.utterance.text), "asked") for other in before)
    context = context and f"<details><summary>What they said before</summary>{context}</details>"
    return markup.view(context + markup.card(markup.words(own.utterance.text), "asked"))


def _names(labels: object) -> list[str]:
    names = list(map(str, labels)) if isinstance(labels, Iterable) and not isinstance(labels, str) else []
    if not 2 <= len(set(names)) == len(names) <= len(_KEYS):
        raise OzError(f'labels is a list of 2 to {len(_KEYS)} different labels, such as ["question", "request"].')
    return names
