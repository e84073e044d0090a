"""Seeded runs of arbitrary requests from every kind of link, made from the protocol's own schema."""

import json
import logging
import random

import pytest

import oz_jupyter as oz
from oz_jupyter.core.seats import UNAVAILABLE
from tests.server.powers import MAY, REQUESTS, seats_of
from tests.wire import Wire

WORDS = ["", " ", "x", "[[say hi]]", "../../x", "\0", "\u202e😀", "=1+1", "<b>", "$(id)", "P01", "P02", "room1-1", "A"]
NUMBERS = [1, 1, 1, 0, 2, -1, 2**31, 2**63, 10**30]
JUNK = [None, True, 1.5, 1e308, [], {}, [[None]], {"": {"type": "text"}}, *WORDS[:6], *NUMBERS[3:]]
SCHEMAS = {kind: request.model_json_schema(mode="serialization") for kind, request in REQUESTS.items()}


def anything(shape, definitions, dice):
    """Mostly of that shape, so that most requests get past the parser."""
    if dice.random() < 0.02:
        return dice.choice(JUNK)
    if "$ref" in shape:
        return anything(definitions[shape["$ref"].rpartition("/")[2]], definitions, dice)
    if options := shape.get("anyOf") or shape.get("oneOf"):
        return anything(dice.choice(options), definitions, dice)
    if "const" in shape or "enum" in shape:
        return dice.choice(shape.get("enum") or [shape["const"]])
    if "properties" in shape:
        keys = [key for key, each in shape["properties"].items() if "default" not in each or dice.random() < 0.4]
        keys += ["type"] if "type" in shape["properties"] else []
        return {key: anything(shape["properties"][key], definitions, dice) for key in keys}
    if shape.get("type") == "array":
        return [anything(shape.get("items", {}), definitions, dice) for _ in range(dice.randrange(3))]
    if shape.get("format") == "date-time" or "pattern" in shape:
        return "a1" if "pattern" in shape else "2026-01-01T12:00:00Z"
    samples = {"string": WORDS, "integer": NUMBERS, "number": [0.5, *NUMBERS], "boolean": [True, False], "null": [None]}
    return dice.choice(samples.get(shape.get("type"), JUNK) if shape.get("type") != "object" else [{}, {"x": 1}])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usually("0")
def test_each_is_answered_only_the_allowed_have_effect_and_the_log_stays_readable(study, folder, caplog, seed):
    dice, seats = random.Random(seed), seats_of(study)
    wires = {role: Wire.of(link, **hello) for role, (link, hello, _) in seats.items()}
    accepted, log = set(), study._follower.source
    untouched = log.last()
    for number in range(1500):
        role = dice.choice([*wires, "participant", "operator", "operator"])
        kind = dice.choice(sorted(MAY[role] - {"download"} or REQUESTS) if dice.random() < 0.8 else sorted(REQUESTS))
        fields = anything(SCHEMAS[kind], SCHEMAS[kind].get("$defs"), dice)
        # These end a session or a class, after which there is little left to try.
        if not isinstance(fields, dict) or (kind in ("quit", "direct", "manage", "start drill") and number < 1300):
            continue
        request = fields | {"type": kind, "id": str(number)}
        request |= {"session": seats[role][2]} if dice.random() < 0.8 else {}
        wires[role].socket.send(json.dumps(request))
        answer = wires[role].until(lambda frame, request=request: frame.get("id") == request["id"])
        assert answer["type"] == "refused" or kind in MAY[role], (role, request)
        assert role != "participant" or kind in MAY[role] or answer["message"] == UNAVAILABLE, request
        assert [each.exc_text for each in caplog.records if each.levelno >= logging.ERROR] == [], (role, request)
        accepted |= {kind} if answer["type"] == "ack" else set()
    for wire in wires.values():
        wire.socket.close()
    assert {"send", "reply", "track", "stop", "switch", "remark"} <= accepted
    assert [event for event in log.events(untouched) if event.session == "P02"] == []
    assert "for P02" not in "".join(raw for wire in wires.values() for raw in wire.raw)
    study.close()
    with oz.Study(folder) as again:
        assert len(again.events(include="practice")) >= log.last() - 20
        for frame in ("turns", "drafts", "code_events", "suggestions", "cells", "sessions"):
            again.export(folder / f"{frame}.parquet", frame, include="practice")
