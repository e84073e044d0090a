"""Prepares a frame for sharing: replaces ids, and masks e-mail addresses and listed names."""

import hashlib
import re
import unicodedata
from collections.abc import Container, Iterable
from itertools import groupby

import pandas as pd
from pydantic import JsonValue

from oz_jupyter.analysis.frames.dataframe import TEXT
from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.core.errors import OzError
from oz_jupyter.features.endpoint.events import ProductCalled, ProductCallEnded
from oz_jupyter.features.procedure.inclusion import ALL_INCLUDED
from oz_jupyter.features.speech.events import TurnTranscribed
from oz_jupyter.features.training.state import Training
from oz_jupyter.files.home import digest

NOTICE = (
    "Ids are replaced, and e-mail addresses, home folders and the names that you listed are masked. Free text, code "
    "and times can still identify somebody: read the file before you share it."
)
_LETTER = r"\w\u0300-\u036f"  # An accent may be a character of its own.
_EMAIL = rf"(?<![{_LETTER}.+%-])[{_LETTER}.+%-]+@[{_LETTER}-]+(?:\.[{_LETTER}-]+)*\.[^\W\d_]{{2,}}"
_HOME = re.compile(r"(?<![\w.])(?:/home/|/Users/|[A-Z]:\\Users\\)[^/\\\s\"']+")
"""A path in a tool's output or a traceback names its owner's account."""
_STAFF = ("operator", "coder", "holder", "trainee")
_ROLES = {"owner", "operator", "wizard", "assistant", "system", "agent"}
_DROPPED = ("recruiter_id", "recruiter_hash", "completion_code", "visit", "rrweb")
_OF_CALL = ("input", "native_input", "output")
_OF_A_FILE = ("name", "sha256", "rendition")
"""With the hash of an attachment, whoever has the same file could tell who sent it."""
# Their words are Oz's own, which a participant called Mark or Max must not garble.
_FIXED = (
    "kind",
    "status",
    "level",
    "decision",
    "actor",
    "purpose",
    "role",
    "type",
    "outcome",
    "ending",
    "by",
    "when",
    "verdict",
    "decider",
)


def listed(names: object) -> list[str]:
    given = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not all(isinstance(name, str) for name in given):
        raise OzError('names is a list of the names to mask, such as ["Ada Lovelace"].')
    return list(map(str, given))


class Masker:
    """Replaces ids, e-mail addresses and names in a study's frames."""

    def __init__(self, frames: Frames, names: list[str]) -> None:
        """The same study gives the same new ids in every frame, for as long as nobody joins it."""
        with frames._derived.now() as derived:
            self._salt, students = derived.log.study or "", Training.of(derived.study).students
            sessions, turns, labels = (
                frame(include=ALL_INCLUDED) for frame in (frames.sessions, frames.turns, frames.labels)
            )
        self._spoken = pd.MultiIndex.from_frame(turns.loc[turns.speech_s.notna(), ["session", "turn"]])
        # Shuffled, or the third to be recruited would be the third here.
        people = sorted(set(sessions.participant), key=lambda name: _hash(self._salt, name))
        self._people = {name: f"S{number:03}" for number, name in enumerate(people, 1)}
        self._sessions, sittings = {}, dict.fromkeys(people, 0)
        for session, participant in zip(sessions.session, sessions.participant, strict=True):
            sittings[participant] += 1
            self._sessions[session] = f"{self._people[participant]}-{sittings[participant]}"
        ids = {
            *people,
            *students,
            *(word or "" for student in students.values() for word in (student.username, student.id, student.email)),
            *sessions.recruiter_id.dropna(),
            *({*turns.operator.dropna(), *labels.coder} - _ROLES),
        }
        # An id such as 7 would take every 7 in the text with it.
        words = {word for word in ids if len(word) >= (6 if word.isdigit() else 3 if word.isalpha() else 2)}
        words |= set(map(digest, sessions.session))  # In an agent's paths. Anybody could hash P01 to find it.
        for name in names:
            words |= {name.strip(), *(part for part in re.split(r"[\s,]+", name) if len(part) > 2)}
        forms = {unicodedata.normalize(form, word) for word in words - {""} for form in ("NFC", "NFD")}
        # An underscore ends a word, and some scripts put no space around one.
        joined = {word for word in forms if unicodedata.east_asian_width(word[0]) in "WF"}
        self._names = re.compile(rf"(?<![^\W_]){_any_of(forms - joined)}(?![^\W_])|{_any_of(joined)}", re.IGNORECASE)

    def frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        masked = frame.drop(columns=_dropped(frame.columns), errors="ignore")
        masked = _without_product_files(self._without_speech(masked))
        for name, column in list(masked.items()):
            if column.dtype in (TEXT, object):
                values = [
                    None if gap else self._value(str(name), value)
                    for value, gap in zip(column, column.isna(), strict=True)
                ]
                masked[name] = pd.Series(values, column.index, column.dtype)
        return masked

    def _without_speech(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A microphone hears more than was meant for the study, and nobody reads their words before they are sent."""
        if "prompt" in frame:
            spoken = pd.MultiIndex.from_frame(frame[["session", "turn"]]).isin(self._spoken)
            return frame.assign(prompt=frame.prompt.mask(spoken))
        return _without_fields(frame, [TurnTranscribed.kind], ["text"])

    def _value(self, key: str, value: JsonValue, *, nested: bool = False) -> JsonValue:
        if isinstance(value, dict):
            table: dict[str, JsonValue] = {}
            dropped = [*_dropped(value), *(_OF_CALL if value.get("type") == "call" else ())]
            for name in (name for name in value if name not in dropped):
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
        text = _HOME.sub("[home]", text)
        return self._names.sub("[name]", re.sub(_EMAIL, "[e-mail]", text) if "@" in text else text)


def _without_product_files(frame: pd.DataFrame) -> pd.DataFrame:
    """A product's tools read and write the participant's own computer, where no pattern knows what is private."""
    if "in_product" in frame:
        return frame.assign(**{name: frame[name].mask(frame.in_product, None) for name in _OF_CALL})
    return _without_fields(frame, [ProductCalled.kind, ProductCallEnded.kind], _OF_CALL)


def _without_fields(frame: pd.DataFrame, kinds: list[str], fields: Container[str]) -> pd.DataFrame:
    """Take these fields out of the events of these kinds. Any other frame stays as it is."""
    if not {"kind", "data"} <= set(frame.columns):
        return frame
    chosen = frame.kind.isin(kinds)
    bare = frame.data[chosen].map(lambda data: {key: data[key] for key in data if key not in fields})
    return frame.assign(data=frame.data.mask(chosen, bare))


def _dropped(keys: Container[str]) -> list[str]:
    said_aloud = ("speech",) if "utterance" in keys else ()
    return [*_DROPPED, *said_aloud, *(_OF_A_FILE if "sha256" in keys else ())]


def _any_of(words: Iterable[str]) -> str:
    """Return a pattern for the longest of these words. It is a tree, so ten times the words take hardly longer."""
    return _tree({"".join(_lower(letter) for letter in " ".join(word.split())) for word in words} - {""}) or "(?!)"


def _tree(words: set[str]) -> str:
    if len(words) < 2:
        return r"\s+".join(map(re.escape, "".join(words).split(" ")))
    branches = groupby(sorted(words - {""}), lambda word: word[0])
    choices = [_tree({letter}) + _tree({word[1:] for word in same}) for letter, same in branches]
    return f"(?:{'|'.join(choices)}){'?' * ('' in words)}"


def _lower(letter: str) -> str:
    """Return one form for all the letters that a pattern takes for this one, such as Turkish dotted and dotless i."""
    return (upper if len(upper := letter.upper()) == 1 else letter).lower()[0]


def _hash(salt: str, name: str) -> str:
    return hashlib.sha256(f"{salt} {name}".encode()).hexdigest()
