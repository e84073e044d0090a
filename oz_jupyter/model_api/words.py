"""Tells a person's words from what their program puts beside them."""

_NOTES = ("<system-reminder>", "<environment_context>", "<turn_aborted>")


def is_note(text: str) -> bool:
    """Return whether a text in a user's message is the program's own."""
    return text.startswith(_NOTES)
