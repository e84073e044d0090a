"""`study.on`: calls a researcher's function for each new event of a kind."""

import sys
import threading
import time
import traceback
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import UTC, datetime
from inspect import iscoroutinefunction
from typing import Any
from uuid import uuid4

from pydantic import JsonValue

from oz_jupyter.analysis.frames.follower import Follower
from oz_jupyter.client.connection import Connection, LostError
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.events.base import Event, known
from oz_jupyter.core.events.observed import Observed
from oz_jupyter.features.procedure.placement import PlacedEvent, Placement, keys, place_at
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.server.protocol import AwaitEvents

_WAIT_S = 10


@dataclass(frozen=True)
class CallbackEvent:
    """What a callback is given: one row of `study.events()`."""

    seq: int
    time: datetime | None
    session: str | None
    turn: int | None
    actor: str
    kind: str
    data: dict[str, JsonValue]
    participant: str | None
    block: int | None
    condition: str | None
    task: str | None
    purpose: str | None
    client_time: datetime | None


Callback = Callable[[CallbackEvent], object]

# For the whole process, since re-running a cell makes a new `Study` too.
_subscriptions: dict[Hashable, "Subscription"] = {}


class Subscription:
    """The handle that `study.on` returns. Each has its own thread, so a slow callback holds up no other."""

    def __init__(self, connection: Connection, follower: Follower, kind: str, callback: Callback) -> None:
        kinds = [name for name in FEATURES.bodies if name != "user"]
        if not isinstance(kind, str) or not (kind in kinds or kind.startswith("user.")):
            raise unknown("event kind", kind, [*kinds, "user.KIND"])
        if not callable(callback) or iscoroutinefunction(callback):
            raise OzError("The callback must be a plain function that takes one argument, the event.")
        self._connection = connection
        self._closed = False
        self._key = (connection.folder, kind, _name(callback))
        if earlier := _subscriptions.get(self._key):
            earlier.close()
            print(f"This replaces the earlier callback of the same name for {kind}.")
        _subscriptions[self._key] = self
        with follower.now() as state:
            after = state.position
        threading.Thread(target=self._run, args=(follower, after, kind, callback), name="oz-on", daemon=True).start()

    def close(self) -> None:
        """Stop calling the function.

        Example:
            subscription = study.on("turn.asked", print)
            subscription.close()
        """
        self._closed = True
        if _subscriptions.get(self._key) is self:
            del _subscriptions[self._key]

    def _run(self, follower: Follower, after: int, kind: str, callback: Callback) -> None:
        try:
            while True:
                last = self._connection.closed
                for stored in list(follower.source.stored(after)):
                    after = stored.seq
                    if stored.kind == kind and not self._closed:
                        with follower.now() as state:
                            place = place_at(state.sessions.get(stored.session or ""), stored.seq)
                        _call(callback, _as_row(place, follower.source.event(stored)))
                if last or self._closed:
                    return
                try:
                    self._connection.attempt(AwaitEvents(id=uuid4().hex, seconds=_WAIT_S, after=after), _WAIT_S)
                except LostError:
                    time.sleep(0 if self._connection.closed else 1)  # The server may yet be started again.
        except OzError as error:
            if not (self._closed or self._connection.closed):
                print(f"The callback for {kind} has stopped. {error}", file=sys.stderr)
        finally:
            self.close()


def _as_row(place: Placement, event: Event) -> CallbackEvent:
    body = event.body
    placed: dict[str, Any] = {key.name: key.value(PlacedEvent(place, event)) for key in keys()}
    return CallbackEvent(
        seq=event.seq,
        time=known(event.time),
        turn=event.turn,
        actor=event.actor,
        kind=event.kind,
        data=body.plain(),
        client_time=body.client_time.astimezone(UTC) if isinstance(body, Observed) else None,
        **placed,
    )


def _call(callback: Callback, event: CallbackEvent) -> None:
    try:
        callback(event)
    except Exception:  # The researcher's own error: shown, and the next event still arrives.
        print(f"The callback for {event.kind} failed on event {event.seq}:\n{traceback.format_exc()}", file=sys.stderr)


def _name(callback: Callback) -> Hashable:
    """Return a key that stays the same when a cell is re-run, and differs between two callbacks."""
    owner = getattr(callback, "__self__", None)
    if owner is not None and type(owner).__module__.partition(".")[0] in sys.stdlib_module_names:
        return callback  # Such as the `append` of one list, or the `put` of one queue.
    name = getattr(callback, "__qualname__", None)
    if name and name.endswith("<lambda>"):
        code = callback.__code__
        constants = [constant for constant in code.co_consts if not isinstance(constant, type(code))]
        # Lambdas that a loop makes, one for each participant, differ only in these.
        bound = [default for default in callback.__defaults__ or () if isinstance(default, str | int | float)]
        return code.co_code, code.co_names, code.co_freevars, repr(constants + bound)
    return name or id(callback)
