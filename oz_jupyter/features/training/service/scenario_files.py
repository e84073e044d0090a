"""Finds and reads a drill's scenario: the study's own, or one that Oz ships."""

import tomllib
from pathlib import Path

from oz_jupyter.core.errors import OzError, in_item
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.written import Reading, parse
from oz_jupyter.features.training.scenario import Scenario
from oz_jupyter.files.text import read_toml

SHIPPED = Path(__file__).parent.parent / "drills"


def scenario_files(study: Path) -> dict[str, Path]:
    """Return each scenario's file by name. One in the study's folder `drills` replaces Oz's own of that name."""
    return {path.stem: path for folder in (SHIPPED, study / "drills") for path in sorted(folder.glob("[!.]*.toml"))}


def read_scenario(path: Path, design: Design) -> Scenario:
    """Return the scenario in a file, or raise `OzError` with the mistake."""
    try:
        # Telling a file's encoding takes 37 MB of models, and that of Oz's own is known.
        written = tomllib.loads(path.read_text("utf-8")) if path.parent == SHIPPED else read_toml(path)
    except OSError as error:
        raise OzError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        scenario = parse(Scenario, {"title": path.stem, **written}, Reading(design.backends, design.added_kinds))
    except OzError as error:
        raise OzError(f"{path}: {in_item(error, 'turns', 'turn')}{error}") from None
    return scenario.model_copy(update={"name": path.stem})


def read_scenarios(study: Path, design: Design) -> tuple[list[Scenario], list[str]]:
    """Return the study's scenarios, easiest first, and the mistake in each that cannot be read."""
    found, mistakes = [], []
    for path in scenario_files(study).values():
        try:
            found.append(read_scenario(path, design))
        except OzError as error:
            mistakes.append(str(error).replace(f"{study}/", ""))
    return sorted(found, key=lambda scenario: ("easy", "medium", "hard").index(scenario.difficulty)), mistakes
