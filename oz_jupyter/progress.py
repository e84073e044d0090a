"""Shows that long work is going on, and how far it has got. Work that is soon over shows nothing."""

import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TextIO, TypeVar

T = TypeVar("T")
SHOW_AFTER_S = 1.5
_REDRAW_S = 0.25
_STRAIGHT_AFTER_S = 0.25


@dataclass
class _Work:
    title: str
    step: str = ""
    done: int = 0
    total: int | None = None
    began: float = field(default_factory=time.monotonic)


_current: ContextVar[_Work | None] = ContextVar("progress", default=None)
_prelude: ContextVar[tuple[float, float] | None] = ContextVar("prelude", default=None)
"""When the last prelude began and ended."""


def notices() -> TextIO:
    """Return where to tell the user things. A script's output may be piped, and a notebook shows stderr as an error."""
    return sys.stdout if type(sys.stdout).__module__.startswith("ipykernel") else sys.stderr


@contextmanager
def progress(title: str, *, prelude: bool = False) -> Iterator[None]:
    """Show a line with this title while the block runs. Inside another such block, the outer line serves.

    The time that a `prelude` takes also counts for the work that comes straight after it.
    """
    if _current.get():
        yield
        return
    work, over = _Work(title), threading.Event()
    if (before := _prelude.get()) and work.began - before[1] < _STRAIGHT_AFTER_S:
        work.began = before[0]
    drawing = threading.Thread(target=_draw, args=(work, over), name="oz-progress", daemon=True)
    drawing.start()
    token = _current.set(work)
    try:
        yield
    finally:
        _current.reset(token)
        over.set()
        drawing.join()
        _prelude.set((work.began, time.monotonic()) if prelude else None)


def counted(items: Collection[T], step: str) -> Iterator[T]:
    """Yield the items, and count them on the line of the enclosing `progress`, if there is one."""
    work = _current.get() or _Work("")
    try:
        for done, item in enumerate(items):
            work.step, work.done, work.total = step, done, len(items)
            yield item
    finally:
        work.total = None


def _draw(work: _Work, over: threading.Event) -> None:
    if over.wait(SHOW_AFTER_S - (time.monotonic() - work.began)):
        return
    from tqdm import tqdm

    with tqdm(desc=work.title, bar_format="{desc}", file=notices(), leave=False) as line:
        while not over.is_set():
            count = f": {work.step} {work.done + 1:,} of {total:,}" if (total := work.total) else ""
            line.set_description_str(f"{work.title}{count} ({time.monotonic() - work.began:.0f} s)")
            over.wait(_REDRAW_S)
