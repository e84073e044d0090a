"""Makes a check's `import draft` load a reply's code as a notebook would. A `sitecustomize` installs it."""

from __future__ import annotations

import builtins
import os
import signal
import sys
import threading
from contextlib import suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from types import ModuleType


class DraftImporter:
    """A finder and loader for the one module `draft`."""

    def __init__(self, folder: Path, trial_s: float) -> None:
        self._folder, self._trial_s = folder, trial_s

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "draft":
            return None
        spec = ModuleSpec(name, self, origin=str(self._folder.parent / "draft.py"))  # type: ignore[arg-type]
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave that to Python."""

    def get_code(self, name: str) -> object:
        """Return the code for `python -m draft`."""
        path = self._folder.parent / "draft.py"
        return compile(path.read_bytes(), str(path), "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        """Run the code. An error in it is the draft's, but not a trial run that is slow, asks for input or exits."""
        from .cells import IMPORTS, Kernel, Originals, defined_by

        kernel, names, defined = Kernel(module), vars(module), set()
        originals = Originals([builtins, *(sys.modules[name] for name in ("math", "unittest") if name in sys.modules)])
        source = (self._folder / "reply.txt").read_text(encoding="utf-8")
        for statement, code in kernel.statements(source, names["__file__"]):
            defined |= defined_by(statement)
            interrupt = threading.Timer(self._trial_s, os.kill, (os.getpid(), signal.SIGINT))
            with suppress(KeyboardInterrupt, EOFError, SystemExit):
                try:
                    if not isinstance(statement, IMPORTS):
                        interrupt.start()
                    kernel.run(code, names)
                finally:
                    interrupt.cancel()
        originals.restore()
        # Or `from draft import *` would give the check numpy's `all`, or a list named `list`.
        own = {name for name in defined if callable(names.get(name))}
        names.setdefault("__all__", [n for n in names if n[:1] != "_" and (n in own or n not in vars(builtins))])


def install(trial_s: float) -> None:
    """Make `import draft` run the reply's code as a notebook would."""
    sys.meta_path.insert(0, DraftImporter(Path(__file__).absolute().parent.parent, trial_s))
