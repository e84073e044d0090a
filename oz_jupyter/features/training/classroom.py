"""Who sits where, and who plays what."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count

from oz_jupyter.features.training.events import ClassRole, Student
from oz_jupyter.features.training.state import Training

_IDS = ("key", "mail", "username")


def seated(training: Training, roster: Sequence[Student], size: int) -> list[Student]:
    """Return the students who are new or changed. Whoever has a seat keeps it, wherever the roster now has them."""
    known, unmatched = training.students, list(roster)
    matches: dict[str, Student] = {}
    for field in (*_IDS, "name"):
        for row in list(unmatched):
            free = (other for other in known.values() if other.name not in matches)
            if same := next((other for other in free if _same(other, row, field)), None):
                matches[same.name] = row
                unmatched.remove(row)
    students = [_updated(known[name], row) for name, row in matches.items()]
    taken = {name.casefold() for name in known}
    for row in unmatched:
        names = (row.name if number == 1 else f"{row.name} ({number})" for number in count(1))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        students.append(row.model_copy(update={"name": name}))
    rooms: dict[int, list[str]] = {}
    for other in known.values():
        rooms.setdefault(other.room or 0, []).append(other.name)
    rooms.pop(0, None)
    new = [student.name for student in students if student.room is None]
    if len(new) == 1:  # They come one at a time, as on a Hub, so the next will be this one's partner.
        with_space = next((room for room in rooms if len(rooms[room]) < size), max(rooms, default=0) + 1)
        rooms.setdefault(with_space, []).extend(new)
    else:
        _fill(rooms, new, size)
    where = {name: room for room, names in rooms.items() for name in names}
    placed = (student.model_copy(update={"room": where[student.name]}) for student in students)
    return [other for other in placed if other != known.get(other.name)]


def rooms_now(training: Training) -> dict[str, int | None]:
    """Return each student's room, as their card, their page and the board give it: this round's, or else the next's."""
    rooms = {name: student.room for name, student in training.students.items()}
    rooms |= {name: room for room, names in _next_rooms(training).items() for name in names}
    return rooms | {name: run.terms.room for name in rooms if (run := training.current(name)) and run.terms.room}


def next_roles(training: Training) -> dict[int, dict[str, ClassRole]]:
    """Return the roles of the next round, by room."""
    return {room: roles_in(training, names) for room, names in _next_rooms(training).items()}


def _next_rooms(training: Training) -> dict[int, list[str]]:
    """Somebody who is alone in their room joins others for the round."""
    rooms: dict[int, list[str]] = {}
    for student in training.students.values():
        if student.room is not None and not student.absent:
            rooms.setdefault(student.room, []).append(student.name)
    alone = {room: rooms.pop(room)[0] for room in sorted(rooms) if len(rooms[room]) == 1}
    crowded = [names for names in rooms.values() if len(names) > training.arrangement.size]
    waiting = [*alone.values(), *([crowded[-1].pop()] if len(alone) % 2 and crowded else [])]
    _fill(rooms, waiting, 2, numbers=list(alone)[::2])
    return {room: names for room, names in sorted(rooms.items()) if len(names) > 1}


def roles_in(training: Training, names: list[str]) -> dict[str, ClassRole]:
    """Return a role for each of these students. Each role goes to whoever has had it least."""
    played = {name: Counter(_parts(training, name)) for name in names}
    waiting, roles = list(names), dict[str, ClassRole]()
    parts: tuple[ClassRole, ...] = ("operator", "participant")
    for part in parts[: len(names)]:
        chosen = min(
            waiting, key=lambda name: (played[name][part], -played[name]["observer"], played[name]["operator"])
        )
        roles[chosen] = part
        waiting.remove(chosen)
    return roles | dict.fromkeys(waiting, "observer")


def _parts(training: Training, name: str) -> Iterable[ClassRole]:
    """A room that was reset has had one round."""
    return {
        run.terms.round: run.terms.seats[name] for run in training.runs_of.get(name, ()) if run.terms.round
    }.values()


def _updated(known: Student, row: Student) -> Student:
    given = row.model_dump(include={*_IDS, "id", "email"}, exclude_none=True)
    # The same id without its leading zeros has been through a spreadsheet.
    if known.id and row.id and known.key == row.key and len(row.id) < len(known.id):
        del given["id"]
    return known.model_copy(update=given)


def _same(known: Student, row: Student, field: str) -> bool:
    if field != "name":
        return getattr(row, field) is not None and getattr(row, field) == getattr(known, field)
    others = any(getattr(known, key) and getattr(row, key) for key in _IDS)
    base, _, number = known.name.rpartition(" (")
    names = {known.name.casefold(), base.casefold() if number[:-1].isdigit() else ""}
    return not others and row.name.casefold() in names


def _fill(rooms: dict[int, list[str]], waiting: list[str], size: int, numbers: Sequence[int] = ()) -> None:
    """Nobody is left alone: one who is over joins the smallest room."""
    for names in rooms.values():
        if len(names) == 1 and waiting:
            names.append(waiting.pop(0))
    fresh = iter(numbers or count(max(rooms, default=0) + 1))
    while len(waiting) > 1 or (waiting and not rooms):
        taking = 2 if len(waiting) == 4 else size
        rooms[next(fresh)], waiting = waiting[:taking], waiting[taking:]
    if waiting:
        rooms[min(reversed(rooms), key=lambda room: len(rooms[room]))] += waiting
