"""The formats that can be imported."""

from pathlib import Path

from oz_jupyter.analysis.importers.conversation import Conversation, Names
from oz_jupyter.analysis.importers.realhumaneval import read_realhumaneval
from oz_jupyter.analysis.importers.star import read_star
from oz_jupyter.analysis.importers.transcript import read_transcript
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.features.imports.feature import Options

_FORMATS = {"star": read_star, "realhumaneval": read_realhumaneval, "transcript": read_transcript}


def read_conversations(path: Path, form: str, options: Options, names: Names) -> list[Conversation]:
    """Return the sessions in a file of this format, or raise `OzError` with the first mistake."""
    if form not in _FORMATS:
        raise unknown("format", form, _FORMATS)
    if form != "transcript" and (options.dates or options.timezone or options.speakers):
        raise OzError('dates, timezone and speakers are for the format "transcript". Leave them out.')
    try:
        conversations = _FORMATS[form](path, options, names)
    except OSError as error:
        raise OzError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    if not conversations:
        raise OzError(f"{path} holds no conversation.")
    return conversations
