"""Checks what a web page says of its tools and its state. The participant can make it say anything."""

import json
import re
from collections.abc import Collection

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.storable import check_storable
from oz_jupyter.core.tools import Tool
from oz_jupyter.features.activity.vocabulary import PLAN_TOOL
from oz_jupyter.features.embedding.events import PageToolsOffered
from oz_jupyter.features.embedding.messages import OfferPage, RegisteredTool
from oz_jupyter.features.embedding.settings import EmbedSettings
from oz_jupyter.features.embedding.state import LastOffer
from oz_jupyter.features.notebook.tools import NOTEBOOK_TOOLS
from oz_jupyter.features.project.tools import FILE_TOOLS
from oz_jupyter.features.tools.feature import OfferedTools

MOST_TOOLS, LONGEST_DESCRIPTION, LONGEST_SCHEMA, LONGEST_STATE = 64, 4000, 20_000, 100_000
_DEEPEST_SCHEMA, _MOST_ITEMS, _MOST_REASONS = 16, 20, 3
_OWN_NAMES = {*NOTEBOOK_TOOLS, *FILE_TOOLS, PLAN_TOOL, "reply", "fail"}
"""The last two are a terminal agent's."""


def may_embed(session: SessionState, origin: str | None) -> bool:
    """Return whether anything that a page of that origin says counts just now."""
    return session.status == "open" and session.phase.admitted and origin in EmbedSettings.of(session.settings).embed


def shares_state(session: SessionState) -> bool:
    """Return whether the backstage may see the page just now."""
    return session.status == "open" and session.phase.working and session.settings.context != "chat"


def check_state(state: JsonValue) -> None:
    """Refuse a state that is too large, or that the log could not hold."""
    check_storable(state)
    if len(json.dumps(state, ensure_ascii=False, separators=(",", ":"))) > LONGEST_STATE:
        raise OzError(f"The page's state is too large. The limit is {LONGEST_STATE:,} characters of JSON.")


def offer_tools(session: SessionState, offer: OfferPage) -> list[PendingEvent]:
    """Return the event for an offer that changes something.

    Within a step, the tools of the app's other pages stay, since each change starts the agent again.
    """
    if offer.page not in (None, session.phase.entry):
        return []
    offered, last = OfferedTools.of(session), LastOffer.of(session)
    same_step = last.entry == session.phase.entry
    gone = {*offer.removed, *(given.name for given in offer.tools)}
    tools = {_key(tool.name): tool for tool in offered.in_page if same_step and tool.name not in gone}
    taken, reasons = _OWN_NAMES | {_key(tool.name) for tool in offered.tools}, []
    for given in offer.tools:
        try:
            if len(tools) == MOST_TOOLS:
                raise OzError(f"A page can have {MOST_TOOLS} tools.")
            tools[_key(given.name)] = _checked(given, {*taken, *tools})
        except OzError as error:
            reasons.append(f"The tool {given.name[:60]!r} is left out. {error}")
    body = PageToolsOffered(
        tools=tuple(tools[name] for name in sorted(tools)), refused=" ".join(reasons[:_MOST_REASONS]) or None
    )
    unchanged = (body.tools, body.refused) == (offered.in_page, last.refused) and (same_step or not body.tools)
    return [] if unchanged else [PendingEvent(body, actor="participant")]


def _key(name: str) -> str:
    """Return what two names must not share: rules ignore case, and a harness may turn - into _."""
    return name.lower().replace("-", "_")


def _checked(given: RegisteredTool, taken: Collection[str]) -> Tool:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,50}", given.name):
        raise OzError("A name has at most 50 letters from A to Z, digits, _ and -.")
    if _key(given.name) in taken:
        raise OzError("Another tool has that name.")
    if len(given.description) > LONGEST_DESCRIPTION or len(given.schema_text) > LONGEST_SCHEMA:
        raise OzError(f"A description has at most {LONGEST_DESCRIPTION:,} characters, and a schema {LONGEST_SCHEMA:,}.")
    parameters = _schema(given.schema_text)
    return Tool(name=given.name, description=given.description, parameters=parameters, read_only=given.read_only)


def _schema(text: str) -> dict[str, JsonValue]:
    from jsonschema import Draft202012Validator

    try:
        schema = json.loads(text)
    except (ValueError, RecursionError):
        schema = None
    if not isinstance(schema, dict) or schema.get("type") != "object":
        raise OzError('Its inputSchema must have type: "object".')
    if schema.keys() & {"oneOf", "anyOf", "allOf"}:
        raise OzError("Model APIs do not take oneOf, anyOf or allOf at its top. Put that inside a property.")
    _check_size(schema)
    check_storable(schema)
    # With no check of formats, so that none of its patterns is compiled here.
    for error in Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(schema):
        raise OzError(f"Its inputSchema is not a JSON Schema: at {error.json_path[:100]}, {error.message[:200]}.")
    for name in schema.get("properties", ()):
        if not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", name):
            raise OzError(f"Model APIs do not take the argument {name[:70]!r}. Use letters from A to Z, digits and _.")
    return {"properties": {}, **schema}


def _check_size(value: JsonValue, depth: int = 0, copies: float = 1) -> None:
    """Refuse a schema whose form would be too large for the operator's browser to draw."""
    if depth > _DEEPEST_SCHEMA:
        raise OzError(f"Its inputSchema is nested more than {_DEEPEST_SCHEMA} deep.")
    if isinstance(value, dict):
        if "$ref" in value:
            raise OzError("Its inputSchema has a $ref. Write that part out in its place.")
        if isinstance(least := value.get("minItems"), int | float) and least > 1:
            if least > _MOST_ITEMS / copies:
                raise OzError(f"Its inputSchema asks for more than {_MOST_ITEMS} items with minItems.")
            copies *= least
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        _check_size(item, depth + 1, copies)
