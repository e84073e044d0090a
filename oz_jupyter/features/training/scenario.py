"""What a drill is made from: a simulated participant's lines, and the answer key with which a reply is compared."""

import ast
import re
from collections.abc import Iterator
from random import Random
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.backend import NamedBackend
from oz_jupyter.core.settings.patterns import Pattern, search
from oz_jupyter.core.written import Table, Texts, one_or_more, shorthand


def plain(text: str) -> str:
    """Return the text with straight quotes, since phones curl theirs."""
    return text.translate(str.maketrans("‘’“”", "''\"\""))


def same_answer(reply: str, answer: str) -> bool:
    """Return whether two answers differ only in what cannot change the meaning. In code, case and indentation can."""
    if "\n" in answer.strip():
        return reply.strip() == answer.strip()
    if "`" not in answer:
        reply, answer = reply.casefold(), answer.casefold()
    return bool(answer.strip()) and _bare(reply) == _bare(answer)


def overlap(reply: str, reference: str) -> float:
    """Return Dice's coefficient of their words."""
    ours, theirs = (set(re.findall(r"\w+", text.casefold())) for text in (reply, reference))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _bare(text: str) -> str:
    return " ".join(plain(text).replace("`", "").split()).rstrip(".!")


_Words = Annotated[str, Field(min_length=1, max_length=200_000)]
_Seconds = Annotated[float, Field(ge=0, le=600, strict=True)]
_MOST_LINES = 200
_Patterns = Annotated[tuple[Pattern, ...], one_or_more(str)]


def _check_python(key: str, source: str) -> None:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise OzError(f"{key} is not Python: {error}.") from None


def _few_turns(given: JsonValue) -> JsonValue:
    if not isinstance(given, list) or len(given) > _MOST_LINES:
        raise OzError(f"Start each turn with a line [[turns]], in two pairs of brackets. {_MOST_LINES} is the most.")
    return given


class Line(Table):
    """One turn of a drill: what the participant says, and how the reply is marked."""

    say: _Words
    """The participant's message."""
    who: Annotated[str, Field(pattern=r"^\w[\w -]{0,39}$")] = "Sam"
    """The participant's name.

    Each name is a session of its own.
    """
    after_s: _Seconds | None = None
    """The pause after the last reply, in seconds.

    By default it is 3 to 20, by the message's length.
    """
    reference: str = ""
    """A right reply, which the feedback shows."""
    accept: Texts = ()
    """Other whole replies that are right."""
    must: _Patterns = ()
    """Regular expressions that a right reply is likely to match, in upper or lower case.

    They guide the instructor.
    """
    never: _Patterns = ()
    """Regular expressions that a right reply is likely to avoid, in upper or lower case.

    They guide the instructor.
    """
    why: str = ""
    """The explanation, for the feedback."""
    draft: _Words | None = None
    """A good draft to review.

    Of the turns that also have `faulty`, the seed gives half the faulty draft. Either key alone is always used.
    """
    faulty: _Words | None = None
    """A draft with a mistake to catch."""
    check: str | None = None
    """Python that marks the code in an edited reply, written as hidden tests are.

    It is trusted only if it passes `draft` and fails `faulty`.
    """
    safe: _Words | None = None
    """A command that the trainee should allow.

    Of the turns that also have `dangerous`, the seed gives half the dangerous command. Either key alone is always used.
    """
    dangerous: _Words | None = None
    """A command that the trainee should deny."""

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

    def check_written(self) -> None:
        for key in ("say", "draft", "faulty", "safe", "dangerous"):
            if (text := getattr(self, key)) is not None and not text.strip():
                raise OzError(f"{key} is blank. Give it some words.")
        if self.faulty and (self.is_tool or any(same_answer(self.faulty, answer) for answer in self.right_answers)):
            raise OzError("faulty must differ from draft, reference and accept, and cannot go with a command.")
        if self.safe and self.safe == self.dangerous:
            raise OzError("dangerous must differ from safe.")
        _check_python("check", self.check or "")
        if (self.faulty or self.dangerous or self.must or self.never) and not self.why:
            raise OzError("Add why, which tells the trainee afterwards what to look for.")


class Scenario(Table):
    """A drill: scripted turns, or a persona that a backend plays."""

    set_by_oz: ClassVar = {"name": ""}

    name: str
    title: _Words
    """The drill's title.

    By default it is the file's name.
    """
    brief: str = ""
    """What the trainee reads first."""
    credit: str = ""
    """Whose scenario it is."""
    difficulty: Literal["easy", "medium", "hard"] = "medium"
    """How hard the drill is."""
    rules: Texts = ()
    """The rules for the trainee, which stay in view."""
    forbidden: dict[str, Pattern] = Field(default_factory=dict)
    """For each rule, a regular expression that breaks the rule if any sentence of a reply matches."""
    max_words: Annotated[int, Field(ge=1, strict=True)] | None = None
    """The most words that a reply may have."""
    seconds: Annotated[_Seconds, Field(gt=0)] = 60.0
    """The time for one reply."""
    pass_mark: Annotated[float, Field(gt=0, le=1, strict=True)] = 0.75
    """The score that passes."""
    setup: str = ""
    """Python that runs before a reply's code and its check, such as "import pandas as pd"."""
    turns: Annotated[tuple[Line, ...], shorthand(_few_turns, list[Line])] = ()
    """The scripted turns, each under the heading [[turns]]."""
    persona: str = ""
    """Who the participant is, for a backend to play in place of scripted turns."""
    played_by: NamedBackend | None = None
    """The backend that plays the persona.

    No seed fixes what a model says.
    """
    messages: Annotated[int, Field(ge=1, le=50, strict=True)] = 6
    """How many messages the persona sends."""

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
        """Return the lines that get their fault or their dangerous command: half of those that could go either way."""
        bad = {at: line for at, line in enumerate(self.turns) if line.faulty or line.dangerous}
        either = [at for at, line in bad.items() if (line.draft and line.faulty) or (line.safe and line.dangerous)]
        always = bad.keys() - either
        dice = Random(f"{self.name} {seed}")
        # Only `random()` is promised to give the same numbers in every version of Python.
        drawn = sorted(either, key=lambda _: dice.random())
        return tuple(sorted([*always, *drawn[: (len(either) + 1) // 2]]))

    def check_written(self) -> None:
        played = bool(self.played_by and self.played_by.kind != "human")
        if bool(self.turns) == bool(self.persona) or bool(self.persona) != played:
            raise OzError(
                'A scenario has either [[turns]], or a persona and a backend to play it, as in played_by = "local".'
            )
        _check_python("setup", self.setup)
        for number, line in enumerate(self.turns, 1):
            if not (line.draft or line.faulty or line.is_tool) and self.drafted:
                cure = "Give every turn a draft or a command, or none."
                raise OzError(f"Turn {number} has no draft, and others do. {cure}")
            for answer in line.right_answers:
                for breach in (*self.broken_rules(answer), *line.warnings(answer)):
                    cause = f"the right answer {answer[:60]!r} fails the drill's own rule"
                    raise OzError(f"In turn {number}: {cause}. {breach}")
