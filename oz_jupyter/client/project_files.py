"""Turns the files that a researcher gives into what a request carries."""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import PurePath

from oz_jupyter.client.connection import Connection
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import ChangePart
from oz_jupyter.features.project.contents import FileContent
from oz_jupyter.features.project.limits import check_path, check_size, check_totals
from oz_jupyter.features.project.messages import ComposeChange
from oz_jupyter.server.protocol import MAX_FRAME

GivenFiles = Mapping[str, str | bytes | None]
"""By path. None deletes the file."""
_ROOM = MAX_FRAME - 2**19


def in_batches(files: GivenFiles) -> list[dict[str, object]]:
    """Return the files in as few requests as they fit in, deletions first. All are checked before any is sent."""
    if not isinstance(files, Mapping):
        raise OzError('The files are a dict from a path to its content, such as {"app.py": "print(1)"}.')
    contents = dict(_checked(files))
    check_totals(
        sum(content is not None for content in contents.values()), sum(map(len, filter(None, contents.values())))
    )
    batches, size = [dict[str, object]()], 0
    for path, content in sorted(contents.items(), key=lambda item: item[1] is not None):
        written = None if content is None else FileContent.of(content)
        if written and len(written.model_dump_json().encode()) > _ROOM:  # JSON takes six bytes for some characters.
            written = FileContent.binary(content or b"")
        own = len(path) + 100 + (len(written.model_dump_json().encode()) if written else 0)
        if (size := size + own) > _ROOM and batches[-1]:
            batches, size = [*batches, {}], own
        batches[-1][path] = written
    return batches


def compose_change(
    connection: Connection, session: str, files: GivenFiles, onto: ChangePart | None = None
) -> ChangePart | None:
    """Store the operator's files, and return the change that they make, by themselves or added to another."""
    for batch in in_batches(files):
        onto = connection.request(ComposeChange, session=session, files=batch, onto=onto).change
    return onto


def _checked(files: GivenFiles) -> Iterator[tuple[str, bytes | None]]:
    for given, content in files.items():
        if not isinstance(given, str | PathLike):
            raise OzError(f'A file\'s path is text, such as "src/app.py", and {given!r} is not.')
        check_path(path := given if isinstance(given, str) else PurePath(given).as_posix())
        if not isinstance(content, str | bytes | bytearray | None):
            raise OzError(
                f"The content of {path} must be text, bytes, or None to delete it, and not {type(content).__name__}."
            )
        try:
            encoded = None if content is None else content.encode() if isinstance(content, str) else bytes(content)
        except UnicodeEncodeError:
            raise OzError(f"The text of {path} has half a character in it. Give it as bytes.") from None
        check_size(path, len(encoded or b""))
        yield path, encoded
