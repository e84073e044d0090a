"""When a completion is drafted, and when it goes out."""

from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.parts import parts_of
from oz_jupyter.core.rules.holds import objection, rewritten
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.completions.events import SuggestionDrafted, SuggestionSent
from oz_jupyter.features.completions.fitting import code_in, fit
from oz_jupyter.features.completions.settings import completer_of
from oz_jupyter.features.completions.state import Suggestion, suggestion_of

COMPLETION_INSTRUCTION = (
    "You are a code editor's inline completion. Each message is the code before the cursor; its `data` has the "
    "`language` and the `suffix`, which is the code after the cursor. Answer with only the text to insert at the "
    "cursor, a few lines at most, with no explanation and without repeating what is there."
)


def wanted_suggestion(session: SessionState) -> Suggestion | None:
    """Return the request that a backend should be at work on."""
    suggestion, backend = suggestion_of(session), completer_of(session.settings)
    if not suggestion or not backend or backend.kind == "human" or session.settings.level in ("manual", "shadow"):
        return None
    paid_out = session.over_budget and not backend.free
    return None if paid_out or suggestion.draft is not None or suggestion.sent is not None else suggestion


def suggestion_drafted(
    session: SessionState, suggestion: Suggestion, text: str, reason: str | None = None
) -> list[PendingEvent]:
    """Return the event for a backend's completion, if that is still wanted."""
    backend = completer_of(session.settings)
    if wanted_suggestion(session) is not suggestion or backend is None:
        return []
    asked = suggestion.asked
    text = rewritten(session, fit(code_in(text, asked.prefix), asked.prefix, asked.suffix))
    body = SuggestionDrafted(number=asked.number, backend=backend.name, text=text, reason=reason)
    return [PendingEvent(body, actor="backend")]


def release_suggestion(session: SessionState) -> list[PendingEvent]:
    """Send a drafted completion, if the level and the holds on delivery let it through."""
    suggestion = suggestion_of(session)
    automatic = session.settings.level == "auto" and not session.control.paused
    if not (automatic and suggestion and suggestion.draft and suggestion.sent is None):
        return []
    held = objection(session, parts_of(suggestion.draft))
    return [] if held else [send_suggestion(suggestion, suggestion.draft, None)]


def send_suggestion(suggestion: Suggestion, text: str, operator: str | None) -> PendingEvent:
    """Return the event that shows the participant a completion."""
    source = suggestion.backend if text == suggestion.draft and suggestion.backend else "human"
    asked = suggestion.asked
    body = SuggestionSent(number=asked.number, ref=asked.ref, source=source, operator=operator, text=text)
    return PendingEvent(body, actor="operator" if operator else "backend")
