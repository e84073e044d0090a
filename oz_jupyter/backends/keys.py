"""Reads a backend's API key, and advises the operator when a call to the model fails."""

import os
import re

from oz_jupyter.backends.contract import BackendError

DUMMY_KEY = "oz-dummy-key"
"""For a server that was given none, so that no client goes looking for one."""


def read_key(name: str) -> str:
    key = os.environ.get(name, "").strip()
    if not key:
        raise BackendError(
            f"The variable {name}, which key_env names, is not set where Oz runs. "
            "Set it in the terminal, then start Jupyter or oz serve again from there."
        )
    if not (key.isascii() and key.isprintable()):
        raise BackendError(f"The variable {name} holds a line break or a character that no key has. Set it again.")
    return key


def cure(failure: str, url: str | None, key_env: str | None, login: str | None = None) -> str:
    """Return advice for a failed call to a model. `login` names the harness whose login was used, if one was."""
    if re.search(r"\b(402|429)\b|rate.?limit|usage.?limit|your .{0,40}limit|quota|billing|credit", failure, re.I):
        return "This is a usage limit. Wait for it to reset, raise it with the vendor, or switch backend."
    if re.search(r"\b40[13]\b|authenticat|unauthori[sz]ed|log ?in|api.?key|oauth", failure, re.I):
        if key_env:
            return f"Check the key in {key_env}."
        if url or not login:
            return "If that server needs a key, name its variable in key_env."
        return f"Sign in again: oz login {login}"
    if re.search(r"connect|ECONN|ENOTFOUND|fetch failed|timed? ?out", failure, re.I):
        return f"Check that a server is running at {url}." if url else "Check the network."
    if re.search(r"\b404\b|not.?found", failure, re.I):
        return "Check the backend's model and url."
    if re.search(r"context (size|length|window)|too long|too many tokens", failure, re.I):
        return "The conversation is too long for this model. Use session.reset(), or switch backend."
    return "Ask for another draft, switch backend, or reply by hand."
