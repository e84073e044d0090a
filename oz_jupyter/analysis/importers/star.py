"""STAR (Mosig, Mehri and Kober 2020): its folder of dialogues, one of its files, or JSON Lines of them."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from oz_jupyter.analysis.importers.conversation import Conversation, Names
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.agents import ToolCalled, ToolFinished
from oz_jupyter.core.events.base import Actor
from oz_jupyter.core.record import explain
from oz_jupyter.core.storable import check_storable
from oz_jupyter.features.imports.feature import Options
from oz_jupyter.files.text import read_text

_SAID = {("User", "utter"), ("Wizard", "utter"), ("Wizard", "pick_suggestion")}
_ACTORS: dict[str, Actor] = {"User": "participant", "Wizard": "operator"}


class _Event(BaseModel):
    model_config = ConfigDict(extra="allow")

    Agent: str
    Action: str
    Text: str | None = None
    UnixTime: Annotated[float, Field(ge=0, le=7e9)] | None = None


class _Dialogue(BaseModel):
    model_config = ConfigDict(extra="allow")

    DialogueID: int | str
    CompletionLevel: str
    Events: list[_Event]
    AnonymizedUserWorkerID: str | None = None
    AnonymizedWizardWorkerID: str | None = None


def read_star(path: Path, options: Options, names: Names) -> list[Conversation]:
    found: dict[str, Conversation] = {}
    for where, text in _documents(path):
        try:
            conversation = _conversation(_Dialogue.model_validate_json(text), options, names)
            if found.setdefault(conversation.session, conversation).fingerprint != conversation.fingerprint:
                raise OzError("Another dialogue has the same DialogueID.")
        except (ValidationError, OzError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else error
            raise OzError(f"{where} is not a STAR dialogue, so nothing was imported. {cause}") from None
    return list(found.values())


def _documents(path: Path) -> Iterator[tuple[str, str]]:
    folder = path / "dialogues" if (path / "dialogues").is_dir() else path
    files = sorted(folder.glob("[!.]*.json"), key=lambda file: (len(file.name), file.name)) if path.is_dir() else [path]
    for file in files:
        text = read_text(file)
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        if text.lstrip().startswith("["):
            try:
                listed = json.loads(text)
            except (ValueError, RecursionError) as error:
                raise OzError(f"{file} is not JSON, so nothing was imported: {error}.") from None
            yield from ((f"Item {number} of {file}", json.dumps(item)) for number, item in enumerate(listed, 1))
        elif lines and lines[0][1].strip() == "{":
            yield str(file), text
        else:
            yield from ((f"Line {number} of {file}", line) for number, line in lines)


def _conversation(dialogue: _Dialogue, options: Options, names: Names) -> Conversation:
    for part in (dialogue, *dialogue.Events):
        check_storable(part.model_extra)
    name, times = str(dialogue.DialogueID), [_time(event) for event in dialogue.Events]
    start = next(filter(None, times), None)
    conversation = Conversation("star", name, dialogue.AnonymizedUserWorkerID or name, options, names, start)
    about: dict[str, JsonValue] = {"CompletionLevel": dialogue.CompletionLevel, **(dialogue.model_extra or {})}
    conversation.act("dialogue", about, start, "oz")
    call = None
    for number, (event, time) in enumerate(zip(dialogue.Events, times, strict=True), 1):
        rest: dict[str, JsonValue] = dict(event.model_extra or {})
        if (event.Agent, event.Action) in _SAID:
            if event.Text is None:
                raise OzError(f"Its event {number} is a message with no Text.")
            if event.Agent == "User":
                conversation.ask(event.Text, time)
                continue
            if rest:
                conversation.act(f"Wizard.{event.Action}", rest, time, "operator")
            canned = event.Action == "pick_suggestion"
            conversation.answer(event.Text, time, operator=dialogue.AnonymizedWizardWorkerID, canned=canned)
        elif (event.Agent, event.Action) == ("Wizard", "query"):
            call = f"query-{number}"
            called = ToolCalled(
                attempt=None, call=call, name=str(rest.pop("APIName", "query")), application=True, input=rest
            )
            conversation.add(called, time, "operator", conversation.waiting)
        elif event.Action == "return_item" and call:
            finished = ToolFinished(attempt=None, call=call, outcome="ok", output=json.dumps(rest, ensure_ascii=False))
            conversation.add(finished, time, "operator", conversation.waiting)
            call = None
        else:
            fields = rest | ({"Text": event.Text} if event.Text is not None else {})
            conversation.act(f"{event.Agent}.{event.Action}", fields, time, _ACTORS.get(event.Agent, "oz"))
    return conversation.end("completed" if dialogue.CompletionLevel == "Complete" else "abandoned")


def _time(event: _Event) -> datetime | None:
    return None if event.UnixTime is None else datetime.fromtimestamp(event.UnixTime, UTC)
