"""Writes each generated file."""

from pathlib import Path

from scripts.reference.files import GENERATED

for path, make in GENERATED.items():
    (Path(__file__).parents[2] / path).write_text(make(), encoding="utf-8", newline="\n")
