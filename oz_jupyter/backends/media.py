"""Tells from a model's error that it cannot take images."""

import re

_ABOUT_MEDIA = re.compile(r"(?i)\bimage|vision|multi-?modal|mmproj")
BAD_REQUESTS = (400, 413, 415, 422)
"""The statuses with which a server may refuse an image without saying so, as in "content must be a string"."""


def refuses_media(failure: str) -> bool:
    """Return whether an error blames an image. Servers word this in many ways, and with many statuses."""
    return bool(_ABOUT_MEDIA.search(failure))


def is_bad_request(failure: str) -> bool:
    """Return whether a harness's error has such a status. Codex gives only the body, which names the kind."""
    return bool(re.search(rf"\b({'|'.join(map(str, BAD_REQUESTS))})\b|invalid_request_error", failure))
