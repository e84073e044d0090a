"""Every request from every kind of link, against the table of who may do what."""

from typing import Literal, get_args, get_origin

import pytest

from oz_jupyter.core.seats import UNAVAILABLE
from tests.server.powers import MAY, REQUESTS, seats_of
from tests.wire import Wire

VALUES = {"visit": "0" * 32, "role": "operator", "seconds": 0, "to": "x", "reason": "x", "label": "x", "error": None}
VALUES |= {"page": 1, "options": {}, "settings": {}, "input": {}, "data": {}, "files": {}, "versions": ["x"]}
VALUES |= {"plan": {"steps": [{"text": "x"}]}}
VALUES |= {"base": "http://x/", "stored": {}, "speech": {"audio": "", "seconds": 1}}
VALUES |= {"seen": {"key": "x", "state": "ready", "stamp": "x", "output": "", "nested": False}}
VALUES |= {"sha256": "0" * 64, "take": "a", "content": "", "base64": "", "until_s": 1, "age_s": 1}
VALUES |= {name: [] for name in ("turns", "roster", "items", "cells")}


def valid(kind, session):
    """The least that passes for that request."""
    fields = {}
    for name, field in REQUESTS[kind].model_fields.items():
        if name == "session":
            fields[name] = session
        elif field.is_required() and name != "id":
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            fields[name] = VALUES.get(name, next(iter(choices), {int: 1, bool: True}.get(field.annotation, "x")))
    fields |= {"cells": ["x"]} if kind == "try cells" else {}
    REQUESTS[kind].model_validate({"id": "x", **fields})
    return fields


@pytest.mark.parametrize("role", MAY)
def test_a_link_has_only_its_roles_powers_and_only_where_it_belongs(study, role):
    link, hello, own = seats_of(study)[role]
    others = ["P02"] if role == "instructor" else ["P02", "room2-2"]
    forbidden = [(kind, own or "P01") for kind in REQUESTS.keys() - MAY[role]]
    forbidden += [(kind, other) for kind in MAY[role] if "session" in REQUESTS[kind].model_fields for other in others]
    with Wire.of(link, **{"watch": "P02", "session": "P02", "role": "owner", "board": True} | hello) as seat:
        before = study._follower.source.last()
        answers = {
            (kind, session): seat.ask(kind, **valid(kind, session)).get("message") for kind, session in forbidden
        }
        assert {key: said for key, said in answers.items() if said != UNAVAILABLE} == {}
        assert seat.ask("watch", session="P02")["type"] == "refused"
        assert "P02" not in "".join(seat.raw)
        assert [each.kind for each in study._follower.source.events(before) if each.command] == []
    assert MAY[role] <= REQUESTS.keys()
