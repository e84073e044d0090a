"""`reply_schema`: how a backend is told the shape of a reply's data, and how its draft is read and checked."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.storable import check_storable

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

Schema = dict[str, JsonValue]
SHAPE = "End every reply with one ```json block whose value fits this JSON Schema: "
_REST = "The interface draws that value. Any words before the block are shown as text, and may be left out."
_OPENING = re.compile(r"^[ \t]*```(?:json)?[ \t]*\r?\n?|^(?=[ \t]*[\[{])", re.MULTILINE | re.IGNORECASE)
_BRACKET = re.compile(r"(?=[\[{])")
_TRIES = 200
_MOST_READ = 1_000_000
"""Characters, over all tries, since each may read to the draft's end."""


def check_schema(written: Schema) -> None:
    """Refuse what is not a JSON Schema, or refers to another document."""
    from jsonschema import SchemaError

    check_storable(written)
    for key in ("$schema", "$id", "id"):  # These are read before the schema can be checked.
        if not isinstance(written.get(key, ""), str):
            raise OzError(f"reply_schema is not a JSON Schema: its {key} must be text.")
    try:
        _validator(written).check_schema(written)
    except SchemaError as error:
        raise OzError(f"reply_schema is not a JSON Schema: at {error.json_path}, {error.message}.") from None
    except (ValueError, OverflowError, RecursionError) as error:  # From an address or a pattern in it.
        raise OzError(f"reply_schema is not a JSON Schema: {error}.") from None
    if re.search(r'"\$ref": "(?!#)', json.dumps(written)):
        raise OzError("reply_schema may refer only to its own parts, with a $ref that starts with #.")


def schema_instruction(schema: Schema) -> str:
    """Return the words that tell a backend to end its replies with such data."""
    return f"{SHAPE}{json.dumps(schema, ensure_ascii=False)}\n{_REST}"


def misfit(schema: Schema, data: JsonValue) -> str | None:
    """Return the first thing that is wrong with the data, or None if it fits."""
    from jsonschema.exceptions import best_match
    from referencing.exceptions import Unresolvable

    try:
        error = best_match(_validator(schema).iter_errors(data))
    # The last three come of a $ref to something that is no schema.
    except (Unresolvable, RecursionError, re.error, OverflowError, AttributeError, TypeError, ValueError) as fault:
        return f"reply_schema itself is at fault: {str(fault)[:200]}"
    return error and f"at {error.json_path}, {error.message[:300]}"


def split_json(draft: str) -> tuple[str, JsonValue]:
    """Return the words, and the JSON value that the draft ends in, fenced or not, or None for no value."""
    for opening, data, end in _values(draft, _OPENING):
        after = draft[end:].strip()
        if not after or (opening[0] and after.startswith("```") and "```" not in after[3:]):
            return "\n\n".join(filter(None, [draft[: opening.start()].strip(), after[3:].strip()])), data
    return draft, None


def find_data(schema: Schema, draft: str) -> tuple[str, JsonValue]:
    """Return what `split_json` does or, if that does not fit, the last object or list in the draft that does."""
    found = split_json(draft)
    if found[1] is not None and misfit(schema, found[1]) is None:
        return found
    for opening, data, end in _values(draft, _BRACKET, nested=False):
        if misfit(schema, data) is None:
            before, fenced = re.subn(r"```\w*$", "", draft[: opening.start()].rstrip())
            after = draft[end:].lstrip().removeprefix("```" if fenced else "")
            found = "\n\n".join(filter(None, [before.strip(), after.strip()])), data
    return found


def _values(
    draft: str, openings: re.Pattern[str], *, nested: bool = True
) -> Iterator[tuple[re.Match[str], JsonValue, int]]:
    """Each opening that a value follows, with the value and its end."""
    decoder, read, end = json.JSONDecoder(), 0, 0
    for opening in islice(openings.finditer(draft), _TRIES):
        if read > _MOST_READ:
            return
        if nested or opening.start() >= end:
            start = len(draft) - len(draft[opening.end() :].lstrip())
            try:
                data, end = decoder.raw_decode(draft, start)
                read += end - start
                check_storable(data)
            except json.JSONDecodeError as error:
                read += error.pos - start
            except (ValueError, RecursionError):
                read += len(draft) - start
            except OzError:
                continue
            else:
                if data is not None:  # It would pass for no data, and its text would be lost.
                    yield opening, data, end


def _validator(schema: Schema) -> "Validator":
    from jsonschema.validators import Draft202012Validator, validator_for
    from referencing import Registry

    known = isinstance(schema.get("$schema"), str)
    # An empty registry, so that no reference is ever fetched.
    return (validator_for(schema, Draft202012Validator) if known else Draft202012Validator)(schema, registry=Registry())
