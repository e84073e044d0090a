"""Opens a turn on a rule."""

from oz_jupyter.core.events.base import Body, PendingEvent
from oz_jupyter.core.events.drafts import DraftReady, DraftStarted
from oz_jupyter.core.events.turns import TurnOpened
from oz_jupyter.core.parts import ContextPart, parts_of
from oz_jupyter.core.rules.levels import first_backend
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.proactive.settings import Cue, ProactiveSettings

_CUES = {"error": "A cell of theirs has just failed", "idle": "They have done nothing for a while"}


def cued(session: SessionState, cue: Cue, shared: ContextPart | None) -> list[PendingEvent]:
    """Open a turn on a rule, unless one is open. Fixed words are its draft, and so pass the level like any other."""
    if session.status != "open" or session.open_turns or cue not in ProactiveSettings.of(session.settings).speak_first:
        return []
    if not session.phase.working or session.phase.paused_at:
        return []
    settings, number = session.settings, session.last_turn + 1
    opened = TurnOpened(
        level=settings.level,
        backend=first_backend(session).name,
        task=settings.task,
        cue=cue.on,
        instruction=f"They sent no message. {_CUES[cue.on]}, so speak first. {cue.ask or 'Offer help, briefly.'}",
        shared=(shared,) if shared else (),
    )
    bodies: list[Body] = [opened]
    if cue.say:
        bodies.append(DraftStarted(attempt=1, backend="rule", rehearsal=False))
        bodies.append(DraftReady(attempt=1, parts=parts_of(cue.say)))
    return [PendingEvent(body, number) for body in bodies]
