"""Stores a request in pieces. Each request repeats the whole conversation, and only what is new takes room."""

import json
from collections.abc import Mapping

from oz_jupyter.features.endpoint.events import Layout
from oz_jupyter.model_api.api import JsonObject

SplitRequest = dict[str, str | list[str]]


def split(body: JsonObject) -> SplitRequest:
    """Return each value of a request as JSON text, and each list as the texts of its items."""
    return {
        key: [json.dumps(item, ensure_ascii=False) for item in value]
        if isinstance(value, list)
        else json.dumps(value, ensure_ascii=False)
        for key, value in body.items()
    }


def laid_out(request: SplitRequest, known: Mapping[str, int], first: int) -> tuple[Layout, tuple[str, ...]]:
    """Return a request's layout, and the pieces that are not `known`, which are numbered from `first`."""
    new: dict[str, int] = {}

    def number(text: str) -> int:
        return known[text] if text in known else new.setdefault(text, first + len(new))

    def runs(texts: list[str]) -> tuple[tuple[int, int], ...]:
        found: list[tuple[int, int]] = []
        for at in map(number, texts):
            start = found.pop()[0] if found and found[-1][1] == at else at
            found.append((start, at + 1))
        return tuple(found)

    layout: Layout = {key: number(value) if isinstance(value, str) else runs(value) for key, value in request.items()}
    return layout, tuple(new)


def joined(layout: Layout, texts: Mapping[int, str]) -> str:
    """Return a request as JSON text."""

    def value(where: int | tuple[tuple[int, int], ...]) -> str:
        if isinstance(where, int):
            return texts[where]
        return f"[{','.join(texts[at] for run in where for at in range(*run))}]"

    return "{" + ",".join(f"{json.dumps(key)}:{value(where)}" for key, where in layout.items()) + "}"
