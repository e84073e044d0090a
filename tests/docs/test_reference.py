"""The manual names all that a user can write, and its links lead somewhere."""

import re

import pytest

import oz_jupyter as oz
from oz_jupyter.features.procedure.design.procedure import Procedure
from oz_jupyter.features.procedure.design.tasks import TaskTable
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.scenario import Line, Scenario
from oz_jupyter.features.training.service.scenario_files import SHIPPED
from tests.docs.manual import PAGES, ROOT


def test_the_reference_names_every_public_call():
    reference = (ROOT / "docs" / "sessions.md").read_text()
    calls = {name for kind in (oz.Study, oz.Session, oz.Turn) for name in dir(kind) if not name.startswith("_")}
    assert calls <= set(re.findall(r"\.(\w+)[(`]", reference))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#=]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_every_setting():
    assert set(FEATURES.settings_type.model_fields) <= set(
        re.findall(r"`(\w+)`", (ROOT / "docs" / "sessions.md").read_text())
    )


def test_the_manual_names_every_key_of_a_design():
    pages = "".join((ROOT / "docs" / f"{page}.md").read_text() for page in ("studies", "sharing"))
    assert {*Procedure.model_fields, *TaskTable.model_fields} <= set(re.findall(r"`(\w+)", pages))


def test_the_manual_names_every_drill_and_every_key_of_a_scenario():
    page = (ROOT / "docs" / "training.md").read_text()
    named = {*Scenario.model_fields, *Line.model_fields, *(each.stem for each in SHIPPED.glob("*.toml"))}
    assert named <= set(re.findall(r"`([\w-]+)`", page))
