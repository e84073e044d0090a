"""Inline completions. Only the latest request is open, and it passes the same levels as a turn."""

from oz_jupyter.model import commands as c
from oz_jupyter.model.completions import code_in, fit
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, SuggestionAsked, SuggestionDrafted
from oz_jupyter.model.parts import parts_of
from oz_jupyter.model.rules import delivery
from oz_jupyter.model.rules.leaks import find_leak, relative
from oz_jupyter.model.state.session import SessionState, Suggestion

INSTRUCTION = (
    "You are a code editor's inline completion. Each message is the code before the cursor; its `data` has the "
    "`language` and the `suffix`, which is the code after the cursor. Answer with only the text to insert at the "
    "cursor, a few lines at most, with no explanation and without repeating what is there."
)


def ask(session: SessionState, command: c.Complete) -> list[Fact]:
    if session.settings.completer is None:
        return []
    fields = command.model_dump(include={"cell", "prefix", "suffix", "language"})
    asked = SuggestionAsked(number=len(session.suggestion_refs) + 1, ref=command.id, **fields)
    return [Fact(asked, actor="participant")]


def answer(session: SessionState, command: c.Suggest, operator: str) -> list[Fact]:
    suggestion = session.suggestion
    if suggestion is None or suggestion.asked.number != command.number or suggestion.sent is not None:
        raise OzError("That completion is no longer wanted: the participant has moved on.")
    asked = suggestion.asked
    text = command.text if command.text == suggestion.draft else fit(command.text, asked.prefix, asked.suffix)
    if not text:
        raise OzError("The completion adds nothing to the code that is there.")
    return [delivery.suggest(suggestion, text, operator)]


def wanted(session: SessionState) -> Suggestion | None:
    """The request that a backend should be at work on."""
    suggestion, backend = session.suggestion, session.settings.completer
    if not suggestion or not backend or backend.kind == "human" or session.settings.level in ("manual", "shadow"):
        return None
    paid_out = session.over_budget and not backend.free
    return None if paid_out or suggestion.draft is not None or suggestion.sent is not None else suggestion


def drafted(session: SessionState, suggestion: Suggestion, text: str, reason: str | None = None) -> list[Fact]:
    backend = session.settings.completer
    if wanted(session) is not suggestion or backend is None:
        return []
    asked = suggestion.asked
    text = relative(session, fit(code_in(text, asked.prefix), asked.prefix, asked.suffix))
    body = SuggestionDrafted(number=asked.number, backend=backend.name, text=text, reason=reason)
    return [Fact(body, actor="backend")]


def release(session: SessionState) -> list[Fact]:
    suggestion = session.suggestion
    automatic = session.settings.level == "auto" and not session.paused
    if (
        suggestion
        and suggestion.draft
        and suggestion.sent is None
        and automatic
        and not find_leak(session, parts_of(suggestion.draft))
    ):
        return [delivery.suggest(suggestion, suggestion.draft, None)]
    return []
