"""Checks a call's arguments against the schema of a page's tool. The schema is a stranger's."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import JsonValue

_PATIENCE_S = 1.0
_PLAIN = (
    *("type", "enum", "const", "required", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
)


def argument_problem(schema: dict[str, JsonValue], arguments: JsonValue) -> str | None:
    """Return what is wrong with the arguments, if anything. This can take a second, so call it in a thread."""
    from jsonschema.exceptions import best_match
    from jsonschema.validators import Draft202012Validator, extend

    deadline = time.thread_time() + _PATIENCE_S

    def timed(check: Callable[..., Any]) -> Callable[..., Iterator[Any]]:
        def run(*given: object) -> Iterator[Any]:
            if time.thread_time() > deadline:
                raise TimeoutError
            yield from check(*given) or ()

        return run

    checks = {keyword: timed(check) for keyword, check in Draft202012Validator.VALIDATORS.items()}
    validator = extend(Draft202012Validator, checks)  # type: ignore[no-untyped-call]
    try:
        error = best_match(validator(_checkable(schema)).iter_errors(arguments))
    except TimeoutError:
        return "The arguments took too long to check"
    return f"The arguments do not fit the schema at {error.json_path[:100]}: {error.message[:500]}" if error else None


def _checkable(schema: Any) -> Any:
    """Return the schema without whatever could stall the server or fetch something. It never allows less.

    A `pattern` is JavaScript's and can backtrack for ever, so the browser that registered it checks it.
    """
    if not isinstance(schema, dict):
        return schema
    kept = {keyword: schema[keyword] for keyword in _PLAIN if keyword in schema}
    kept["properties"] = {name: _checkable(part) for name, part in schema.get("properties", {}).items()}
    if "additionalProperties" in schema and "patternProperties" not in schema:
        kept["additionalProperties"] = _checkable(schema["additionalProperties"])
    if "items" in schema:
        kept["items"] = _checkable(schema["items"])
    lists = {key: [*map(_checkable, schema.get(key, ()))] for key in ("prefixItems", "allOf", "anyOf", "oneOf")}
    # Two branches of a oneOf may differ only in what was left out.
    choices = [{"anyOf": lists[key]} for key in ("anyOf", "oneOf") if lists[key]]
    return kept | {"prefixItems": lists["prefixItems"], "allOf": [*lists["allOf"], *choices]}
