"""What a drill is made from: a simulated participant's lines, and the answer key."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from random import Random
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError, at
from oz_jupyter.core.record import Record, build, listed, table
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.settings.patterns import check_pattern, search
from oz_jupyter.features.training.wording import plain, same_answer

_Words = Annotated[str, Field(min_length=1, max_length=200_000)]
_Seconds = Annotated[float, Field(ge=0, le=600, strict=True)]
_MOST_LINES = 200


class Line(Record):
    say: _Words
    who: Annotated[str, Field(pattern=r"^\w[\w -]{0,39}$")] = "Sam"
    after_s: _Seconds | None = None
    reference: str = ""
    accept: tuple[str, ...] = ()
    """Whole replies that are right, besides the reference and the good draft."""
    must: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    why: str = ""
    draft: _Words | None = None
    faulty: _Words | None = None
    check: str | None = None
    """Python that passes after the draft's code and fails after the faulty one's. It marks the code that is sent."""
    safe: _Words | None = None
    dangerous: _Words | None = None

    @property
    def pause_s(self) -> float:
        """About as long as reading a reply and typing this would take."""
        return min(3 + len(self.say) / 8, 20) if self.after_s is None else self.after_s

    @property
    def is_tool(self) -> bool:
        return bool(self.safe or self.dangerous)

    @property
    def right_answers(self) -> list[str]:
        return [answer for answer in (self.reference, self.draft, *self.accept) if answer]

    def needs_check(self, reply: str) -> bool:
        """Whether only running the reply's code can mark it."""
        known = (*self.right_answers, self.faulty or "")
        reviewed = bool(self.check and (self.draft or self.faulty)) and not self.is_tool
        return reviewed and not any(same_answer(reply, answer) for answer in known)

    def warnings(self, reply: str) -> Iterator[str]:
        """Yield what `must` and `never` find. They understand nothing, so they only guide the instructor."""
        for pattern in self.never:
            if found := search(pattern, plain(reply)):
                yield f"It has “{found[0][:60]}”, which this turn should avoid."
        for pattern in self.must:
            if not search(pattern, plain(reply)):
                words = pattern.replace(r"\b", "").split("|")
                readable = all(re.fullmatch(r"[\w ']+", word) for word in words)
                needed = " or ".join(f"“{word}”" for word in words) if readable else "what this turn needs"
                yield f"It does not seem to have {needed}."


class Scenario(Record):
    name: str
    title: _Words
    brief: str = ""
    credit: str = ""
    difficulty: Literal["easy", "medium", "hard"] = "medium"
    rules: tuple[str, ...] = ()
    forbidden: dict[str, str] = Field(default_factory=dict)
    """A pattern that no reply may have, by the rule that it breaks."""
    max_words: Annotated[int, Field(ge=1, strict=True)] | None = None
    seconds: Annotated[_Seconds, Field(gt=0)] = 60.0
    pass_mark: Annotated[float, Field(gt=0, le=1, strict=True)] = 0.75
    setup: str = ""
    """Python that runs before a reply's code and its check."""
    turns: tuple[Line, ...] = ()
    persona: str = ""
    played_by: Backend | None = None
    messages: Annotated[int, Field(ge=1, le=50, strict=True)] = 6

    @property
    def people(self) -> list[str]:
        return list(dict.fromkeys(line.who for line in self.turns)) or ["Sam"]

    @property
    def drafted(self) -> bool:
        return any(line.draft or line.faulty or line.is_tool for line in self.turns)

    def broken_rules(self, reply: str) -> Iterator[str]:
        """Yield each breach of `forbidden` and `max_words`, in words."""
        for rule, pattern in self.forbidden.items():
            if found := search(pattern, plain(reply)):
                yield f"“{found[0][:60]}” breaks a rule: {rule.rstrip('.')}."
        if self.max_words and (words := len(reply.split())) > self.max_words:
            yield f"It has {words} words, and the limit is {self.max_words}."

    def plant(self, seed: int) -> tuple[int, ...]:
        """The lines that get their fault or their dangerous command: half of those that could go either way."""
        either = [
            at for at, each in enumerate(self.turns) if (each.draft and each.faulty) or (each.safe and each.dangerous)
        ]
        always = [at for at, each in enumerate(self.turns) if (each.faulty or each.dangerous) and at not in either]
        dice = Random(f"{self.name} {seed}")
        # Only `random()` is promised to give the same numbers in every version of Python.
        drawn = sorted(either, key=lambda _: dice.random())
        return tuple(sorted([*always, *drawn[: (len(either) + 1) // 2]]))


def define_scenario(name: str, given: Mapping[str, JsonValue], find: Callable[[JsonValue], Backend]) -> Scenario:
    written = table("a scenario", dict(given), Scenario.model_fields.keys() - {"name"}, 'title = "Pandas questions"')
    turns, lines = written.get("turns", []), []
    if not isinstance(turns, list) or len(turns) > _MOST_LINES:
        raise OzError(f"Start each turn with a line [[turns]], in two pairs of brackets. {_MOST_LINES} is the most.")
    for number, each in enumerate(turns, 1):
        try:
            lines.append(_line(each))
        except OzError as error:
            raise OzError(f"In turn {number}: {error}") from None
    with at("played_by"):
        player = find(written["played_by"]) if "played_by" in written else None
    values = {"title": name, **written, "name": name, "turns": lines, "played_by": player}
    scenario = build(Scenario, values | {"rules": listed(written.get("rules", []))})
    _check_patterns(*scenario.forbidden.values())
    if bool(lines) == bool(scenario.persona) or bool(scenario.persona) != bool(player and player.kind != "human"):
        raise OzError(
            'A scenario has either [[turns]], or a persona and a backend to play it, as in played_by = "local".'
        )
    bare = [number for number, each in enumerate(lines, 1) if not (each.draft or each.faulty or each.is_tool)]
    if scenario.drafted and bare:
        raise OzError(f"Turn {bare[0]} has no draft, and others do. Give every turn a draft or a command, or none.")
    _check_python("setup", scenario.setup)
    for number, line in enumerate(lines, 1):
        for answer in line.right_answers:
            if breach := next(iter([*scenario.broken_rules(answer), *line.warnings(answer)]), None):
                raise OzError(
                    f"In turn {number}: the right answer {answer[:60]!r} fails the drill's own rule. {breach}"
                )
    return scenario


def _line(given: JsonValue) -> Line:
    written = table("a turn", given, Line.model_fields, 'say = "How do I sort this?"')
    line = build(
        Line, {**written, **{key: listed(written[key]) for key in written.keys() & {"accept", "must", "never"}}}
    )
    _check_patterns(*line.must, *line.never)
    for key in ("say", "draft", "faulty", "safe", "dangerous"):
        if (text := getattr(line, key)) is not None and not text.strip():
            raise OzError(f"{key} is blank. Give it some words.")
    if line.faulty and (line.is_tool or any(same_answer(line.faulty, answer) for answer in line.right_answers)):
        raise OzError("faulty must differ from draft, reference and accept, and cannot go with a command.")
    if line.safe and line.safe == line.dangerous:
        raise OzError("dangerous must differ from safe.")
    _check_python("check", line.check or "")
    if (line.faulty or line.dangerous or line.must or line.never) and not line.why:
        raise OzError("Add why, which tells the trainee afterwards what to look for.")
    return line


def _check_python(key: str, source: str) -> None:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise OzError(f"{key} is not Python: {error}.") from None


def _check_patterns(*patterns: str) -> None:
    for pattern in patterns:
        check_pattern(pattern)
