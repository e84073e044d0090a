"""`reply_schema`: how a backend is told the shape of a reply's data, and how its draft is read and checked."""

import json
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from pydantic import JsonValue

from oz_jupyter.model.errors import OzError

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

Schema = dict[str, JsonValue]
SHAPE = "End every reply with one ```json block whose value fits this JSON Schema: "
_REST = "The interface draws that value. Any words before the block are shown as text, and may be left out."
_OPENING = re.compile(r"^[ \t]*```(?:json)?[ \t]*\r?\n?|^(?=[ \t]*[\[{])", re.MULTILINE | re.IGNORECASE)
_TRIES = 200


def define_schema(written: JsonValue) -> Schema | None:
    if written is None:
        return None
    from jsonschema import SchemaError

    if not isinstance(written, dict):
        raise OzError('reply_schema is a JSON Schema, written as a table or a dict, such as {type = "object"}.')
    try:
        _validator(written).check_schema(written)
    except SchemaError as error:
        raise OzError(f"reply_schema is not a JSON Schema: at {error.json_path}, {error.message}.") from None
    if re.search(r'"\$ref": "(?!#)', json.dumps(written)):
        raise OzError("reply_schema may refer only to its own parts, with a $ref that starts with #.")
    return written


def instruction(schema: Schema) -> str:
    return f"{SHAPE}{json.dumps(schema, ensure_ascii=False)}\n{_REST}"


def misfit(schema: Schema, data: JsonValue) -> str | None:
    """The first thing that is wrong with the data."""
    from jsonschema.exceptions import best_match
    from referencing.exceptions import Unresolvable

    try:
        error = best_match(_validator(schema).iter_errors(data))
    except (Unresolvable, RecursionError, re.error) as fault:
        return f"reply_schema itself is at fault: {str(fault)[:200]}"
    return error and f"at {error.json_path}, {error.message[:300]}"


def split(draft: str) -> tuple[str, JsonValue]:
    """The words, and the JSON value that the draft ends in, fenced or not. None if it ends in none."""
    for opening in list(_OPENING.finditer(draft))[:_TRIES]:
        rest = draft[opening.end() :].strip()
        try:
            data, end = json.JSONDecoder(parse_constant=_refuse).raw_decode(rest)
        except (ValueError, RecursionError):
            continue
        after = rest[end:].strip()
        if not after or (opening[0] and after.startswith("```") and "```" not in after[3:]):
            return "\n\n".join(filter(None, [draft[: opening.start()].strip(), after[3:].strip()])), data
    return draft, None


def find(schema: Schema, draft: str) -> tuple[str, JsonValue]:
    """Like `split`; but if that does not fit, the last object or list anywhere in the draft that does."""
    found = split(draft)
    if found[1] is not None and misfit(schema, found[1]) is None:
        return found
    end = 0
    for opening in list(re.finditer(r"[\[{]", draft))[:_TRIES]:
        with suppress(ValueError, RecursionError):
            if opening.start() >= end:
                data, end = json.JSONDecoder(parse_constant=_refuse).raw_decode(draft, opening.start())
                if misfit(schema, data) is None:
                    before, fenced = re.subn(r"```\w*\s*$", "", draft[: opening.start()])
                    after = re.sub(r"^\s*```", "", draft[end:]) if fenced else draft[end:]
                    found = "\n\n".join(filter(None, [before.strip(), after.strip()])), data
    return found


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _validator(schema: Schema) -> "Validator":
    from jsonschema.validators import Draft202012Validator, validator_for
    from referencing import Registry

    known = isinstance(schema.get("$schema"), str)
    # An empty registry, so that no reference is ever fetched.
    return (validator_for(schema, Draft202012Validator) if known else Draft202012Validator)(schema, registry=Registry())
