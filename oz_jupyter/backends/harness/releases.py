"""The harness versions that Oz was tested with, which one is in use, and where it is installed."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.files.home import oz_home, write_private

_VERSION = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?")
LATEST = "latest"


def harnesses_folder() -> Path:
    return oz_home() / "harnesses"


@dataclass(frozen=True)
class Release:
    """A harness that Oz can install: its npm package, its tested version, and where it is installed."""

    name: str
    title: str
    package: str
    version: str
    """The tested one."""
    megabytes: int
    node: tuple[int, int]
    """The oldest Node that installs and runs it."""
    entry: str
    """A glob, inside the package's scope, for what to run."""
    native: bool

    @property
    def chosen(self) -> str:
        """The version in use."""
        with suppress(OSError, ValueError):
            if _VERSION.fullmatch(written := self._choice.read_text(encoding="ascii").strip()):
                return written
        return self.version

    def choose(self, version: str) -> None:
        if version != self.version:
            write_private(self._choice, version)
        elif self._choice.exists():
            self._choice.unlink()

    @property
    def _choice(self) -> Path:
        return oz_home() / f"{self.name}.version"

    @property
    def folder(self) -> Path:
        return self.folder_of(self.chosen)

    def folder_of(self, version: str) -> Path:
        return harnesses_folder() / f"{self.name}-{version}"

    @property
    def installed(self) -> bool:
        return self.has(self.chosen)

    def has(self, version: str) -> bool:
        return all(Path(word).exists() for word in self.command_in(self.folder_of(version)))

    def command_in(self, folder: Path) -> list[str]:
        return [str(folder / self.name)] if self.native else [str(folder / "node"), str(folder / self.name)]

    def command(self) -> list[str]:
        if not self.installed:
            raise OzError(f"{self.title} {self.chosen} is not installed for Oz. Run: oz install {self.name}")
        return self.command_in(self.folder)


PI = Release(
    name="pi",
    title="pi",
    package="@earendil-works/pi-coding-agent",
    version="1.10.0",
    megabytes=170,
    node=(22, 19),
    entry="pi-coding-agent/dist/bundle/cli.js",
    native=False,
)
CLAUDE = Release(
    name="claude",
    title="Claude Code",
    package="@anthropic-ai/claude-code",
    version="2.1.358",
    megabytes=320,
    node=(18, 0),
    entry="claude-code-*/claude",
    native=True,
)
CODEX = Release(
    name="codex",
    title="Codex",
    package="@openai/codex",
    version="0.177.3",
    megabytes=410,
    node=(16, 0),
    entry="codex-*/vendor/*/bin/codex",
    native=True,
)
RELEASES = {release.name: release for release in (PI, CLAUDE, CODEX)}


def find_release(name: str) -> Release:
    """Return the harness of this name, or raise `OzError` with the names that there are."""
    if name not in RELEASES:
        raise unknown("harness", name, RELEASES)
    return RELEASES[name]


def find_version(written: str) -> tuple[Release, str]:
    """Return the harness and version in `NAME@1.2.3` or `NAME@latest`. A bare `NAME` means the tested version."""
    name, at, version = written.partition("@")
    release = find_release(name)
    if at and version != LATEST and not _VERSION.fullmatch(version):
        raise OzError(
            f"{version!r} is not a version. Write {name}@{release.version} or {name}@{LATEST}, or just {name}."
        )
    return release, version or release.version
