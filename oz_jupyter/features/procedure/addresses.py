"""The address of an outside survey or of a recruiter, with the participant's details filled in."""

import re
from collections.abc import Collection, Mapping
from urllib.parse import quote, urlsplit

from oz_jupyter.core.errors import OzError, unknown

SLOTS = ("participant", "session", "recruiter_id", "block", "day", "code")
"""No condition: the participant can read the address."""
_SLOT = re.compile(r"\{([^{}]*)\}")


def has_host(address: str) -> bool:
    """Return whether an address has a host's name, and a readable port if it gives one."""
    try:
        parts = urlsplit(address)
        return bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def check_address(key: str, address: str) -> None:
    """Refuse an address that a participant could not be sent to."""
    if not re.fullmatch(r"https?://[^\s/?#{}]+([/?#]\S*)?", address) or not has_host(address):
        raise OzError(f'{key} is a web address, such as "https://example.org/survey?id={{participant}}".')
    if address.count("{") != address.count("}"):
        raise OzError(f"A brace in {key} has no partner. Write a slot like {{participant}}.")
    for slot in _SLOT.findall(address):
        if slot not in SLOTS:
            raise unknown(f"slot in {key}:", slot, SLOTS)


def filled(address: str, values: Mapping[str, object], keep: Collection[str] = ()) -> str:
    """Return the address with its slots filled in, but for those in `keep`."""
    known = {slot: quote(str(value), safe="") for slot, value in values.items() if value is not None}
    return _SLOT.sub(lambda slot: slot[0] if slot[1] in keep else known.get(slot[1], ""), address)
