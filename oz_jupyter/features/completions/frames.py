"""The frame of requests for inline completions."""

from dataclasses import dataclass
from datetime import datetime

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord, between
from oz_jupyter.features.completions.events import SuggestionAsked, SuggestionDrafted, SuggestionSent, SuggestionSettled
from oz_jupyter.features.procedure.placement import Placement, keys, placed_events


@dataclass
class SuggestionRow:
    """A row of `suggestions()`."""

    place: Placement
    seq: int
    asked: SuggestionAsked
    asked_at: datetime
    draft: str | None = None
    sent: SuggestionSent | None = None
    sent_at: datetime | None = None
    status: str = "unanswered"
    typed: bool = False


def suggestion_rows(record: SessionRecord) -> list[SuggestionRow]:
    """Return a row for each of a session's requests."""
    found: dict[str, SuggestionRow] = {}
    latest = None
    for place, event in placed_events(record, (SuggestionAsked, SuggestionDrafted, SuggestionSent, SuggestionSettled)):
        match event.body:
            case SuggestionAsked() as asked:
                found[asked.ref] = latest = SuggestionRow(place, event.seq, asked, event.time)
            case SuggestionDrafted() as drafted if latest:
                latest.draft = drafted.text or None
            case SuggestionSent() as sent if row := found.get(sent.ref):
                row.sent, row.sent_at, row.status = sent, event.time, "sent"
            case SuggestionSettled() as settled if row := found.get(settled.ref):
                row.status, row.typed = settled.status, settled.typed
    return list(found.values())


SUGGESTIONS = FrameTable[SuggestionRow](
    "suggestions",
    "a request for an inline completion",
    (
        *keys("int?"),
        Column("suggestion", "int", "Counts from 1 in each session", lambda r: r.asked.number),
        Column("prefix", "text", "The code before the cursor", lambda r: r.asked.prefix),
        Column("draft", "text", "What a backend wrote", lambda r: r.draft),
        Column("text", "text", "What was sent", lambda r: r.sent and r.sent.text),
        Column("source", "text", "Who really wrote it", lambda r: r.sent and r.sent.source),
        Column("operator", "text", "Who sent it", lambda r: r.sent and r.sent.operator),
        Column(
            "status",
            "text",
            "How far it got: `unanswered`, `sent`, `dropped` (never shown), `shown`, `accepted` or `dismissed`",
            lambda r: r.status,
        ),
        Column("typed", "bool", "It was accepted by typing all of it out, and not with Tab", lambda r: r.typed),
        Column("asked_at", "time", "When it was asked for", lambda r: r.asked_at),
        Column("latency_s", "float", "Until it was sent", lambda r: between(r.asked_at, r.sent_at)),
    ),
    suggestion_rows,
    lambda r: r.seq,
)
