"""Tells from a model's error that it cannot take images."""

import re

_ABOUT_MEDIA = re.compile(r"(?i)\bimage|vision|multi-?modal|mmproj")


def refuses_media(failure: str) -> bool:
    """Return whether an error blames an image. Servers word this in many ways, and with many statuses."""
    return bool(_ABOUT_MEDIA.search(failure))
