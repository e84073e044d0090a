"""A throwaway study that sees a real one's files, for trying its backends without a trace in its log."""

import os
import shutil
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from oz_jupyter.backends.script import read_script
from oz_jupyter.client.study import Study
from oz_jupyter.core.errors import OzError, OzTimeoutError
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.settings.permissions import EVERYTHING
from oz_jupyter.files.design import STUDY_FILE
from oz_jupyter.files.home import JUPYTER_LINK, StudyHome
from oz_jupyter.files.paths import LOG_FILE, SESSIONS_FOLDER, path_in

_QUESTION = "This is a test of the connection. Answer with one word."


class ScratchStudy:
    """Tries a real study's files and backends in a temporary study."""

    def __init__(self, study: Study, folder: Path) -> None:
        self._study = study
        self._folder = folder
        self._names = map(str, count(1))

    def load(self, key: str, path: str) -> None:
        session = self._study.session(next(self._names))
        setting: dict[str, Any] = {key: str(path_in(self._folder, path))}
        session.set(**setting)
        session.end()

    def ask(self, backend: Backend) -> str:
        """Send one message, and return a line about the reply. The model may use no tool."""
        if backend.kind == "script" and not read_script(self._folder, backend.file or "").has_reply(_QUESTION):
            return "read, and leaves a message that it has no reply to with the operator"
        permissions = {"deny": ["*"], EVERYTHING: backend.kind == "terminal"}
        name = next(self._names)
        session = self._study.session(name, backend=self._anchored(backend), permissions=permissions, leak_check=False)
        try:
            turn, told = session.send(_QUESTION), None
            while True:
                with suppress(OzTimeoutError):
                    reply = turn.wait_reply(0.1)
                    break
                with self._study._follower.now() as state:
                    known = state.sessions[name]
                    failed, agent = known.turns[1].attempt("failed"), known.pool.agents["backend"]
                if failed:
                    raise OzError(failed.reason)
                if agent.status == "waiting" and agent.reason != told:
                    print(f"      {(told := agent.reason)}", file=sys.stderr)
            row = session.turns().iloc[0]
        finally:
            session.withdraw()
        model = f" from {row.model}" if isinstance(row.model, str) else ""
        return f'"{textwrap.shorten(reply, 40, placeholder="…")}"{model} in {row.latency_s:.1f} s, start included'

    def _anchored(self, backend: Backend) -> dict[str, object]:
        """Return the backend as a user would write it, with its paths starting from the real study."""
        written = backend.model_dump(mode="json", exclude_defaults=True, exclude={"name"})
        if backend.file:
            written["file"] = str(path_in(self._folder, backend.file))
        if backend.model and backend.model.lower().endswith(".gguf"):
            written["model"] = str(path_in(self._folder, backend.model))
        return written


@contextmanager
def scratch_study(folder: Path | None) -> Iterator[ScratchStudy]:
    # In JupyterLab's terminal, the study would otherwise be handed to that server, and stay open there.
    os.environ.pop(JUPYTER_LINK, None)
    with tempfile.TemporaryDirectory(prefix="oz-doctor-") as scratch:
        try:
            with Study(scratch) as study:
                for path in folder.iterdir() if folder else ():
                    with suppress(OSError):  # Such as the log's own files, which the trial has too.
                        if path.name != STUDY_FILE and not path.name.startswith((LOG_FILE, SESSIONS_FOLDER)):
                            Path(scratch, path.name).symlink_to(path)
                yield ScratchStudy(study, folder or Path(scratch))
        finally:
            shutil.rmtree(StudyHome.of(Path(scratch)).path, ignore_errors=True)
