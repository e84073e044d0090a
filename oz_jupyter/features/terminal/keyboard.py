"""Who may take an agent's keyboard, and how what they press is written down."""

import re

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.seats import UNAVAILABLE, UNTRUSTED, Seat
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.terminal.feature import Keyboard, KeyboardReleased, KeyboardTaken

_NAMES = {"\r": "Enter", "\n": "Enter", "\t": "Tab", "\x7f": "Backspace", "\x1b": "Esc", "\x1b[Z": "Shift+Tab"}
_NAMES |= {"\x1b[200~": "Paste", "\x1b[201~": "End of paste"}
_NAMES |= {
    f"\x1b{lead}{end}": name for lead in "[O" for end, name in zip("ABCD", ("Up", "Down", "Right", "Left"), strict=True)
}
_KEY = re.compile(r"\x1b(?:\[[0-9;]*[A-Za-z~]|O[A-Z])?|[\x00-\x1f\x7f]")
# A sign-in screen asks for a key or a code, which must not reach the study's folder.
_SECRET = re.compile(r"(?<![\w#-])(?=[\w#-]*\d)[\w#-]{24,}", re.ASCII)


def check_keyboard(session: SessionState, seat: Seat, slot: AgentSlot) -> None:
    """Refuse a seat that may not type in that agent's terminal."""
    agent = session.pool.agents[slot]
    if seat.role not in ("owner", "operator"):
        raise OzError(UNAVAILABLE)
    if not agent.terminal:
        raise OzError("No agent is running in a terminal just now.")
    if not seat.may_run_code(session.settings.permissions, isolated=agent.isolated):
        raise OzError(UNTRUSTED)


def take_keyboard(session: SessionState, seat: Seat, slot: AgentSlot) -> list[PendingEvent]:
    """Return the event that gives a seat the keyboard, or refuse."""
    check_keyboard(session, seat, slot)
    if Keyboard.of(session).slot:
        raise OzError("Somebody has the keyboard in another panel. It is free once they let go or close that panel.")
    return [PendingEvent(KeyboardTaken(post=slot, operator=seat.who), actor="operator")]


def release_keyboard(session: SessionState) -> list[PendingEvent]:
    """Return the event that frees the keyboard, if it is taken."""
    slot = Keyboard.of(session).slot
    return [PendingEvent(KeyboardReleased(post=slot), actor="operator")] if slot else []


def is_text(keys: str) -> bool:
    """Return whether these keys are all letters, with none that acts."""
    return not _KEY.search(keys)


def spell(keys: str) -> str:
    """Return keys as the log has them, such as `yes<Enter>`."""

    def name(found: re.Match[str]) -> str:
        key = found[0]
        return f"<{_NAMES.get(key) or (f'Ctrl+{chr(ord(key) + 64)}' if len(key) == 1 else f'Esc{key[1:]}')}>"

    return _SECRET.sub("<hidden>", _KEY.sub(name, keys))
