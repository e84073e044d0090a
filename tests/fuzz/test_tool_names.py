import keyword
import re

import pytest
from hypothesis import example, given

from oz_jupyter import OzError
from oz_jupyter.features.tools.service.process import describe
from tests.fuzz.inputs import fuzz, outcome, texts


def taking(argument):
    defined = {}
    exec(f"def order({argument}: int): ...", defined)
    return defined["order"]


@fuzz(40)
@given(texts("a", "_", "1", "é", "数", "x" * 32, most=4).map("a{}".format).filter(str.isidentifier))
@example("größe")
@example("x" * 64)
@example("x" * 65)
def test_a_tools_argument_is_refused_in_words_or_has_a_name_that_model_apis_take(argument):
    if not keyword.iskeyword(argument):
        [name] = (function := taking(argument)).__annotations__  # Python normalises a name.
        tool = outcome(describe, "order", function)
        assert bool(tool) == bool(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name))
        assert tool is None or list(tool.parameters["properties"]) == [name]


def test_the_argument_that_model_apis_do_not_take_is_named():
    with pytest.raises(OzError, match="argument größe of order"):
        describe("order", taking("größe"))
