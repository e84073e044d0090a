"""The replay's controls. They need only the kernel, so they work wherever a notebook opens."""

import base64
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from numbers import Integral
from typing import Any

import ipywidgets as w
import pandas as pd
import traitlets

from oz_jupyter.analysis.display.replay import Replay
from oz_jupyter.client.widgets import TextWidget
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.turns import TurnAsked, TurnOpened
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.project.contents import FileContent
from oz_jupyter.server.addresses import STATIC

_AT_ONCE = 1_000_000
_TAKES_AT_ONCE = 2
"""The microphone's and the screen's load side by side."""
_ROUNDING_S = 0.001
"""A take's start is rounded, which must not leave the recording just short of the row."""


def fields_of(row: Any) -> dict[str, object]:
    """Return the session and position named by a session's id, or by one row of any frame."""
    if isinstance(row, str | Integral):
        return {"session": str(row)}
    if isinstance(row, pd.DataFrame):
        if len(row) != 1:
            raise OzError(f"A replay opens at one row, and this frame has {len(row)}. Pick one, as with .iloc[0].")
        row = row.iloc[0]
    fields = {key: getattr(row, key, None) for key in ("session", "seq", "turn", "block", "started_at")}
    fields["started_at"] = fields["started_at"] if hasattr(row, "utterance") or hasattr(row, "source") else None
    fields = {key: value for key, value in fields.items() if pd.notna(value)}
    if "session" not in fields:
        raise OzError('Give a session\'s id, such as "P01", or a row that has a session, such as turns().iloc[0].')
    return fields


def opening_moment(replay: Replay, session: SessionState, fields: dict[str, object]) -> int:
    seq, turn = fields.get("seq"), fields.get("turn")
    if isinstance(seq, Integral):
        return replay.at_event(int(seq))
    if isinstance(time := fields.get("started_at"), datetime):
        return replay.at_time(time)
    if turn is not None:
        if not isinstance(turn, Integral) or (found := replay.at_turn(int(turn))) is None:
            raise OzError(f"Session {session.id!r} has no turn {turn!r}. It has {len(session.turns)}.")
        return found
    blocks = [block for block in progress_of(session).blocks if block.number == fields.get("block")]
    return replay.at_event(blocks[-1].entered) if blocks else 0


def opening_second(replay: Replay, fields: dict[str, object]) -> float | None:
    """Return where the recording opens, for a row that lies between two moments, as an utterance does."""
    if not isinstance(time := fields.get("started_at"), datetime):
        return None
    return (time - replay.moments[0].event.time).total_seconds() + _ROUNDING_S


class _ReplayView(TextWidget):
    _esm = (STATIC / "widget" / "replay.js").read_text(encoding="utf-8")

    value = traitlets.Unicode().tag(sync=True)
    project = traitlets.Any(None).tag(sync=True)
    page = traitlets.Int(None, allow_none=True).tag(sync=True)
    media = traitlets.Any(None).tag(sync=True)
    moment = traitlets.Int(0).tag(sync=True)
    second = traitlets.Float(None, allow_none=True).tag(sync=True)

    def __init__(self, replay: Replay, go_to: Callable[[int], None], **traits: Any) -> None:
        super().__init__(**traits)
        self._replay = replay
        self._go_to = go_to
        self._read_take = lru_cache(_TAKES_AT_ONCE)(replay.take)

    def _answer(self, asked: dict[str, Any]) -> None:
        if "page" in asked:
            self.send({"id": asked["id"], "text": self._replay.recording(asked["page"])})
        elif "moment" in asked:
            self._go_to(asked["moment"])
            self.send({"id": asked["id"]})
        elif "take" in asked or "clip" in asked:
            self._send_media(asked)
        elif "player" in asked:
            self.send({"id": asked["id"], "text": (STATIC / "widget" / "player.js").read_text(encoding="utf-8")})
        elif "sha256" in asked:
            self._send_attachment(asked)
        else:
            self._send_files(asked)

    def _send_attachment(self, asked: dict[str, Any]) -> None:
        try:
            piece = self._replay.attachment(asked["sha256"], asked["offset"], asked["length"])
        except OzError as error:
            self.send({"id": asked["id"], "error": str(error)})
        else:
            self.send({"id": asked["id"], "base64": base64.b64encode(piece).decode()})

    def _send_media(self, asked: dict[str, Any]) -> None:
        """Send as much of a clip or a take as fits in a message."""
        try:
            if "take" in asked and not asked["offset"]:  # It may have grown since, or been erased.
                self._read_take.cache_clear()
            content, said = (
                self._read_take(asked["take"]) if "take" in asked else (self._replay.clip(asked["clip"]), [])
            )
        except OzError as error:
            self.send({"id": asked["id"], "error": str(error)})
            return
        end = asked["offset"] + _AT_ONCE
        piece = {"base64": base64.b64encode(content[asked["offset"] : end]).decode(), "size": len(content)}
        self.send({"id": asked["id"], **piece, "said": [one.model_dump() for one in said]})
        if end >= len(content):
            self._read_take.cache_clear()

    def _send_files(self, asked: dict[str, Any]) -> None:
        """Send the first of the versions that are asked for, and as many more as fit in a message."""
        contents, size = {}, 0
        for version in asked["versions"]:
            if (content := self._replay.read(version)) is None:
                self.send({"id": asked["id"], "error": "This file has been erased."})
                return
            contents[version] = FileContent.of(content).model_dump()
            if (size := size + len(content)) > _AT_ONCE:
                break
        self.send({"id": asked["id"], "contents": contents})


class ReplayWidget(w.VBox):  # type: ignore[misc]
    """A slider and buttons that step through a `Replay`."""

    def __init__(self, replay: Replay, at: int, second: float | None) -> None:
        self._replay = replay
        self._view = _ReplayView(
            replay, lambda to: setattr(self._slider, "value", to), layout={"width": "100%", "margin": "0"}
        )
        self._slider = w.IntSlider(at, 0, len(replay.moments) - 1, readout=False, description="Moment")
        self._slider.layout = {"flex": "1 1 240px", "width": "auto"}
        self._slider.observe(lambda _: self._draw(), "value")
        buttons = []
        for label, way, turns in (
            ("Previous turn", -1, True),
            ("Back", -1, False),
            ("Forward", 1, False),
            ("Next turn", 1, True),
        ):
            buttons.append(w.Button(description=label, layout={"width": "auto"}))
            buttons[-1].on_click(lambda _, way=way, turns=turns: self._step(way, turns=turns))
        super().__init__([w.HBox([*buttons, self._slider], layout={"flex_flow": "row wrap"}), self._view])
        self._draw()
        self._view.second = second

    def __repr__(self) -> str:
        return "<replay: run this cell in a notebook>"

    def _step(self, way: int, *, turns: bool) -> None:
        self._draw()
        moments, at = self._replay.moments, self._slider.value
        beyond = range(at + way, len(moments) if way > 0 else -1, way)
        stops = (
            index for index in beyond if not turns or isinstance(moments[index].event.body, TurnAsked | TurnOpened)
        )
        self._slider.value = next(stops, beyond[-1] if beyond else at)

    def _draw(self) -> None:
        self._replay.catch_up()
        self._slider.max = len(self._replay.moments) - 1
        self._view.value = self._replay.html(self._slider.value)
        moment = self._replay.project(self._slider.value)
        self._view.project = moment.model_dump(mode="json") if moment else None
        self._view.page = self._replay.page(self._slider.value)
        self._view.media = media.model_dump() if (media := self._replay.media()) else None
        self._view.moment, self._view.second = self._slider.value, None
