"""What `OZ_HOME` records of each study: its real path, who runs it, and at which address."""

from pathlib import Path

from oz_jupyter.core.record import Record
from oz_jupyter.files.home import StudyHome, read_json, write_private


class Control(Record):
    """How an owner on this machine reaches a host."""

    url: str
    key: str
    pid: int


class Sharing(Record):
    """How other devices reach a study: over the local network, through a URL, or not at all."""

    network: bool = False
    url: str | None = None

    @property
    def on(self) -> bool:
        """Whether the study is shared in any way."""
        return self.network or bool(self.url)

    @property
    def own_tls(self) -> bool:
        """Whether the study's port encrypts. A tunnel does that itself, and an `http://` address asks for none."""
        return self.network and not (self.url or "").startswith("http:")


class StudyRecord(Record):
    """What is remembered of a study between runs."""

    folder: Path
    study: str
    """The id in the log, which tells this study from an earlier one at the same path."""
    port: int
    sharing: Sharing = Sharing()
    host: str
    """Names the host that last ran it. That host reopens it on starting, if it is `live`."""
    live: bool
    control: Control | None


def read_record(home: StudyHome) -> StudyRecord | None:
    """Return a study's record, or None if it has none that can be read."""
    return read_json(StudyRecord, home.record)


def former_homes(study: str) -> list[StudyHome]:
    """Return the homes that a study left behind when its folder was moved."""
    records = {home: read_record(home) for home in StudyHome.all()}
    return [home for home, record in records.items() if record and record.study == study and not record.folder.exists()]


def write_record(home: StudyHome, record: StudyRecord) -> None:
    """Replace a study's record."""
    write_private(home.record, record.model_dump_json(indent=1))
