"""An agent's workspace, and what it keeps on disk from one start to the next."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.prompt import Memory
from oz_jupyter.engine.agents.agent_spec import AgentSpec
from oz_jupyter.engine.workspaces import find_seed, seed_workspace
from oz_jupyter.files.home import StudyHome, digest, private_folder
from oz_jupyter.runner.workspace import CHECKPOINT

_STALE = "stale"


def _stamp(study: Path, seed: str) -> str:
    """Differs once a file of the seed has changed. Blocks."""
    try:
        found = [(str(path), path.lstat()) for path in sorted(find_seed(study, seed).rglob("*"))]
    except (OSError, OzError):  # Copying it will name the cause.
        return ""
    return digest(ascii([(path, stat.st_size, stat.st_mtime_ns) for path, stat in found]))


class AgentFolders:
    """One agent's folders. A new persona keeps the workspace. These calls block."""

    def __init__(self, home: StudyHome, session: str, spec: AgentSpec) -> None:
        whose = digest(f"{spec.post} {spec.backend.label} {spec.seed} {spec.materials}")[:8]
        own = home.agents(session) / f"{spec.chat}-{whose}"
        while (own / _STALE).exists():
            own = own.with_name(f"{own.name}x")
        self.workspace = own / "workspace"
        self.changed_by = own / "changed-by"
        """Names the attempt whose changes to the workspace may yet have to be taken back."""
        self._stamp = own / "stamp"
        self.folder = own / f"run-{spec.epoch}-{digest(spec.model_dump_json())[:8]}"
        # Beside the folder, which an isolated agent can write in.
        self._memory = self.folder.with_suffix(".memory")
        self._spec = spec

    def prepare(self, study: Path, *, early: bool) -> None:
        private_folder(self.folder)
        for kept in list(
            self.folder.parent.glob(f"run-*/*/{CHECKPOINT}")
        ):  # Like the workspace, it outlasts a persona.
            with suppress(OSError):
                kept.rename(private_folder(self.folder / kept.parent.name) / CHECKPOINT)
        if early and self._spec.seed and not self.workspace.exists():
            self._stamp.write_text(_stamp(study, self._spec.seed))
        seed_workspace(study, self._spec.seed, self._spec.materials, self.workspace)

    def abandon_if_stale(self, study: Path) -> bool:
        """Once the block has begun: whether the seed changed after an early copy. The next agent then gets new ones."""
        with suppress(OSError):
            if self._spec.seed and self._stamp.read_text() != _stamp(study, self._spec.seed):
                self._stamp.rename(self._stamp.with_name(_STALE))
                return True
            self._stamp.unlink()
        return False

    def recall(self) -> Memory:
        replies: dict[int, str] = {}
        with suppress(OSError, ValueError), self._memory.open(encoding="ascii") as file:
            for line in file:
                replies |= {int(turn): reply for turn, reply in json.loads(line).items()}
        return Memory(replies)

    def remember(self, replies: Mapping[int, str]) -> None:
        with suppress(OSError), self._memory.open("a", encoding="ascii") as file:  # What is lost is told again.
            file.write(json.dumps(replies) + "\n")

    def forget(self) -> None:
        self._memory.unlink(missing_ok=True)
