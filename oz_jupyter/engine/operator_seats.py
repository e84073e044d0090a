"""Keeps track of who has an operator's or observer's panel open."""

from collections.abc import Hashable

from oz_jupyter.core.seats import Seat


class OperatorSeats:
    """The seat at each open panel. Each event asks who sees its session, so they are also kept by session."""

    def __init__(self) -> None:
        self._seats: dict[Hashable, Seat] = {}
        self._by_session: dict[str | None, dict[Hashable, Seat]] = {}

    def put(self, panel: Hashable, seat: Seat | None) -> set[str | None]:
        """Set a panel's seat, or with None forget it. Return the sessions that this concerns, with None for all."""
        left, joined = _scope(self._seats.pop(panel, None)), _scope(seat)
        for session in left:
            del self._by_session[session][panel]
        if seat:
            self._seats[panel] = seat
            for session in joined:
                self._by_session.setdefault(session, {})[panel] = seat
        return left | joined

    def all(self) -> list[Seat]:
        return list(self._seats.values())

    def seeing(self, *sessions: str) -> list[Seat]:
        """Return the seat of each panel that sees any of these sessions."""
        near = {panel: seat for key in (None, *sessions) for panel, seat in self._by_session.get(key, {}).items()}
        return [seat for seat in near.values() if any(map(seat.sees, sessions))]


def _scope(seat: Seat | None) -> set[str | None]:
    return set() if seat is None else {seat.session} if seat.run is None else set(seat.run)
