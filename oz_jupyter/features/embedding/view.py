"""What the web page and the operator are told about embedding."""

from string import ascii_uppercase
from typing import Self

from oz_jupyter.core.feature import SessionViewPart
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.views.profile import EmbedProfile
from oz_jupyter.features.embedding.offers import shares_state
from oz_jupyter.features.embedding.settings import EmbedSettings
from oz_jupyter.features.embedding.state import LastOffer
from oz_jupyter.features.procedure.state import progress_of


def embed_profile(session: SessionState) -> EmbedProfile | None:
    """Return what a page is told of this step, or None if no page may use the assistant in it."""
    settings, progress = EmbedSettings.of(session.settings), progress_of(session)
    if not settings.embed:
        return None
    block = progress.block
    return EmbedProfile(
        origins=settings.embed,
        step=session.token(f"step {progress.entry}")[:16],
        block=block.number if block else None,
        task=settings.task if progress.chatting else None,
        condition=(settings.embed_label or _letters(session)) if progress.chatting else None,
        offers_tools=progress.admitted and session.status == "open",
        shares_state=shares_state(session),
    )


def _letters(session: SessionState) -> str | None:
    """Return a letter for the block's condition. One that is between participants comes first, as in "A+C"."""
    progress = progress_of(session)
    if progress.block is None or progress.block.condition is None:
        return None
    names = list(progress.design.conditions)
    places = (names.index(name) for name in dict.fromkeys((progress.group, progress.block.condition)) if name in names)
    return "+".join(ascii_uppercase[place % 26] * (place // 26 + 1) for place in places) or None


class EmbedToolkit(SessionViewPart):
    shows_page: bool
    """The session has a web page, of which `context` lets the backstage see something."""
    page_problem: str | None

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        embedded = bool(EmbedSettings.of(session.settings).embed)
        return cls(
            shows_page=embedded and session.settings.context != "chat", page_problem=LastOffer.of(session).refused
        )
