"""Puts a conversation's attachments in a harness's workspace, and picks the images that go with a message."""

from pathlib import PurePosixPath
from typing import NamedTuple

from oz_jupyter.backends.contract import Setup
from oz_jupyter.backends.envelope import UPLOADS, shown_files, workspace_path
from oz_jupyter.core.parts import AttachmentPart, Rendition
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.runner.environment import Environment

_MOST_IMAGES = 16
_BLIND = "cannot-see"


class PromptImage(NamedTuple):
    """An image for the model, as a file in the harness's place."""

    path: PurePosixPath
    media_type: str


class HarnessAttachments:
    """The attachments of one agent."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._shown: set[str] = set()

    @property
    def blind(self) -> bool:
        """Whether its model has refused an image. This outlasts a restart of the agent."""
        return (self._setup.folder / _BLIND).exists()

    def note_blind(self) -> None:
        """Give it no more images."""
        (self._setup.folder / _BLIND).touch()

    def note_outcome(self, *, answered: bool) -> None:
        """Judge by the first draft without images. If that fails too, as without credit, they were not the cause."""
        if self.blind and not (marker := self._setup.folder / _BLIND).read_text():
            if answered:
                marker.write_text("It answers without images.")
            else:
                marker.unlink()

    def note_shown(self, prompt: Prompt) -> None:
        """Remember a finished draft's plots, which come again with each message for as long as their cells do."""
        self._shown |= {file.sha256 for file in prompt.attachments if file.cell}

    async def lay_out(self, environment: Environment, prompt: Prompt, *, images: bool) -> list[PromptImage]:
        """Write the files that the workspace lacks, as after a rejected draft, and return the images to send."""
        earlier = (file for past in prompt.history for file in past.attachments)
        files: dict[str, AttachmentPart | Rendition] = {
            workspace_path(file): file for file in (*earlier, *shown_files(prompt))
        }
        new = (
            file
            for file in shown_files(prompt)
            if file.kind == "image" and not (file.cell and file.sha256 in self._shown)
        )
        renditions = [file.rendition for file in new if file.rendition and images][-_MOST_IMAGES:]
        shown = {f"{UPLOADS}/{one.sha256[:8]}.{one.media_type.removeprefix('image/')}": one for one in renditions}
        if files := files | shown:
            found = await environment.resolve([str(environment.workspace / path) for path in files])
            for (path, file), there in zip(files.items(), found, strict=True):
                if not there.exists:
                    await environment.reach_workspace().write({path: await self._setup.read_attachment(file)})
        return [PromptImage(environment.workspace / path, one.media_type) for path, one in shown.items()]
