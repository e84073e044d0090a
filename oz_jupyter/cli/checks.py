"""The checks that `oz doctor` runs. A missing program is a failure only if some backend needs it."""

import asyncio
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from oz_jupyter.analysis.frames.follower import Follower
from oz_jupyter.backends.harness.login import is_signed_in
from oz_jupyter.backends.harness.releases import RELEASES
from oz_jupyter.cli.scratch_study import ScratchStudy, scratch_study
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.backend import FUNCTION, IN_TMUX, REHEARSAL, Backend
from oz_jupyter.core.settings.design import opening_settings
from oz_jupyter.core.settings.places import Place
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.version import VERSION
from oz_jupyter.files.design import STUDY_FILE, folder_path, read_design
from oz_jupyter.files.home import oz_home
from oz_jupyter.files.paths import LOG_FILE
from oz_jupyter.log.checks import checked_reader
from oz_jupyter.runner.check import check_place
from oz_jupyter.runner.tmux import find_tmux

CheckStatus = Literal["ok", "note", "warning", "failure"]
_OLDEST_TMUX = (3, 2)


@dataclass(frozen=True)
class CheckResult:
    """One line of `oz doctor`'s output."""

    status: CheckStatus
    what: str
    detail: str


def examine(given: Path | None) -> Iterator[CheckResult]:
    folder = None if given is None else folder_path(given)
    if folder and not folder.is_dir():
        raise OzError(f"There is no folder {given}.")
    yield CheckResult("ok", "Oz", f"{VERSION}, with OZ_HOME in {oz_home()}")
    settings: list[Settings] = []
    backends = _installed_harnesses()
    if folder:
        try:
            settings, backends = _used_in(folder)
            yield CheckResult("ok", "Study", f"{folder}, with {len(backends)} to try")
        except OzError as error:
            yield CheckResult("failure", "Study", str(error))
            backends = []
    in_tmux = [backend for backend in backends if backend.kind in IN_TMUX]
    yield (tmux := _tmux("failure" if in_tmux else "warning"))
    yield from _harnesses()
    if tmux.status == "ok":
        yield from _places([backend.runs_in for backend in in_tmux])
    with scratch_study(folder) as scratch:
        yield from _files(scratch, settings)
        for backend in backends:
            yield _turn(scratch, backend)


def _installed_harnesses() -> list[Backend]:
    installed = [release for release in RELEASES.values() if release.installed]
    return [
        Backend(name=release.name, kind=release.name, model=None if is_signed_in(release) else REHEARSAL)
        for release in installed
    ]


def _used_in(folder: Path) -> tuple[list[Settings], list[Backend]]:
    """Return the settings and backends of the study file and of the open sessions."""
    design = read_design(folder)
    settings = [opening_settings(design, {})]
    if (folder / LOG_FILE).exists():
        with Follower(checked_reader(folder)).now() as state:
            settings += [session.settings for session in state.sessions.values() if session.status == "open"]
    elif not (folder / STUDY_FILE).exists():
        raise OzError(f"{folder} has neither a {STUDY_FILE} nor a log. Give the study's own folder.")
    backends = [*design.backends.values(), *(backend for used in settings for backend in used.slots.values())]
    distinct = {backend.model_dump_json(): backend for backend in backends if backend.kind not in ("human", "check")}
    return settings, list(distinct.values())


def _tmux(otherwise: CheckStatus) -> CheckResult:
    try:
        version = subprocess.run([find_tmux(), "-V"], capture_output=True, text=True, check=True).stdout.strip()
    except (OzError, OSError, subprocess.CalledProcessError) as error:
        return CheckResult(otherwise, "tmux", str(error))
    numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if numbers and numbers < _OLDEST_TMUX:
        return CheckResult(
            otherwise, "tmux", f"{version} is too old. Install 3.2 or later: conda install -c conda-forge tmux"
        )
    return CheckResult("ok", "tmux", version.removeprefix("tmux "))


def _harnesses() -> Iterator[CheckResult]:
    for release in RELEASES.values():
        if not release.installed:
            yield CheckResult("note", release.title, f"not installed. To use it, run: oz install {release.name}")
            continue
        login = "signed in" if is_signed_in(release) else f"not signed in (oz login {release.name})"
        if release.chosen == release.version:
            yield CheckResult("ok", release.title, f"{release.version}, {login}")
        else:
            detail = (
                f"{release.chosen} is untested, {login}. For the tested {release.version}: oz install {release.name}"
            )
            yield CheckResult("warning", release.title, detail)


def _places(used: list[Place]) -> Iterator[CheckResult]:
    for place in dict.fromkeys([Place(kind="sandbox"), *used]):
        if place.kind != "local":
            what = " ".join(filter(None, [f"runs_in {place.kind}", place.image or place.host]))
            try:
                yield CheckResult("ok", what, asyncio.run(check_place(place)))
            except OzError as error:
                yield CheckResult("failure" if place in used else "warning", what, str(error))


def _files(scratch: ScratchStudy, settings: list[Settings]) -> Iterator[CheckResult]:
    named = [(key, getattr(used, key)) for used in settings for key in ("workspace", "tools")]
    for key, path in dict.fromkeys(named):
        if path:
            try:
                scratch.load(key, path)
                yield CheckResult("ok", key, path)
            except OzError as error:
                yield CheckResult("failure", key, str(error))


def _turn(scratch: ScratchStudy, backend: Backend) -> CheckResult:
    what = f"Backend {backend.label}"
    if backend.kind == FUNCTION:
        return CheckResult("note", what, "not tried, since it lives in a notebook's kernel")
    try:
        return CheckResult("ok", what, scratch.ask(backend))
    except OzError as error:
        return CheckResult("failure", what, str(error))
