"""The manual as a site, which `make docs` has built, and what cites it."""

import json
import re
import subprocess
import sys

import pytest

import oz_jupyter as oz
from oz_jupyter.files.manual import MANUAL, page_path
from oz_jupyter.files.study_schema import study_schema
from tests.designs import write
from tests.docs.manual import PAGES, REFERENCE, ROOT
from tests.processes import OZ

# What a user reads. A comment or a private module's docstring may cite the repository.
SHIPPED = [*ROOT.glob("notebooks/*.ipynb"), *(ROOT / "oz_jupyter" / "templates").glob("*.*")]
SOURCE = list((ROOT / "oz_jupyter").rglob("*.py"))


def test_a_broken_link_fails_the_build_and_leaves_the_last_site(tmp_path):
    links = "[a](guide.md#first-steps) [b](gone.md) [c](guide.md#last-steps) [d](#nowhere) [e](../x.ipynb) ![f](y.png)"
    pages = {"docs/README.md": f"# Manual\n\n{links}", "docs/guide.md": "# Guide\n\n## First steps"}
    write(tmp_path, pages | {"README.md": "# Oz", "docs/orphan.md": "# Orphan", "oz_jupyter/manual/index.html": "Last"})
    build = [sys.executable, ROOT / "scripts" / "site" / "build.py"]
    done = subprocess.run(build, cwd=tmp_path, capture_output=True, text=True)
    faults = ["gone", "last-steps", "nowhere", "x.ipynb", "y.png", "orphan.md"]
    assert done.returncode == 1 and [fault for fault in faults if fault not in done.stderr] == [], done.stderr
    assert "first-steps" not in done.stderr
    assert (tmp_path / "oz_jupyter" / "manual" / "index.html").read_text() == "Last"


@pytest.mark.full
def test_oz_docs_opens_a_page_in_the_browser(tmp_path, monkeypatch):
    write(tmp_path, {"browser": f'#!/bin/sh\necho "$1" >> "{tmp_path}/opened"'})
    (tmp_path / "browser").chmod(0o755)
    monkeypatch.setenv("BROWSER", str(tmp_path / "browser"))
    for page in ([], ["settings"]):
        said = subprocess.run([OZ, "docs", *page], capture_output=True, text=True, check=True).stdout
    opened = [(MANUAL / "docs" / page).as_uri() for page in ("README.html", "reference/settings.html")]
    assert (tmp_path / "opened").read_text().split() == opened and opened[-1] in said


def test_every_page_opens_by_its_own_name():
    names = [page.stem for page in (*PAGES, *REFERENCE) if page.stem != "README"]
    assert len({page_path(name) for name in names}) == len(names) and page_path("changelog").exists()
    with pytest.raises(oz.OzError, match="Did you mean 'settings'"):
        page_path("setings")


def test_the_site_loads_nothing_from_the_network():
    pages = "".join(page.read_text(encoding="utf-8") for page in MANUAL.rglob("*.html"))
    assert "<script src=" in pages
    assert re.findall(r'<(?:script|link|img)[^>]*(?:src|href)="(?:https?:)?//[^"]*', pages) == []


def test_what_oz_cites_is_a_page_that_is_installed(study):
    texts = [path.read_text(encoding="utf-8") for path in SHIPPED]
    texts += [json.dumps(study_schema()), *study.codebook().meaning]
    code = [re.sub(r'(?ms)^ *""".*?"""|#.*?$', "", path.read_text(encoding="utf-8")) for path in SOURCE]
    assert re.findall(r"docs/[\w/-]+\.md|manual's page", "".join(texts + code)) == []
    assert re.findall(r"\]\([\w/-]+\.md", "".join(texts)) == []
    cited = set(re.findall(r"`oz docs ([\w-]+)`", "".join(texts + [path.read_text("utf-8") for path in SOURCE])))
    assert {"settings", "isolation"} <= cited and all(page_path(name).exists() for name in cited)
