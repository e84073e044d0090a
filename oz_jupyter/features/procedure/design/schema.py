"""The JSON Schema of `study.toml`, for an editor's completion. Oz's own checks go further, and have the last word."""

from collections.abc import Iterable, Mapping
from typing import get_args

from oz_jupyter.core.events.observed import RECORDED
from oz_jupyter.core.settings.backend import KINDS
from oz_jupyter.core.settings.context import Context
from oz_jupyter.core.settings.levels import LEVELS
from oz_jupyter.core.settings.settings import ChatFeature, Edits
from oz_jupyter.core.views.page import ItemType
from oz_jupyter.features.procedure.design.procedure import Order
from oz_jupyter.features.procedure.forms.definition import SHARED_KEYS, Formula

Shape = Mapping[str, object]
Keys = Mapping[str, tuple[Shape, str]]

_ANY: Shape = {}
_TEXT: Shape = {"type": "string"}
_FLAG: Shape = {"type": "boolean"}
_NUMBER: Shape = {"type": "number"}
_COUNT: Shape = {"type": "integer", "minimum": 0}
_SPAN: Shape = {"type": "number", "exclusiveMinimum": 0}
_TEXTS: Shape = {"type": ["array", "string"], "items": _TEXT}
_TABLE: Shape = {"type": "object"}
_BACKEND: Shape = {"type": ["string", "object"], "examples": list(KINDS)}
_PLACE: Shape = {"type": ["string", "object"], "examples": ["sandbox", "local"]}


def _one_of(choices: Iterable[object]) -> Shape:
    return {"enum": list(choices)}


def _some_of(choices: Iterable[object]) -> Shape:
    return {"type": ["array", "string", "boolean", "object"], "items": _one_of(choices)}


def _table(keys: Keys) -> Shape:
    properties = {key: {**shape, "description": about} for key, (shape, about) in keys.items()}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _named(shape: Shape) -> Shape:
    return {"type": "object", "additionalProperties": shape}


_PROSE: Shape = {**_table({"file": (_TEXT, "The file that has the text.")}), "type": ["string", "object", "boolean"]}
_SETTINGS: Keys = {
    "name": (_TEXT, "What the participant sees it called."),
    "persona": (_TEXT, "Instructions for the backend."),
    "backend": (_BACKEND, "Who drafts replies: a kind, or a name under [backends]."),
    "level": (_one_of(LEVELS), "How much goes out without the operator."),
    "deadline_s": (_SPAN, "Seconds for a draft, before the turn goes to the fallback."),
    "fallback": (_BACKEND, "Who takes a turn after an error or the deadline."),
    "token_budget": (_COUNT, "The most tokens that a session may use."),
    "idle_s": (_SPAN, "Seconds of quiet after which a session's processes end."),
    "workspace": (_TEXT, "A folder that each agent gets a copy of."),
    "tools": (_TEXT, "A Python file of your application's tools."),
    "permissions": (_TABLE, "Which tools an agent may use without asking."),
    "avatar": (_TEXT, "An emoji, a letter or two, or an image file."),
    "colour": (_TEXT, "The panel's colour, such as #2563d9."),
    "greeting": (_TEXT, "What an empty chat says."),
    "ui": (_TEXT, "A JavaScript module that takes the place of the chat."),
    "reply_schema": (_ANY, "The JSON Schema of a reply's data."),
    "context": (_one_of(get_args(Context)), "How much of the notebook the assistant sees."),
    "edits": (_one_of(get_args(Edits)), "What becomes of the assistant's changes to the notebook."),
    "completions": ({"type": ["boolean", "string", "object"]}, "Inline completions: true, or their own backend."),
    "prepared_completions": (_TEXTS, "Completions that the operator can pick."),
    "speak_first": (_ANY, "When the assistant speaks unasked."),
    "features": (_some_of(get_args(ChatFeature)), "What the chat offers besides text."),
    "record": (_some_of(RECORDED), "What is logged of the work in the notebook."),
    "editor": (_ANY, "A code editor on the stand-alone page."),
    "veto_s": (_SPAN, "Seconds that the operator has to step in, at veto."),
    "undo_s": (_NUMBER, "Seconds in which the operator can take a reply back."),
    "task": (_TEXT, "A name for what is being worked on, for rules to match."),
    "rules": (_ANY, "A level or backend for each kind of request."),
    "stages": (_ANY, "Several agents in a row, in place of one backend."),
    "promote": (_ANY, "When a kind of request is proposed for a higher level."),
    "examples": (_one_of(["session", "study", True, False]), "Whose approved replies the backend is shown."),
    "pacing": (_ANY, "Makes replies take alike long, whoever wrote them."),
    "leak_check": (_ANY, "Holds back replies that give the game away."),
    "faults": (_ANY, "Planned mistakes."),
    "canned": (_ANY, "Ready replies for the operator: a list, or a table's file."),
    "canned_only": (_FLAG, "The operator can send nothing else."),
    "guidelines": (_TEXTS, "Rules that the operator's panel shows."),
}
_BACKENDS: Keys = {
    "kind": ({**_TEXT, "examples": list(KINDS)}, "What it is."),
    "model": (_TEXT, "The model's name."),
    "url": (_TEXT, "The address of the model's server."),
    "key_env": (_TEXT, "The environment variable that holds the key. Never the key itself."),
    "runs_in": (_PLACE, "Where the agent runs."),
    "command": (_TEXTS, "For a terminal backend, the program to run."),
    "file": (_TEXT, "For a script, its replies."),
    "options": (_TABLE, "Added to each request to a model API."),
}
_TASK: Keys = {
    "prompt": (_PROSE, "What to do, in Markdown."),
    "code": (_PROSE, "The cell that they start from."),
    "notebook": (_TEXT, "The notebook that they start from."),
    "files": (_TEXTS, "Files or folders that go with it."),
    "tests": (_TEXT, "A Python file of hidden tests."),
    "solution": (_TEXT, "A Python file that passes them, for `oz rehearse`."),
    "minutes": (_SPAN, "The time limit."),
}
_ITEM: Keys = {
    "type": (_one_of(get_args(ItemType)), "The kind of question."),
    "text": (_TEXT, "The question."),
    "required": (_FLAG, "It cannot be skipped."),
    "points": ({"type": "integer", "minimum": 2, "maximum": 11}, "For a Likert item."),
    "labels": (_TEXTS, "For the two ends, or for each point."),
    "min": (_NUMBER, "A slider's lowest value."),
    "max": (_NUMBER, "A slider's highest value."),
    "step": (_SPAN, "A slider's step."),
    "options": ({"type": "array"}, "For a choice or a ranking."),
    "multiple": (_FLAG, "Several options can be chosen."),
}
_SCALE: Keys = {
    "items": (_TEXTS, "The names of its items."),
    "reverse": (_TEXTS, "Those of them that are reversed."),
    "by": (_one_of(get_args(Formula)), "How it is scored."),
}
_QUESTION: Shape = {**_table(_ITEM), "type": ["string", "object"]}
_FORM: Keys = {
    "title": (_TEXT, "Its heading."),
    "text": (_TEXT, "Instructions, in Markdown."),
    "credit": (_TEXT, "Whose questionnaire it is."),
    "url": (_TEXT, "A survey elsewhere, in place of items. It can hold {participant}."),
    "items": ({**_named(_QUESTION), "type": ["object", "array"], "items": _QUESTION}, "The questions, by name."),
    "scales": (_named(_table(_SCALE)), "Scores, by name."),
    **{key: _ITEM[key] for key in SHARED_KEYS},
}
_FORMS: Shape = {**_TEXTS, "items": {**_TEXT, "examples": ["sus", "tlx"]}}
_DESIGN: Keys = {
    "within": (_TEXTS, "Conditions that everybody gets."),
    "between": (_TEXTS, "Conditions of which each person gets one."),
    "tasks": (_TEXTS, "Which tasks are used. Default: all but the practice task."),
    "tasks_from": (_TEXT, "A table of tasks, or a folder of notebooks."),
    "tasks_each": (_COUNT, "How many blocks each condition has."),
    "order": (_one_of(get_args(Order)), "How conditions and tasks are ordered."),
    "minutes": (_SPAN, "The time limit of a task that has none of its own."),
    "consent": (_PROSE, "The text to agree to."),
    "before": (_FORMS, "Forms before the first block."),
    "waiting_room": ({"type": ["boolean", "number"]}, "Wait for an operator. With minutes, apologise after them."),
    "practice": (_TEXT, "The name of the practice task."),
    "after_block": (_FORMS, "Forms after each block."),
    "after": (_FORMS, "Forms after the last block."),
    "probe": (_FLAG, "Ask whether they suspected a person."),
    "debrief": (_PROSE, "The reveal."),
    "reconsent": (_PROSE, "Ask again after the reveal: true, or your own question."),
    "code": ({"type": ["boolean", "string"]}, "A completion code, or true for one for each person."),
    "redirect": (_TEXT, "An address to go on to at the end."),
    "contact": (_TEXT, "A line that every page shows."),
    "participants": (_TEXTS, "The only ids that are let in: a list, or a table's file."),
    "cap": (_COUNT, "The most people that the open link enrols."),
    "recruiter_id": (_TEXT, "The parameter of the open link's address that has a recruiter's id."),
    "abandon_minutes": (_SPAN, "A session is abandoned when its participant is gone for this long."),
    "trained": (_TEXTS, "Drills that an operator must have passed."),
    "tests_run_in": (_PLACE, "Where hidden tests run."),
    "tests_s": (_SPAN, "Seconds that hidden tests may take."),
}


def study_schema() -> Shape:
    settings = {"$ref": "#/definitions/settings"}
    tables: Keys = {
        "seed": ({"type": "integer"}, "Fixes whatever is drawn at random."),
        "assistant": (settings, "Settings for every session."),
        "backends": (_named(_table(_BACKENDS)), "Backends, by name."),
        "conditions": (_named(settings), "Conditions, by name. Each is a table of settings."),
        "tasks": (_named(_table(_TASK)), "Tasks, by name."),
        "forms": (_named(_table(_FORM)), "Forms, by name."),
        "design": (_table(_DESIGN), "Who gets which blocks, and the steps around them."),
    }
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "An oz-jupyter study"}
    return {**header, **_table(tables), "definitions": {"settings": _table(_SETTINGS)}}
