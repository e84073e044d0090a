"""An ordinary transcript: a table of speaker and text, and perhaps time, session, participant, condition and task."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from oz_jupyter.analysis.importers.conversation import Conversation, Names
from oz_jupyter.analysis.importers.times import Times
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.names import Spellings, name_key
from oz_jupyter.features.imports.feature import Options, Speaker
from oz_jupyter.files.table import ParsedTable, TableRow, read_tables

_TIMES = ("time", "timestamp", "time stamp", "datetime", "date time", "start time", "sent at", "created at")
_SECONDS = ("s", "sec", "secs", "seconds", "in seconds", "hh mm ss", "h mm ss", "mm ss", "hh mm")
_COLUMNS = {
    "text": ("text", "message", "utterance", "content", "message text"),
    "speaker": ("speaker", "role", "who", "from", "sender", "author"),
    "time": (*_TIMES, *(f"{time} {unit}" for time in _TIMES for unit in _SECONDS), "seconds"),
    "utc": (*(f"{time} {zone}" for time in _TIMES for zone in ("utc", "gmt")), "utc time", "utc timestamp", "utc"),
    "date": ("date", "date utc"),
    "session": tuple(
        f"{what}{suffix}"
        for what in ("session", "conversation", "dialogue", "dialog")
        for suffix in ("", " id", "id", " number", " no", " name")
    ),
    "participant": (
        *(f"participant{suffix}" for suffix in ("", " id", "id", " number", " no", " code")),
        "pid",
        *(f"subject{suffix}" for suffix in (" id", "id", " number", " no", " code", "")),
    ),
    "condition": ("condition", "condition name", "condition id", "experimental condition"),
    "task": ("task", "task name", "task id", "task number", "task no"),
}
# A heading with one of these words may mean that column, so it is never passed over in silence.
_WORDS = {
    "time": ("(date)?time(stamp)?s?|seconds|secs|ms|milliseconds|elapsed|clock|when|sent|created|start|onset", "time"),
    "participant": (r"participants?|subj(ects?)?|respondent|person|ppt|pid|(user|worker) ?id", "participant's id"),
    "session": ("sessions?|conversations?|conv|dialog(ue)?s?|(chat|thread) ?id", "session's id"),
    "condition": ("conditions?|cond|treatment|arm|group", "condition"),
    "task": ("tasks?", "task"),
}
_KNOWN: dict[Speaker, str] = {
    "participant": r"user|participant|customer|client|student|programmer|subject|[pu]",
    "wizard": r"wizard|woz|oz|operator|assistant|system|agent|w",
    "model": r"model|ai|llm|bot|chatbot",
    "note": r"notes?|researcher|experimenter|facilitator|observer",
}


def read_transcript(path: Path, options: Options, names: Names) -> list[Conversation]:
    tables = read_tables(path, _COLUMNS)
    read = [table for table in tables if table.columns]
    speakers = {name_key(row.get("speaker", "").strip()) for table in read for _, row in table.rows}
    for table in tables:
        _check(table, speakers)
    column = [_tidy(row)["time"] for table in read for _, row in table.rows]
    conversations, sheets = [], dict[str, str | None]()
    for table in read:
        times = Times(column, options.model_copy(update={"timezone": None}) if "utc" in table.columns else options)
        lines = [(number, _tidy(row)) for number, row in table.rows]
        key = next((heading for heading in ("session", "participant") if any(row.get(heading) for _, row in lines)), "")
        # With nothing else to go by, a sheet for each session is named for it.
        own_name = table.sheet.strip() if table.sheet and len(read) > 1 else None
        for name, own in _sessions(path, lines, key, own_name or path.stem).items():
            if (other := sheets.setdefault(name_key(name), table.sheet)) != table.sheet:
                raise OzError(
                    f"{path} has the {key or 'session'} {name!r} on the sheets {other!r} and {table.sheet!r}. Put each "
                    "session on one sheet, and give it an id of its own in a column headed session."
                )
            conversations.append(_conversation(path, name, own, times, options, names, named=bool(key or own_name)))
    return conversations


def _check(table: ParsedTable, speakers: set[str]) -> None:
    """Raise if something that belongs to the transcript would be passed over."""
    if not table.columns:
        for cells in table.unread.values():
            if sum(name_key(cell) in speakers for cell in cells) > max(len(cells) / 2, 1):
                raise OzError(f"{table.title} has no column headed text. Give it the others' headings, or hide it.")
        return
    if table.rows and "speaker" not in table.columns:
        hide = ", or hide that sheet" if table.sheet else ""
        raise OzError(f"{table.title} has no column headed speaker. Add one that says who said each line{hide}.")
    # A date column may hold the times too.
    timed = "utc" in table.columns or any(":" in row.get("date", "") for _, row in table.rows)
    for column, (words, what) in _WORDS.items():
        if column not in table.columns and not (column == "time" and timed):
            zone = ", with times as seconds or like 14:05:09, and pass their zone as timezone" * (column == "time")
            table.refuse_unread(words, f"If it holds each line's {what}, head it {column!r}{zone}.")
    if table.columns.isdisjoint(("session", "participant")):
        # An id that repeats is no line number.
        ids = {heading: cells for heading, cells in table.unread.items() if len(set(cells)) < len(cells)}
        table._replace(unread=ids).refuse_unread("id|user|name", "If it tells people apart, head it 'participant'.")


def _sessions(path: Path, lines: list[TableRow], key: str, default: str) -> dict[str, list[TableRow]]:
    sessions, spellings, name = defaultdict[str, list[TableRow]](list), Spellings(), ""
    for line in lines:
        name = line[1].get(key) or name  # A merged cell, or a name that is written once above its lines.
        if key and not name:
            raise OzError(f"Line {line[0]} of {path} has no {key}, so nothing was imported.")
        sessions[spellings.of(name or default)].append(line)
    return sessions


def _tidy(row: dict[str, str]) -> dict[str, str]:
    tidy = {name: cell if name == "text" else cell.strip() for name, cell in row.items()}
    date, time = tidy.get("date", ""), tidy.get("utc", tidy.get("time", ""))
    if time and not re.match(r"\d+[/.-]\d+[/.-]\d+", time):
        time = f"{date} {time}".strip()
    # A date alone would make every wait 0.
    return tidy | {"time": time or (date if ":" in date else "")}


def _conversation(
    path: Path, name: str, lines: list[TableRow], times: Times, options: Options, names: Names, *, named: bool
) -> Conversation:
    number, roles, latest = lines[0][0], _roles([row["speaker"] for _, row in lines], options.speakers), None
    try:
        participant = next((row["participant"] for _, row in lines if row.get("participant")), name)
        start = times.read(lines[0][1]["time"], None)
        conversation = Conversation("transcript", name, participant, options, names, start)
        condition = task = None
        noted = [who for who, role in roles.items() if role == "note"]
        if noted and not options.speakers and {"wizard", "model"}.isdisjoint(roles.values()):
            raise OzError(
                f"Nobody answers. Say who {noted[0]!r} is, as in speakers={{{noted[0]!r}: 'wizard'}}, or 'note'."
            )
        automatic = "model" in roles.values() and "wizard" not in roles.values()
        for line in lines:
            number, row = line
            speaker, text, time = row["speaker"], row["text"], times.read(row["time"], latest)
            latest, role = time or latest, roles.get(name_key(speaker))
            if not speaker:
                raise OzError("It has no speaker.")
            if role is None:
                raise OzError(
                    f"Oz cannot tell who {speaker!r} is. Say so, as in speakers={{{speaker!r}: 'participant'}}. "
                    "The other roles are 'wizard', 'model' and 'note'."
                )
            if name_key(row.get("participant", "")) not in ("", name_key(participant)):
                raise OzError(
                    f"Session {name!r} is {participant!r}'s. Give each participant's session an id of its own."
                )
            condition, task = row.get("condition") or condition, row.get("task") or task
            conversation.enter(condition, task)
            if role == "note" or not text.strip():
                conversation.act("note", {"speaker": speaker, "text": text}, time, "operator")
            elif role == "participant":
                conversation.ask(text, time, "model" if automatic else None)
            elif role == "model":
                conversation.answer(text, time, model="model")
            else:
                conversation.answer(text, time, operator=name_key(speaker))
        return conversation.end("completed", named=named)
    except OzError as error:
        raise OzError(f"Line {number} of {path} cannot be read, so nothing was imported. {error}") from None


def _roles(speakers: list[str], given: Mapping[str, Speaker]) -> dict[str, Speaker]:
    """Return each speaker's role, by folded name. One unknown name opposite a known side is the other side."""
    roles = {name_key(name.strip()): role for name, role in given.items()}
    names = dict.fromkeys(name_key(speaker) for speaker in speakers if speaker)
    for role, words in _KNOWN.items():
        roles = {name: role for name in names if re.fullmatch(rf"({words})[ _-]?\d*:?", name)} | roles
    roles = {name: role for name, role in roles.items() if name in names}
    answering = [name for name, role in roles.items() if role in ("wizard", "model")]
    if "system" in answering and len(answering) > 1 and "system" not in map(name_key, given):
        roles["system"] = "note"  # Beside another voice, it is the one that says who has joined.
    sides, strangers = {role == "participant" for role in roles.values() if role != "note"}, names.keys() - roles.keys()
    if len(strangers) == len(sides) == 1:
        roles[strangers.pop()] = "wizard" if True in sides else "participant"
    return roles
