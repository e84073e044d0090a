"""A call's arguments against a schema that a stranger wrote."""

import pytest

from oz_jupyter.features.embedding.service.arguments import argument_problem

STALLS = "^(a+)+$"
ALMOST = "a" * 99 + "!"


def problem(schema, value):
    return argument_problem({"type": "object", "properties": {"x": schema}}, {"x": value})


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"enum": ["on", "off"]}, "on", "dim"),
        ({"type": "integer", "minimum": 1}, 1, 0),
        ({"items": {"required": ["id"]}}, [{"id": 1}], [{"id": 1}, {}]),
        ({"prefixItems": [{"type": "string"}], "items": False}, ["a"], ["a", "b"]),
        ({"properties": {"a": True}, "additionalProperties": False}, {"a": 1}, {"b": 1}),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, None, 3),
        ({"oneOf": [{"type": "string", "pattern": "^a"}, {"type": "string", "pattern": "^b"}]}, "a", 3),
    ],
)
def test_what_fits_passes_and_what_does_not_is_told_where(schema, good, bad):
    assert problem(schema, good) is None and "at $.x" in problem(schema, bad)


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": STALLS}, ALMOST),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "pattern": STALLS}, ALMOST),
        ({"patternProperties": {STALLS: {}}, "additionalProperties": False}, {ALMOST: 1}),
        ({"propertyNames": {"pattern": STALLS}}, {ALMOST: 1}),
        ({"$dynamicRef": "#/properties/x"}, 1),
    ],
)
def test_the_server_runs_no_pattern_and_follows_no_reference(schema, value):
    assert problem(schema, value) is None


def test_a_check_that_would_take_minutes_is_given_up(monkeypatch):
    monkeypatch.setattr("oz_jupyter.features.embedding.service.arguments._PATIENCE_S", 0.05)
    assert "too long" in problem({"items": {"allOf": [{"minimum": 0}] * 1000}}, [1] * 100_000)
