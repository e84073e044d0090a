"""A list of features, with what they add up to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from oz_jupyter.core.commands import SessionCommand
from oz_jupyter.core.events import agents, drafts, sessions, turns, work
from oz_jupyter.core.events.base import Body, Unrecognised
from oz_jupyter.core.events.observed import Observed
from oz_jupyter.core.events.sessions import UserLogged
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.record import combine
from oz_jupyter.core.report import Results, ResultTopic, SetupTopic
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import CommandRule, SessionFold, StudyFold

A = TypeVar("A")
P = ParamSpec("P")


class FeatureList(tuple[Feature, ...]):
    """The features of one installation, in order. A feature comes after those that it depends on."""

    def __init__(self, features: Iterable[Feature] = ()) -> None:
        self._having: dict[Callable[..., object], tuple[Feature, ...]] = {}

    def having(self, hook: Callable[..., object]) -> tuple[Feature, ...]:
        """Return the features that override this method of `Feature`. Asking them all would slow every message."""
        if (found := self._having.get(hook)) is None:
            found = self._having[hook] = tuple(
                feature for feature in self if getattr(type(feature), hook.__name__) is not hook
            )
        return found

    def ask(self, hook: Callable[Concatenate[Feature, P], A], *args: P.args, **kwargs: P.kwargs) -> Iterator[A]:
        """Return the features' answers to a method of `Feature`. Each is asked only when its answer is read."""
        return (getattr(feature, hook.__name__)(*args, **kwargs) for feature in self.having(hook))

    def report(self, of: Results, *topics: ResultTopic) -> list[str]:
        """Return the features' paragraphs on these topics."""
        return [text for topic in topics for feature in self for text in feature.report(topic, of)]

    def describe(self, design: Design, used: Sequence[Settings], *topics: SetupTopic) -> list[str]:
        """Return the features' sentences on these topics."""
        return [text for topic in topics for feature in self for text in feature.describe(topic, design, used)]

    def new_state(self) -> State:
        """Return the state of an empty log."""
        return State(self, self.design_type())

    @cached_property
    def settings_type(self) -> type[Settings]:
        """The class that has every setting."""
        return combine(Settings, *(feature.settings for feature in self if feature.settings))

    @cached_property
    def design_type(self) -> type[Design]:
        """The class that has every table of the study file."""
        design = combine(Design, *(feature.design for feature in self if feature.design))
        return type(design.__name__, (design,), {"__module__": design.__module__, "settings_type": self.settings_type})

    @cached_property
    def bodies(self) -> dict[str, type[Body]]:
        """Every kind of event."""
        added = (feature.events or import_module(feature.__module__) for feature in self)
        modules = (sessions, turns, drafts, agents, work, *added)
        classes = (value for module in modules for value in vars(module).values() if isinstance(value, type))
        return {body.kind: body for body in classes if issubclass(body, Body) and "kind" in vars(body)}

    def body_class(self, kind: str) -> type[Body]:
        """Return the class of a stored event."""
        return UserLogged if kind.startswith("user.") else self.bodies.get(kind, Unrecognised)

    def read_body(self, kind: str, stored: object) -> Body:
        """Return a stored event's fields as its class."""
        return self.body_class(kind).model_validate(stored, context=self)

    @cached_property
    def session_folds(self) -> dict[type[Body], list[SessionFold[Any]]]:
        """What the features do to a session, by the class of event."""
        found = defaultdict[type[Body], list[SessionFold[Any]]](list)
        for feature in self:
            for kind, fold in feature.folds.of_sessions.items():
                found[kind].append(fold)
        return dict(found)

    @cached_property
    def study_folds(self) -> dict[type[Body], list[StudyFold[Any]]]:
        """What the features do to the study, by the class of event."""
        tables = [feature.folds.of_study for feature in self]
        return {
            body: [table[key] for table in tables for key in (body, Body) if key in table]
            for body in self.bodies.values()
        }

    @cached_property
    def unfolded(self) -> tuple[str, ...]:
        """The kinds that fill most of a log and change no state, which a reader can pass over."""
        reports = (body for body in self.bodies.values() if issubclass(body, Observed))
        return tuple(body.kind for body in reports if body not in self.session_folds)

    @cached_property
    def command_rules(self) -> dict[type[SessionCommand], CommandRule[Any]]:
        """The rule for each command that a feature adds."""
        return {kind: rule for feature in self for kind, rule in feature.commands.rules.items()}


def features_of(owner: State | SessionState) -> FeatureList:
    """Return the features with which a study or session runs."""
    return cast(FeatureList, owner.features)


def first(answers: Iterable[A | None]) -> A | None:
    """Return the first of the features' answers that is not empty."""
    return next(filter(None, answers), None)
