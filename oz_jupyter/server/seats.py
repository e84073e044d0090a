"""The tokens behind a study's links. They are kept under `OZ_HOME`, never in the study folder."""

import secrets
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.links import KEY_PREFIX
from oz_jupyter.core.seats import Seat
from oz_jupyter.files.home import StudyHome, write_private


class Seats:
    """A study's links, and the seat that each opens."""

    def __init__(self, home: StudyHome) -> None:
        self._path: Path = home.path / "seats.json"
        self._format = TypeAdapter(dict[str, Seat])
        try:
            self._seats = self._format.validate_json(self._path.read_bytes())
        except FileNotFoundError:
            self._seats = {}
        except (OSError, ValidationError):
            raise OzError(f"Cannot read {self._path}. If you delete it, the study opens with new links.") from None

    def find(self, token: str) -> Seat | None:
        """Return the seat that a link opens. An endpoint's key is no link."""
        return seat if (seat := self._seats.get(token)) and not seat.product else None

    def find_key(self, key: str) -> Seat | None:
        """Return the seat that an endpoint's key opens. A link's token is no key."""
        return seat if (seat := self._seats.get(key)) and seat.product else None

    @property
    def enrols(self) -> bool:
        return any(seat.role == "visitor" for seat in self._seats.values())

    def held(self, seat: Seat) -> str | None:
        return next((token for token, held in self._seats.items() if held == seat), None)

    def token(self, seat: Seat) -> str:
        """The same token each time, on disk before anybody holds it."""
        if (token := self.held(seat)) is None:
            # Letters and digits alone survive mail programs and a double click. A student types theirs from paper.
            token = (KEY_PREFIX if seat.product else "") + secrets.token_hex(7 if seat.role == "student" else 16)
            self._save(self._seats | {token: seat})
        return token

    def revoke(self, token: str) -> None:
        self._save({held: seat for held, seat in self._seats.items() if held != token})

    def _save(self, seats: dict[str, Seat]) -> None:
        try:
            write_private(self._path, self._format.dump_json(seats).decode())
        except OSError as error:
            raise OzError(f"Cannot save the links in {self._path}: {error.strerror}.") from None
        self._seats = seats
