"""Whether a tool call runs, waits for the operator or is refused. The same for every backend."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import Field, JsonValue, StrictBool

from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.written import Table, Texts, checked

ActionKind = Literal["read", "write", "shell", "application", "cell", "other"]
Verdict = Literal["allow", "ask", "deny"]
Decider = Literal["operator", "participant"]

LONGEST_WAIT_S = 600
"""A harness's own hook must be willing to wait longer than this."""
EVERYTHING = "allow_everything_on_this_computer"

_RULE = re.compile(r"([\w.*-]+)(?:\((.+)\))?", re.DOTALL)
_COMPOUND = re.compile(r"[;&|<>`$(){}\n\r\\]")
# What harnesses call these, so that a rule copied from their settings means what it seems to.
_WITH_SUBJECTS = ("shell", "read", "write")
_SYNONYMS = {"bash": "shell", "edit": "write"}


@dataclass(frozen=True)
class Action:
    """A tool call, in terms that do not depend on the harness."""

    kind: ActionKind
    tool: str
    """As the model called it."""
    input: JsonValue = None
    subjects: tuple[str, ...] = ()
    """The command, or every real path that the call may touch: relative inside the workspace, else absolute."""
    harmless: bool = False
    """A file tool that keeps to the workspace and plants no configuration, or an application tool that only reads."""
    objection: str | None = None
    """Why what the participant would see of it needs a person's word, whatever the rules allow."""


def _check_rules(rules: tuple[str, ...]) -> None:
    for rule in rules:
        if not _RULE.fullmatch(rule):
            raise OzError(f'{rule!r} is not a rule. Write a tool, or a tool and a pattern: "write", "shell(ls *)".')
        if "(" in rule and not any(fnmatchcase(kind, _parts(rule)[0]) for kind in _WITH_SUBJECTS):
            raise OzError(f"In {rule!r}, only shell, read and write take a pattern. Name the tool alone.")


class Permissions(Table):
    """Which tools run without asking, and which never do."""

    allow: Annotated[Texts, checked(_check_rules)] = ()
    """Rules for the tool calls that run without asking."""
    deny: Annotated[Texts, checked(_check_rules)] = ()
    """Rules for the tool calls that are refused without asking.

    They win over every other key.
    """
    ask: Decider = "operator"
    """Who allows or denies the other calls.

    A participant [answers in their chat](activity.md#the-participant-allows-or-denies), and is asked only about what
    runs in isolation.
    """
    wait_s: Annotated[float, Field(ge=0, le=LONGEST_WAIT_S, strict=True)] = 60.0
    """The seconds that a call waits for an answer, before it is denied.

    With nobody watching, `0` saves the participant that wait.
    """
    operator_links_run_code: StrictBool = False
    """Lets an operator who joined by link allow calls and type to an agent that is not isolated.

    Either one runs code on your computer. It also lets them call [a product's tools](endpoint.md), which run on its
    computer. A notebook's panel always may.
    """
    allow_everything_on_this_computer: StrictBool = False
    """Lets every tool of the agent's own run, isolated or not.

    A participant can then do whatever you can.
    """

    @property
    def blanket(self) -> str | None:
        """The first rule that lets an agent run any command or touch any file."""
        return next(filter(_is_blanket, self.allow), None)


def judge(permissions: Permissions, action: Action, *, isolated: bool, automatic: bool) -> Verdict:
    """Return whether an action runs, waits for the operator or is refused."""
    if any(_denies(rule, action) for rule in permissions.deny):
        return "deny"
    if action.harmless or (action.kind == "application" and automatic):
        return "allow"
    if action.kind in ("application", "cell"):
        # Only by name: no sandbox contains an order that is placed, or a cell that runs in the participant's kernel.
        by_name = action.tool.lower() in named(permissions.allow)
        return "allow" if by_name and (automatic or action.kind == "application") else "ask"
    if permissions.allow_everything_on_this_computer:
        return "allow"
    rules = [rule for rule in permissions.allow if isolated or not _is_blanket(rule)]
    return "allow" if any(_allows(rule, action) for rule in rules) else "ask"


def named(rules: Iterable[str]) -> list[str]:
    """Return the tool of each rule."""
    return [_parts(rule)[0] for rule in rules]


def check_names(permissions: Permissions, tools: Iterable[str]) -> None:
    """Refuse a tool's name that looks like a slip. A harness may have tools that Oz has never heard of."""
    known = [*_WITH_SUBJECTS, *(tool.lower() for tool in tools)]
    for name in set(named((*permissions.allow, *permissions.deny))) - set(known):
        if "*" not in name and get_close_matches(name, known, cutoff=0.8):
            raise unknown("tool in permissions:", name, known)


def opens_computer(permissions: Permissions) -> bool:
    """Return whether some rule lets an agent's own tool act outside the workspace."""
    return any(fnmatchcase(kind, tool) for tool in named(permissions.allow) for kind in _WITH_SUBJECTS)


def _parts(rule: str) -> tuple[str, str]:
    tool, _, rest = rule.partition("(")
    name = re.sub("^(mcp__)?oz__", "", tool.lower())  # As a harness shows an application tool.
    return _SYNONYMS.get(name, name), rest[:-1] or "*"


def _names(tool: str, action: Action) -> bool:
    return fnmatchcase(action.tool.lower() if action.kind in ("application", "cell", "other") else action.kind, tool)


def _is_blanket(rule: str) -> bool:
    tool, pattern = _parts(rule)
    return any(fnmatchcase(kind, tool) for kind in _WITH_SUBJECTS) and not pattern.strip("*?/ ")


def _denies(rule: str, action: Action) -> bool:
    tool, pattern = _parts(rule)
    subjects = list(action.subjects)
    if action.kind == "shell":
        subjects += [piece.strip() for command in action.subjects for piece in _COMPOUND.split(command)]
    meant = _names(tool, action) or tool == action.tool.lower()
    return meant and (pattern == "*" or any(_fits(subject, pattern, action) for subject in subjects))


def _allows(rule: str, action: Action) -> bool:
    tool, pattern = _parts(rule)
    if not _names(tool, action) or pattern == "*":
        return _names(tool, action)
    if action.kind == "shell":
        # "ls *" must not cover "ls; rm -r ~".
        fitting = (
            subject == pattern or (_fits(subject, pattern, action) and not _COMPOUND.search(subject))
            for subject in action.subjects
        )
    else:
        # Nor "*.csv" a file outside the workspace.
        fitting = (
            subject.startswith("/") == pattern.startswith("/") and _fits(subject, pattern, action)
            for subject in action.subjects
        )
    return bool(action.subjects) and all(fitting)


def _fits(subject: str, pattern: str, action: Action) -> bool:
    """`ls *` covers `ls` as well, and `/data/*` the folder itself."""
    return fnmatchcase(subject, pattern) or subject == pattern.removesuffix(" *" if action.kind == "shell" else "/*")
