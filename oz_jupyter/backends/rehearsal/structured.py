"""What the rehearsal model says when it is told to fit a schema, or to complete code."""

import json

from pydantic import JsonValue

from oz_jupyter.core.settings.reply_schema import SHAPE
from oz_jupyter.features.completions.rules import COMPLETION_INSTRUCTION

_DEEPEST = 8
_MOST_ITEMS = 100
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def by_instruction(system: str, message: str) -> str | None:
    if COMPLETION_INSTRUCTION in system:
        line = message.rpartition("\n")[2]
        unclosed = [_CLOSERS[opener] for opener in _CLOSERS if line.count(opener) > line.count(_CLOSERS[opener])]
        return "".join(unclosed) or ("head()" if line.endswith(".") else "  # check this step")
    if SHAPE not in system:
        return None
    schema = json.JSONDecoder().raw_decode(system.rpartition(SHAPE)[2])[0]
    return f"```json\n{json.dumps(example(schema, schema, 'value', 0), ensure_ascii=False)}\n```"


def example(schema: JsonValue, root: JsonValue, name: str, depth: int) -> JsonValue:
    """Return a value that fits a JSON Schema's common keywords. For a `pattern`, give the schema `examples`."""
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return None
    for key in ("examples", "enum"):
        if isinstance(given := schema.get(key), list) and given:
            return given[0]
    if (fixed := schema.get("const", schema.get("default"))) is not None:
        return fixed
    if isinstance(options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"), list):
        return example(options[0], root, name, depth + 1)
    if isinstance(reference := schema.get("$ref"), str):
        target = root
        for step in reference.split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        return example(target, root, name, depth + 1)
    kind = types[0] if isinstance(types := schema.get("type"), list) else types
    if isinstance(fields := schema.get("properties", {} if kind == "object" else None), dict):
        values = {key: example(field, root, key, depth + 1) for key, field in fields.items()}
        return {key: value for key, value in values.items() if value is not None}
    if kind == "array":
        count = min(_count(schema, "minItems", 0) or min(1, _count(schema, "maxItems", 1)), _MOST_ITEMS)
        return [example(schema.get("items", {}), root, f"{name} {at + 1}", depth + 1) for at in range(count)]
    if kind in ("number", "integer"):
        return schema.get("minimum", schema.get("maximum", 1))
    return False if kind == "boolean" else f"A sample {name}"[: _count(schema, "maxLength", 100)]


def _count(schema: dict[str, JsonValue], key: str, default: int) -> int:
    """Return a keyword's value as an int. JSON Schema takes 3.0 for a whole number."""
    return int(given) if isinstance(given := schema.get(key), int | float) else default
