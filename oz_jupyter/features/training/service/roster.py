"""Reads a class list, as a learning platform or a spreadsheet gives it."""

import hashlib
import unicodedata
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.training.events import Student
from oz_jupyter.files.table import Columns, TableRow, read_rows

_WHOLE = ("name", "full name", "student name", "student", "names", "students")
_FIRST = ("first name", "firstname", "given name", "forename", "first")
_REST: Columns = {
    "last": ("last name", "lastname", "surname", "family name", "last"),
    "id": ("id", "student id", "id number", "student number", "sis user id"),
    "email": ("email", "e mail", "email address", "e mail address"),
    "username": ("username", "user name", "login", "sis login id"),
}
_NOT_PEOPLE = ("points possible", "student, test", "total", "```")
"""Rows that a gradebook's export adds, and the end of a list that was pasted from Markdown."""
_MOST = 1000


def read_roster(path: Path) -> list[Student]:
    """Return the students in a class list, each once. Raises `OzError` with the line of a mistake."""
    try:
        rows = _rows(path)
    except OSError as error:
        raise OzError(f"Cannot read the roster {path}: {error.strerror}.") from None
    students, ids = [], dict[str, str]()
    for line, row in rows:
        first, last = tidy(row["name"]), tidy(row.get("last", ""))
        name = first if first.endswith(f" {last}") else f"{first} {last}".strip()
        if name.casefold() in _NOT_PEOPLE:
            continue
        try:
            student = student_of(name, *(tidy(row.get(column, "")) for column in ("id", "email", "username")))
        except OzError as error:
            raise OzError(f"Line {line} of {path}: {error}") from None
        given = student.key or student.mail or student.username
        if given in ids and ids[given] != name:
            raise OzError(f"Line {line} of {path} gives {name} the same id as {ids[given]}. Correct one.")
        if given not in ids:
            students.append(student)
        ids |= {given: name} if given else {}
    if not 0 < len(students) <= _MOST:
        raise OzError(f"{path} has {len(students):,} students, and a class has 1 to {_MOST:,}.")
    return students


def student_of(name: str, given_id: str = "", email: str = "", username: str = "") -> Student:
    """Return a student, with the keys by which they are recognised in a later roster."""
    if not name or len(name) > 70:
        raise OzError("A student needs a name, of 70 characters at most.")
    # A spreadsheet drops the zeros in front of an id, and may add one behind.
    ids = (given_id.removesuffix(".0").lstrip("0") or given_id, email)
    key, mail = (hashlib.sha256(text.casefold().encode()).hexdigest()[:16] if text else None for text in ids)
    return Student(
        name=name,
        key=key,
        mail=mail,
        id=given_id.removesuffix(".0") or None,
        email=email or None,
        username=username.casefold() or None,
    )


def tidy(text: str) -> str:
    """Return a name with single spaces, composed accents and no invisible characters."""
    visible = (char for char in unicodedata.normalize("NFC", text) if char.isprintable() or char.isspace())
    return " ".join("".join(visible).split())


def _rows(path: Path) -> list[TableRow]:
    try:
        split = read_rows(path, {"name": _FIRST, **_REST})
    except OzError:
        split = []
    if split and "last" in split[0][1]:
        return split
    # Beside a surname, "name" is the first name.
    return read_rows(path, {"name": (*_WHOLE, *_FIRST, *_REST["username"]), **_REST})
