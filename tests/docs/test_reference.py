"""The manual names all that a user can write, and its links lead somewhere."""

import re

import pytest

from oz_jupyter.features.training.scenario import Line, Scenario
from oz_jupyter.features.training.service.scenario_files import SHIPPED
from oz_jupyter.files.study_schema import study_schema
from tests.docs.manual import PAGES, REFERENCE, ROOT


@pytest.mark.parametrize("page", [*PAGES, *REFERENCE], ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#=]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_describes_every_key_of_a_study_and_a_drill():
    page, schema = (ROOT / "docs" / "reference" / "settings.md").read_text(), study_schema()
    keys = {key for table in (schema, *schema["$defs"].values()) for key in table.get("properties", ())}
    described = re.findall(r"(?m)^### `(\w+)`\n\n[A-Z]", page) + re.findall(r"(?m)^\| `(\w+)` \|.*\S \|$", page)
    assert {*keys, *Scenario.model_fields, *Line.model_fields} - set(described) == set()
    assert not re.search(r"(?m)\|  \|$", page), "A key has no docstring."


def test_the_manual_names_every_drill():
    page = (ROOT / "docs" / "training.md").read_text()
    assert {each.stem for each in SHIPPED.glob("*.toml")} <= set(re.findall(r"`([\w-]+)`", page))
