"""How the wizard takes up a prepared change, and what their panel is told of each."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self

from oz_jupyter.core.commands import OperatorCommand
from oz_jupyter.core.errors import unknown
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.feature import Feature, SessionViewPart
from oz_jupyter.core.parts import CardPart, ChangePart, Part, PlanPart
from oz_jupyter.core.record import Record
from oz_jupyter.core.report import SetupTopic
from oz_jupyter.core.rules.refusals import check_own_parts
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.activity import wording
from oz_jupyter.features.prepared import state as prepared_state
from oz_jupyter.features.prepared.settings import PreparedSettings
from oz_jupyter.features.prepared.state import PreparedChange, PreparedChanges, PreparedChosen
from oz_jupyter.features.project.changes import check_change, compose
from oz_jupyter.features.project.contents import Listing, changed
from oz_jupyter.features.project.landing import merged
from oz_jupyter.features.project.notebooks import merge_file
from oz_jupyter.features.project.state import change_as_listing, shared_project, store_of

commands = Commands()


class ChoosePrepared(OperatorCommand):
    """Takes up a prepared change. The toolkit then has it as a change to the project as it is now."""

    type: Literal["choose prepared"] = "choose prepared"
    name: str
    onto: ChangePart | None = None
    """The change that the operator has made so far, to which this one is added."""


@commands.on(ChoosePrepared)
def _choose(state: State, session: SessionState, seat: Seat, command: ChoosePrepared) -> list[PendingEvent]:
    known, project = PreparedChanges.of(session).changes, shared_project(session)
    if (prepared := known.get(command.name)) is None:
        raise unknown("prepared change", command.name, known)
    if project is None or session.settings.edits == "off":
        return [PendingEvent(PreparedChosen(name=prepared.name), actor="operator")]
    base = _written_on(known, prepared, project.start)
    steps = {path: (base.get(path), new) for path, new in prepared.listing.items() if base.get(path) != new}
    if command.onto:
        check_change(session, command.onto)
        check_own_parts(session, (command.onto,))
    files = changed(project.files, change_as_listing(command.onto))
    contents, conflicts = merged(session, files, steps)
    read = store_of(session).read_or_none
    for path in conflicts:  # As an agent would, it rewrites those lines. The operator is told.
        contents[path] = merge_file(
            path, read(base.get(path)), read(files.get(path)), read(steps[path][1]), "theirs"
        ).content
    stored, change = compose(session, project, contents, "operator", command.onto)
    chosen = PreparedChosen(name=prepared.name, change=change, conflicts=tuple(conflicts))
    return [*stored, PendingEvent(chosen, actor="operator")]


def _written_on(known: dict[str, PreparedChange], prepared: PreparedChange, start: Listing) -> Listing:
    earlier = known.get(prepared.script.after or "")
    return changed(_written_on(known, earlier, start), earlier.listing) if earlier else start


class PreparedCard(Record):
    """One action of a prepared change."""

    card: CardPart
    ask: bool


class PreparedView(Record):
    """A prepared change as the wizard plays it."""

    name: str
    reply: str
    plan: PlanPart | None
    actions: list[PreparedCard]


def _view(session: SessionState, prepared: PreparedChange) -> PreparedView:
    script = prepared.script
    steps = tuple(wording.step(session, text, done=False) for text in script.plan)
    cards = (
        wording.card(session, one.kind, getattr(one, one.kind), one.output, "error" if one.failed else "ok", "")
        for one in script.actions
    )
    actions = [PreparedCard(card=card, ask=action.ask) for card, action in zip(cards, script.actions, strict=True)]
    return PreparedView(
        name=prepared.name, reply=script.reply, plan=PlanPart(steps=steps) if steps else None, actions=actions
    )


def _views(session: SessionState) -> list[PreparedView]:
    return [_view(session, prepared) for prepared in PreparedChanges.of(session).changes.values()]


class PreparedToolkit(SessionViewPart):
    prepared: list[PreparedView]
    chosen: PreparedChosen | None

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        return cls(prepared=_views(session), chosen=PreparedChanges.of(session).chosen)


class PreparedFeature(Feature):
    settings = PreparedSettings
    events = prepared_state
    folds = prepared_state.folds
    commands = commands
    toolkit = PreparedToolkit
    service = "oz_jupyter.features.prepared.service:PreparedService"

    def is_prepared(self, state: State, session: SessionState, text: str, *, picked: bool) -> bool:
        replies = (prepared.script.reply.strip() for prepared in PreparedChanges.of(session).changes.values())
        return text.strip() in filter(None, replies)

    def has_prepared(self, session: SessionState, part: Part) -> bool:
        views = _views(session)
        if isinstance(part, PlanPart):
            plans = ([step.text for step in view.plan.steps] for view in views if view.plan)
            return [step.text for step in part.steps] in plans
        if isinstance(part, CardPart):
            cards = (action.card for view in views for action in view.actions)
            return any(
                (one.kind, one.subject) == (part.kind, part.subject) and part.output in ("", one.output)
                for one in cards
            )
        return isinstance(part, ChangePart) and PreparedChanges.of(session).made.issuperset(part.files)

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "wizards' freedom" and any(PreparedSettings.of(settings).prepared for settings in used):
            yield "They could send changes that had been prepared before the study."
