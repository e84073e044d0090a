"""Prepares a frame for sharing: replaces ids, and masks e-mail addresses and listed names."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

import pandas as pd
from pydantic import JsonValue

from oz_jupyter.analysis.frames.dataframe import TEXT
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.state.study import State
from oz_jupyter.features.annotation.state import TurnLabels
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.training.state import Training

NOTICE = (
    "Ids are replaced, and e-mail addresses and the names that you listed are masked. Free text, code and times can "
    "still identify somebody: read the file before you share it."
)
_LETTER = r"\w\u0300-\u036f"  # An accent may be a character of its own.
_EMAIL = rf"(?<![{_LETTER}.+%-])[{_LETTER}.+%-]+@[{_LETTER}-]+(?:\.[{_LETTER}-]+)*\.[^\W\d_]{{2,}}"
_STAFF = ("operator", "coder", "holder", "trainee")
_DROPPED = ("recruiter_id", "recruiter_hash", "completion_code", "visit")
# Their words are Oz's own, which a participant called Mark or Max must not garble.
_FIXED = ("kind", "status", "level", "decision", "actor", "purpose", "role", "type", "outcome", "by", "when", "verdict")


def listed(names: object) -> list[str]:
    given = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not all(isinstance(name, str) for name in given):
        raise OzError('names is a list of the names to mask, such as ["Ada Lovelace"].')
    return list(map(str, given))


class Masker:
    """Replaces ids, e-mail addresses and names in a study's frames."""

    def __init__(self, state: State, salt: str, names: list[str]) -> None:
        """The same study gives the same new ids in every frame, for as long as nobody joins it."""
        sessions = list(state.sessions.values())
        # Shuffled, or the third to be recruited would be the third here.
        people = sorted({session.participant for session in sessions}, key=lambda name: _hash(salt, name))
        self._people = {name: f"S{number:03}" for number, name in enumerate(people, 1)}
        self._sessions, sittings = {}, dict.fromkeys(people, 0)
        for session in sessions:
            sittings[session.participant] += 1
            self._sessions[session.id] = f"{self._people[session.participant]}-{sittings[session.participant]}"
        self._salt = salt
        turns = [turn for session in sessions for turn in session.turns.values()]
        staff = {turn.reply.operator or "" for turn in turns} | {
            coder for turn in turns for _, coder in TurnLabels.of(turn).labels
        }
        ids = {
            *people,
            *Training.of(state).students,
            *(
                word or ""
                for student in Training.of(state).students.values()
                for word in (student.username, student.id, student.email)
            ),
            *(progress_of(session).recruiter_id or "" for session in sessions),
            *(staff - {"owner", "operator", "wizard", "assistant", "system", "agent"}),
        }
        # An id such as 7 would take every 7 in the text with it.
        words = {word for word in ids if len(word) >= (6 if word.isdigit() else 3 if word.isalpha() else 2)}
        for name in names:
            words |= {name.strip(), *(part for part in re.split(r"[\s,]+", name) if len(part) > 2)}
        forms = {unicodedata.normalize(form, word) for word in words - {""} for form in ("NFC", "NFD")}
        self._names = re.compile(
            "|".join(map(_whole_word, sorted(forms, key=len, reverse=True))) or "(?!)", re.IGNORECASE
        )

    def frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        masked = frame.drop(columns=list(_DROPPED), errors="ignore")
        for name, column in list(masked.items()):
            if column.dtype in (TEXT, object):
                values = [
                    None if gap else self._value(str(name), value)
                    for value, gap in zip(column, column.isna(), strict=True)
                ]
                masked[name] = pd.Series(values, column.index, column.dtype)
        return masked

    def _value(self, key: str, value: JsonValue, *, nested: bool = False) -> JsonValue:
        if isinstance(value, dict):
            table: dict[str, JsonValue] = {}
            for name in (name for name in value if name not in _DROPPED):
                masked = self._text(name)
                while masked in table:  # Two people's names become the same word.
                    masked += f" {len(table) + 1}"
                table[masked] = self._value(name, value[name], nested=True)
            return table
        if isinstance(value, list):
            return [self._value(key, item, nested=True) for item in value]
        if not isinstance(value, str) or (key in _FIXED and not nested and re.fullmatch(r"[a-z_. ]{1,25}", value)):
            return value
        if key in _STAFF and value not in ("owner", "operator"):
            return f"staff-{_hash(self._salt, value)[:4]}"
        known = (
            self._sessions if key in ("session", "sessions") else self._people if key.startswith("participant") else {}
        )
        return known.get(value) or (nested and self._people.get(value)) or self._text(value)

    def _text(self, text: str) -> str:
        return self._names.sub("[name]", re.sub(_EMAIL, "[e-mail]", text) if "@" in text else text)


def _whole_word(word: str) -> str:
    """Return a pattern for a whole word. An underscore ends a word, and some scripts put no space around one."""
    pattern = r"\s+".join(map(re.escape, word.split()))
    spaced = unicodedata.east_asian_width(word[0]) not in "WF"
    return rf"(?<![^\W_]){pattern}(?![^\W_])" if spaced else pattern


def _hash(salt: str, name: str) -> str:
    return hashlib.sha256(f"{salt} {name}".encode()).hexdigest()
