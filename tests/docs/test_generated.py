"""What `make reference` writes is current."""

import pytest

from scripts.reference.files import GENERATED
from tests.docs.manual import ROOT


@pytest.mark.parametrize("path", GENERATED)
def test_the_file_is_what_the_declarations_give(path):
    assert (ROOT / path).read_text(encoding="utf-8") == GENERATED[path](), "Run `make reference`."
