"""The catalogue against the source of both ends."""

import re

from oz_jupyter.features.language.catalogue import ENGLISH, section
from tests.docs.manual import ROOT
from tests.features.language.test_catalogues import PYTHON


def test_no_key_is_unused():
    scripts = [path for path in (ROOT / "labextension" / "src").rglob("*.ts*") if path.name != "protocol.ts"]
    in_python = set(re.findall(r"""["'](\w+)["']""", "".join(PYTHON)))
    in_scripts = set(re.findall(r'"(\w+)"', "".join(path.read_text(encoding="utf-8") for path in scripts)))
    assert section(ENGLISH, "server").keys() - in_python == set()
    assert section(ENGLISH, "panel").keys() - in_scripts - in_python == set()
