"""The harness versions that Oz was tested with, and where an installed one is."""

from dataclasses import dataclass
from pathlib import Path

from oz_jupyter.files.home import oz_home
from oz_jupyter.model.errors import OzError, unknown


def harnesses_folder() -> Path:
    return oz_home() / "harnesses"


@dataclass(frozen=True)
class Release:
    name: str
    title: str
    package: str
    version: str
    megabytes: int
    node: tuple[int, int]
    """The oldest Node that installs and runs it."""
    entry: str
    """A glob, inside the package's scope, for what to run."""
    native: bool

    @property
    def folder(self) -> Path:
        return harnesses_folder() / f"{self.name}-{self.version}"

    @property
    def installed(self) -> bool:
        return all(Path(word).exists() for word in self.command_in(self.folder))

    def command_in(self, folder: Path) -> list[str]:
        return [str(folder / self.name)] if self.native else [str(folder / "node"), str(folder / self.name)]

    def command(self) -> list[str]:
        if not self.installed:
            raise OzError(f"{self.title} {self.version} is not installed for Oz. Run: oz install {self.name}")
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
    if name not in RELEASES:
        raise unknown("harness", name, RELEASES)
    return RELEASES[name]
